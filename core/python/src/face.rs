//! Models, and the platform's side of `face`.

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use veilway_protocols::face::messages::{Offer, PaddedVerdict, Request, Step, Verdict};
use veilway_protocols::face::platform::{self, Enrolled};
use veilway_protocols::face::{self, Profile, Protocol, ot};
use veilway_protocols::{EntryId, Error, Seed, check_text, wire};

use crate::link::{LinkKeys, Transfer};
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

    /// What a device fetches in order to enrol by JL-CF.
    fn dump(&self) -> Vec<u8> {
        wire::encode(&self.0)
    }

    /// The same, by OT. For an attester, it has the envelope key that `platform` determines.
    fn offer_ot(&self, platform: Option<Seed>) -> Vec<u8> {
        let envelope_key = platform.map(|seed| ot::enrolment::envelope_key(&seed));
        let offer = Offer {
            model: self.0.clone(),
            by_ot: Some(envelope_key.unwrap_or_default()),
        };
        offer.to_bytes()
    }

    #[getter]
    fn digest(&self) -> [u8; 32] {
        self.0.digest()
    }

    fn encode(&self, embedding: Vec<f64>) -> PyResult<Vec<i16>> {
        Ok(self.0.encode(&embedding).map_err(refusal)?.to_vec())
    }

    /// The probe of a login by OT.
    fn encode_probe(&self, embedding: Vec<f64>) -> PyResult<Vec<i16>> {
        Ok(self.0.encode_probe(&embedding).map_err(refusal)?.to_vec())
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

    fn attested_seed(
        &self,
        py: Python,
        user: &str,
        grant: EntryId,
        platform: Seed,
    ) -> PyResult<Option<Seed>> {
        let seed = compute(py, || {
            ot::enrolment::attested_seed(&self.0, (user, grant), &platform)
        })?;
        Ok(seed.map(|seed| *seed))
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
    Share {
        grant: EntryId,
        enrolment: Enrolment,
        transfer: Transfer,
    },
    Confirm {
        grant: EntryId,
        enrolment: Enrolment,
    },
    Multiply {
        profile: Profile,
        nonce: String,
        transfer: Transfer,
    },
    Compare {
        entry: EntryId,
        transfer: Transfer,
    },
    Decide {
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
        let user = text("a user id", user)?;
        let step = match step {
            Step::Enrol { grant, enrolment } => FaceStep::Enrol {
                grant,
                enrolment: by(Protocol::JlCf, enrolment)?,
            },
            Step::Delete { grant } => FaceStep::Delete { grant },
            Step::Unlock { grant } => FaceStep::Unlock { grant },
            Step::Probe { profile, nonce, .. } => FaceStep::Probe {
                profile,
                nonce: text("a nonce", nonce)?,
            },
            Step::Release { entry, .. } | Step::CheckedRelease { entry, .. } => {
                FaceStep::Release { entry }
            }
            Step::Finish { entry, .. } | Step::PaddedFinish { entry, .. } => {
                FaceStep::Finish { entry }
            }
            Step::Share {
                grant,
                enrolment,
                transfer,
            } => FaceStep::Share {
                grant,
                enrolment: by(Protocol::Ot, enrolment)?,
                transfer: Transfer::of(&transfer),
            },
            Step::Confirm { grant, enrolment } => FaceStep::Confirm {
                grant,
                enrolment: by(Protocol::Ot, enrolment)?,
            },
            Step::Multiply {
                profile,
                nonce,
                transfer,
                ..
            } => FaceStep::Multiply {
                profile,
                nonce: text("a nonce", nonce)?,
                transfer: Transfer::of(&transfer),
            },
            Step::Compare {
                entry, transfer, ..
            } => FaceStep::Compare {
                entry,
                transfer: Transfer::of(&transfer),
            },
            Step::Decide { entry, .. } => FaceStep::Decide { entry },
        };
        Ok(Self { user, step })
    }
}

fn text(what: &str, text: &str) -> PyResult<String> {
    check_text(what, text).map_err(refusal)?;
    Ok(text.into())
}

fn by(protocol: Protocol, enrolment: face::Enrolment) -> PyResult<Enrolment> {
    if Protocol::of_key(&enrolment.key) != protocol {
        return Err(refusal(Error::Malformed));
    }
    Ok(Enrolment(enrolment))
}

/// Whether the template with this public key is one for logins by OT.
#[pyfunction]
pub fn is_by_ot(key: &[u8]) -> bool {
    Protocol::of_key(key) == Protocol::Ot
}

/// A template as the platform has stored it: its pairs, or by OT, the seed of its share.
#[pyclass(frozen)]
pub struct StoredTemplate {
    key: Vec<u8>,
    content: PyBackedBytes,
    values: usize,
}

#[pymethods]
impl StoredTemplate {
    #[new]
    #[pyo3(signature = (*, key, content, values))]
    fn new(key: Vec<u8>, content: PyBackedBytes, values: usize) -> Self {
        Self {
            key,
            content,
            values,
        }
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
        template: &template.content,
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
pub fn answer_share(
    py: Python,
    request: &[u8],
    seed: Seed,
    values: usize,
    link: &LinkKeys,
) -> PyResult<Vec<u8>> {
    compute(py, || match wire::decode::<Request>(request)?.step {
        Step::Share {
            grant, transfer, ..
        } => ot::enrolment::share((grant, &seed), values, &link.0, &transfer),
        _ => Err(Error::Malformed),
    })
}

#[pyfunction]
pub fn answer_multiply(
    py: Python,
    request: &[u8],
    template: &StoredTemplate,
    entry: EntryId,
    secret: Seed,
    link: &LinkKeys,
) -> PyResult<Vec<u8>> {
    compute(py, || {
        let Request { user, step } = wire::decode(request)?;
        let (
            Step::Multiply {
                profile,
                nonce,
                transfer,
                signature,
            },
            Ok(key),
            Ok(seed),
        ) = (
            step,
            template.key[..].try_into(),
            template.content[..].try_into(),
        )
        else {
            return Err(Error::Malformed);
        };
        let enrolled = ot::platform::Enrolled {
            key,
            profile: &profile,
            seed,
            values: template.values,
        };
        let transfer = (&link.0, &transfer);
        ot::platform::multiply(
            &enrolled,
            (entry, &secret),
            (user, nonce),
            transfer,
            signature,
        )
    })
}

#[pyfunction]
pub fn answer_compare(
    py: Python,
    request: &[u8],
    secret: Seed,
    threshold: u16,
    link: &LinkKeys,
) -> PyResult<Vec<u8>> {
    compute(py, || match wire::decode::<Request>(request)?.step {
        Step::Compare {
            entry,
            continuation,
            cross_terms,
            transfer,
        } => {
            let transfer = (&link.0, &transfer);
            ot::platform::compare(
                (entry, &secret),
                threshold,
                transfer,
                continuation,
                cross_terms,
            )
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
        Step::Decide {
            continuation,
            evidence,
            ..
        } => ot::platform::decide(&secret, continuation, evidence),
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
