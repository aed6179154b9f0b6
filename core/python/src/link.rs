//! The platform's side of `link`.

use pyo3::prelude::*;
use veilway_protocols::link::messages::{self, Step};
use veilway_protocols::link::platform;
use veilway_protocols::{EntryId, Error, Seed, wire};

use crate::{compute, refusal};

/// What the ledger must know of a request for OTs.
#[pyclass(frozen, get_all, from_py_object)]
#[derive(Clone)]
pub struct Transfer {
    link: EntryId,
    number: u32,
}

impl Transfer {
    pub fn of(&messages::Transfer { link, number, .. }: &messages::Transfer) -> Self {
        Self { link, number }
    }
}

/// What the ledger must know of a step before it is answered.
#[pyclass(frozen)]
#[derive(Clone)]
pub enum LinkStep {
    Open { is_post_quantum: bool },
    SetUp { entry: EntryId },
}

#[pyclass(frozen)]
pub struct LinkRequest {
    #[pyo3(get)]
    step: LinkStep,
    answer: Vec<u8>,
}

#[pymethods]
impl LinkRequest {
    #[new]
    fn new(request: &[u8]) -> PyResult<Self> {
        let (step, answer) = match wire::decode(request).map_err(refusal)? {
            Step::Open {
                is_post_quantum, ..
            } => (LinkStep::Open { is_post_quantum }, Vec::new()),
            Step::SetUp { entry, answer } => (LinkStep::SetUp { entry }, answer.to_vec()),
        };
        Ok(Self { step, answer })
    }

    /// Answers `open`.
    fn offer(
        &self,
        py: Python,
        entry: EntryId,
        expires_at: u64,
        secret: Seed,
    ) -> PyResult<Vec<u8>> {
        compute(py, || match self.step {
            LinkStep::Open { is_post_quantum } => Ok(platform::open(
                (entry, expires_at),
                &secret,
                is_post_quantum,
            )),
            LinkStep::SetUp { .. } => Err(Error::Malformed),
        })
    }

    /// The link's first keys, and the reply to `set-up`.
    fn set_up(
        &self,
        py: Python,
        secret: Seed,
        is_post_quantum: bool,
    ) -> PyResult<(LinkKeys, Vec<u8>)> {
        let keys = compute(py, || match self.step {
            LinkStep::SetUp { entry } => {
                platform::LinkKeys::set_up(entry, &secret, is_post_quantum, &self.answer)
            }
            LinkStep::Open { .. } => Err(Error::Malformed),
        })?;
        Ok((LinkKeys(keys), wire::encode(&())))
    }
}

#[pyclass(frozen)]
pub struct LinkKeys(pub platform::LinkKeys);

#[pymethods]
impl LinkKeys {
    #[new]
    fn new(py: Python, secret: Seed, sealed: &[u8], steps: u16) -> PyResult<Self> {
        compute(py, || platform::LinkKeys::open(&secret, sealed, steps)).map(Self)
    }

    fn seal(&self, secret: Seed) -> Vec<u8> {
        self.0.seal(&secret)
    }
}
