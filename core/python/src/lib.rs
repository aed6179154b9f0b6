//! The private bridge under the platform. Everything that computes releases the GIL.

mod locate;

use pyo3::create_exception;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

create_exception!(
    veilway_core,
    ProtocolError,
    PyValueError,
    "A message or a map was refused. The text names the cause, and holds no secret."
);

/// Runs `work` without the GIL.
fn compute<T: Send>(
    py: Python,
    work: impl Send + FnOnce() -> veilway_protocols::Result<T>,
) -> PyResult<T> {
    py.detach(work).map_err(refusal)
}

fn refusal(error: veilway_protocols::Error) -> PyErr {
    ProtocolError::new_err(error.to_string())
}

/// The CPU time so far of the threads that big-number work is spread over.
#[pyfunction]
fn pool_cpu_seconds(py: Python) -> f64 {
    let seconds =
        |_: rayon::BroadcastContext| cpu_time::ThreadTime::now().as_duration().as_secs_f64();
    py.detach(|| rayon::broadcast(seconds).iter().sum())
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::locate::{Header, RadioMap, encode, identifier, masks};
    #[pymodule_export]
    use super::{ProtocolError, pool_cpu_seconds};

    #[pymodule_export]
    const KEY_BYTES: usize = veilway_paillier::MODULUS_BYTES;
    #[pymodule_export]
    const MAX_ACCESS_POINTS: usize = veilway_protocols::locate::MAX_ACCESS_POINTS;
    #[pymodule_export]
    const MAX_NEIGHBOURS: usize = veilway_protocols::locate::MAX_NEIGHBOURS;
    #[pymodule_export]
    const MAX_REFERENCE_POINTS: usize = veilway_protocols::locate::MAX_REFERENCE_POINTS;
}
