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
#[pyclass(frozen)]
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

/// What the ledger must know of a request before it is answered.
#[pyclass(frozen, get_all)]
#[derive(Default)]
pub struct FaceHeader {
    user: String,
    step: &'static str,
    /// The grant or the attempt that the step claims.
    entry: EntryId,
    profile: Profile,
    nonce: String,
    enrolment: Option<Enrolment>,
}

#[pymethods]
impl FaceHeader {
    #[new]
    fn new(request: &[u8]) -> PyResult<Self> {
        let Request { user, step } = wire::decode(request).map_err(refusal)?;
        check_text("a user id", user).map_err(refusal)?;
        let header = |step, entry| Self {
            user: user.into(),
            step,
            entry,
            ..Self::default()
        };
        Ok(match step {
            Step::Enrol { grant, enrolment } => Self {
                enrolment: Some(Enrolment(enrolment)),
                ..header("enrol", grant)
            },
            Step::Delete { grant } => header("delete", grant),
            Step::Unlock { grant } => header("unlock", grant),
            Step::Probe { profile, nonce, .. } => {
                check_text("a nonce", nonce).map_err(refusal)?;
                Self {
                    profile,
                    nonce: nonce.into(),
                    ..header("probe", EntryId::default())
                }
            }
            Step::Release { entry, .. } | Step::CheckedRelease { entry, .. } => {
                header("release", entry)
            }
            Step::Finish { entry, .. } | Step::PaddedFinish { entry, .. } => {
                header("finish", entry)
            }
        })
    }
}

#[pyfunction]
pub fn randomisers(py: Python, key: &[u8], values: usize, secret: Seed) -> PyResult<Vec<u8>> {
    compute(py, || {
        Ok(platform::randomisers(key, values, &secret)?.to_vec())
    })
}

/// `enrolled` is the key, the template and its number of values.
#[pyfunction]
pub fn answer_probe(
    py: Python,
    request: &[u8],
    enrolled: (Vec<u8>, Vec<u8>, usize),
    entry: EntryId,
    secret: Seed,
    ready: &[u8],
) -> PyResult<Vec<u8>> {
    let enrolled = Enrolled {
        key: &enrolled.0,
        template: &enrolled.1,
        values: enrolled.2,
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
