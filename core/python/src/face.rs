//! Models, and the platform's side of `face`.

use pyo3::prelude::*;
use veilway_protocols::face::messages::{PaddedVerdict, Request, Step, Verdict};
use veilway_protocols::face::platform::{self, Enrolled};
use veilway_protocols::face::{self, Profile};
use veilway_protocols::{EntryId, Error, Seed, check_text, wire};

use crate::{compute, compute_alone, refusal};

#[pyclass(frozen)]
pub struct FaceModel(face::Model);

#[pymethods]
impl FaceModel {
    #[new]
    fn new(name: String, mean: Vec<f64>, radius: f64) -> PyResult<Self> {
        face::Model { name, mean, radius }
            .checked()
            .map(Self)
            .map_err(refusal)
    }

    fn dump(&self) -> Vec<u8> {
        wire::encode(&self.0)
    }

    #[getter]
    fn digest(&self) -> [u8; 32] {
        self.0.digest()
    }

    fn encode(&self, embedding: Vec<f64>) -> PyResult<Vec<i16>> {
        Ok(self.0.encode(&embedding).map_err(refusal)?.to_vec())
    }
}

/// A template as it arrives.
#[pyclass(frozen, from_py_object)]
#[derive(Clone)]
pub struct Enrolment(face::Enrolment);

#[pymethods]
impl Enrolment {
    #[getter]
    fn model(&self) -> &str {
        &self.0.model
    }

    #[getter]
    fn digest(&self) -> [u8; 32] {
        self.0.digest
    }

    #[getter]
    fn profile(&self) -> Profile {
        self.0.profile()
    }

    #[getter]
    fn key(&self) -> &[u8] {
        &self.0.key
    }

    #[getter]
    fn template(&self) -> &[u8] {
        &self.0.template
    }

    fn is_attested(&self, user: &str, attester: [u8; 32]) -> bool {
        self.0.is_attested(user, &attester)
    }

    fn check(&self, py: Python, values: usize) -> PyResult<()> {
        compute_alone(py, || self.0.check(values))
    }
}

/// What the ledger must know of a step before it is answered.
#[pyclass(frozen)]
#[derive(Clone)]
pub enum FaceStep {
    Enrol {
        grant: EntryId,
        enrolment: Enrolment,
    },
    Delete {
        grant: EntryId,
    },
    Unlock {
        grant: EntryId,
    },
    Probe {
        profile: Profile,
        nonce: String,
    },
    Release {
        entry: EntryId,
    },
    Finish {
        entry: EntryId,
    },
}

#[pyclass(frozen, get_all)]
pub struct FaceRequest {
    user: String,
    step: FaceStep,
}

#[pymethods]
impl FaceRequest {
    #[new]
    fn new(request: &[u8]) -> PyResult<Self> {
        let Request { user, step } = wire::decode(request).map_err(refusal)?;
        check_text("a user id", user).map_err(refusal)?;
        let step = match step {
            Step::Enrol { grant, enrolment } => {
                let enrolment = Enrolment(enrolment);
                FaceStep::Enrol { grant, enrolment }
            }
            Step::Delete { grant } => FaceStep::Delete { grant },
            Step::Unlock { grant } => FaceStep::Unlock { grant },
            Step::Probe { profile, nonce, .. } => {
                check_text("a nonce", nonce).map_err(refusal)?;
                let nonce = nonce.into();
                FaceStep::Probe { profile, nonce }
            }
            Step::Release { entry, .. } | Step::CheckedRelease { entry, .. } => {
                FaceStep::Release { entry }
            }
            Step::Finish { entry, .. } | Step::PaddedFinish { entry, .. } => {
                FaceStep::Finish { entry }
            }
        };
        let user = user.into();
        Ok(Self { user, step })
    }
}

/// A template as the platform has stored it.
#[pyclass(frozen)]
pub struct StoredTemplate {
    key: Vec<u8>,
    pairs: Vec<u8>,
    values: usize,
}

#[pymethods]
impl StoredTemplate {
    #[new]
    #[pyo3(signature = (*, key, pairs, values))]
    fn new(key: Vec<u8>, pairs: Vec<u8>, values: usize) -> Self {
        Self { key, pairs, values }
    }
}

#[pyfunction]
pub fn randomisers(py: Python, key: &[u8], values: usize, secret: Seed) -> PyResult<Vec<u8>> {
    compute(py, || {
        Ok(platform::randomisers(key, values, &secret)?.to_vec())
    })
}

#[pyfunction]
pub fn answer_probe(
    py: Python,
    request: &[u8],
    template: &StoredTemplate,
    entry: EntryId,
    secret: Seed,
    ready: &[u8],
) -> PyResult<Vec<u8>> {
    let enrolled = Enrolled {
        key: &template.key,
        template: &template.pairs,
        values: template.values,
    };
    compute_alone(py, || match wire::decode(request)? {
        Request {
            user,
            step: Step::Probe { nonce, probe, .. },
        } => platform::probe(&enrolled, (entry, &secret), (user, nonce), probe, ready),
        _ => Err(Error::Malformed),
    })
}

#[pyfunction]
pub fn answer_release(
    py: Python,
    request: &[u8],
    secret: Seed,
    threshold: u16,
) -> PyResult<Vec<u8>> {
    compute(py, || match wire::decode::<Request>(request)?.step {
        Step::Release { transfer, .. } => platform::release(&secret, threshold, transfer, false),
        Step::CheckedRelease { transfer, .. } => {
            platform::release(&secret, threshold, transfer, true)
        }
        _ => Err(Error::Malformed),
    })
}

#[pyfunction]
pub fn is_accepted(py: Python, request: &[u8], secret: Seed) -> PyResult<bool> {
    compute(py, || match wire::decode::<Request>(request)?.step {
        Step::Finish {
            continuation,
            label,
            ..
        }
        | Step::PaddedFinish {
            continuation,
            label,
            ..
        } => platform::finish(&secret, continuation, label),
        _ => Err(Error::Malformed),
    })
}

/// `assertion` is the one that an accepted face gets. A rejected one gets only its length.
#[pyfunction]
pub fn verdict(request: &[u8], accepted: bool, assertion: String) -> PyResult<Vec<u8>> {
    Ok(
        match wire::decode::<Request>(request).map_err(refusal)?.step {
            Step::Finish { .. } => wire::encode(&Verdict {
                assertion: accepted.then_some(assertion),
            }),
            _ => wire::encode(&PaddedVerdict::new(accepted, &assertion)),
        },
    )
}
