//! Step machines of any result type, as one Python class.

use std::sync::Mutex;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use veilway_client::{Response, Step};

use crate::errors::raise;

type Outcome = Option<Result<Response, String>>;
type Resume = dyn FnMut(Python, Outcome) -> PyResult<Py<PyAny>> + Send;

#[pyclass]
pub struct Operation(Mutex<Box<Resume>>);

#[pyclass(frozen, get_all)]
pub struct Request {
    method: &'static str,
    path: String,
    headers: Vec<(&'static str, String)>,
    body: Py<PyBytes>,
    fresh_token: bool,
}

#[pyclass(frozen, get_all)]
pub struct Card {
    command: Vec<u8>,
}

#[pyclass(frozen, get_all)]
pub struct Wait {
    seconds: f64,
}

#[pyclass(frozen, get_all)]
pub struct Progress {
    done: usize,
    total: usize,
}

#[pyclass(frozen, get_all)]
pub struct Done {
    value: Py<PyAny>,
}

impl Operation {
    pub fn new<T, V>(mut operation: veilway_client::Operation<T>, convert: fn(T) -> V) -> Self
    where
        T: Send + 'static,
        V: for<'py> IntoPyObject<'py> + 'static,
    {
        Self(Mutex::new(Box::new(move |py, outcome| {
            match py.detach(|| operation.resume(outcome)).map_err(raise)? {
                Step::Send(request) => Request {
                    method: request.method,
                    path: request.path,
                    headers: request.headers,
                    body: PyBytes::new(py, &request.body).unbind(),
                    fresh_token: request.fresh_token,
                }
                .into_py_any(py),
                Step::Card(command) => Card { command }.into_py_any(py),
                Step::Wait(pause) => Wait {
                    seconds: pause.as_secs_f64(),
                }
                .into_py_any(py),
                Step::Progress { done, total } => Progress { done, total }.into_py_any(py),
                Step::Done(value) => Done {
                    value: convert(value).into_py_any(py)?,
                }
                .into_py_any(py),
            }
        })))
    }

    /// For an operation whose arguments were checked, and whose result needs no converting.
    pub fn checked<T>(
        operation: veilway_client::Result<veilway_client::Operation<T>>,
    ) -> PyResult<Self>
    where
        T: for<'py> IntoPyObject<'py> + Send + 'static,
    {
        Ok(Self::new(operation.map_err(raise)?, |value| value))
    }

    /// For a result that the SDK takes as JSON.
    pub fn json<T: serde::Serialize + Send + 'static>(
        operation: veilway_client::Operation<T>,
    ) -> Self {
        Self::new(operation, |value| {
            serde_json::to_string(&value).expect("its keys are text")
        })
    }

    fn advance(&mut self, py: Python, outcome: Outcome) -> PyResult<Py<PyAny>> {
        self.0.get_mut().expect("the lock is never taken")(py, outcome)
    }
}

#[pymethods]
impl Operation {
    fn resume(&mut self, py: Python) -> PyResult<Py<PyAny>> {
        self.advance(py, None)
    }

    fn receive(
        &mut self,
        py: Python,
        status: u16,
        retry_after: Option<String>,
        location: Option<String>,
        body: &[u8],
    ) -> PyResult<Py<PyAny>> {
        self.advance(
            py,
            Some(Ok(Response {
                status,
                retry_after,
                location,
                body: body.to_vec(),
            })),
        )
    }

    fn fail(&mut self, py: Python, cause: String) -> PyResult<Py<PyAny>> {
        self.advance(py, Some(Err(cause)))
    }
}
