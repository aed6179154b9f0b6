//! Providers' keys, and the replies that carry their answers to a device.

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use veilway_protocols::envelope::{Recipient, XWingKey};
use veilway_protocols::quote::messages::Reply;
use veilway_protocols::quote::{certificate, provider};
use veilway_protocols::{EntryId, Seed, envelope, wire};

use crate::seal::Parameters;
use crate::{compute, refusal};

#[pyfunction]
#[pyo3(signature = (answers, entry=EntryId::default(), key=&[][..]))]
pub fn answers_reply(answers: Vec<PyBackedBytes>, entry: EntryId, key: &[u8]) -> Vec<u8> {
    let answers = Vec::from_iter(answers.iter().map(|answer| answer.to_vec().into()));
    wire::encode(&Reply::Answers {
        entry,
        key: key.to_vec().into(),
        answers,
    })
}

#[pyfunction]
pub fn failure_reply(provider: String, cause: String, note: &[u8]) -> Vec<u8> {
    wire::encode(&Reply::Failed {
        provider,
        cause,
        note: note.to_vec().into(),
    })
}

#[pyfunction]
pub fn seal_note(reply_key: Seed, json: &[u8]) -> Vec<u8> {
    provider::seal_note(&reply_key, json)
}

#[pyfunction]
pub fn verify(key: [u8; 32], context: &[u8], signed: &[u8]) -> PyResult<Vec<u8>> {
    envelope::verify(&key, context, signed)
        .map(Vec::from)
        .map_err(refusal)
}

#[pyfunction]
pub fn lineage(
    py: Python,
    encryption_key: [u8; 32],
    signing_key: [u8; 32],
    certificate: &[u8],
) -> PyResult<Vec<[u8; 32]>> {
    let address = envelope::Address {
        encryption_key,
        signing_key,
    };
    compute(
        py,
        || Ok(certificate::check(&address, certificate)?.lineage),
    )
}

#[pyfunction]
pub fn seal_to(
    py: Python,
    x_wing_key: &[u8],
    context: &[u8],
    plaintext: &[u8],
    seed: Seed,
) -> PyResult<Vec<u8>> {
    compute(py, || {
        let key = XWingKey::from_bytes(x_wing_key)?;
        envelope::seal(Recipient::XWing(&key), context, plaintext, &seed)
    })
}

/// Python gives no bytes for a party that has no such key.
pub fn optional_x_wing_key(bytes: &[u8]) -> veilway_protocols::Result<Option<XWingKey>> {
    let key = (!bytes.is_empty()).then(|| XWingKey::from_bytes(bytes));
    key.transpose()
}

#[pyclass(frozen)]
pub struct NodeKey(provider::NodeKey);

#[pymethods]
impl NodeKey {
    #[new]
    fn new(seed: Seed) -> Self {
        Self(provider::NodeKey::new(&seed))
    }

    #[getter]
    fn encryption_key(&self) -> [u8; 32] {
        self.0.identity.address.encryption_key
    }

    #[getter]
    fn x_wing_key(&self) -> Vec<u8> {
        self.0.identity.x_wing_key().as_bytes().into()
    }

    #[getter]
    fn signing_key(&self) -> [u8; 32] {
        self.0.identity.address.signing_key
    }

    fn sign(&self, context: &[u8], message: &[u8]) -> Vec<u8> {
        self.0.identity.sign(context, message)
    }

    fn hand_over(&self, next: [u8; 32]) -> Vec<u8> {
        certificate::hand_over(&self.0.identity, &next)
    }

    fn certify(&self, handovers: Vec<PyBackedBytes>) -> PyResult<Vec<u8>> {
        certificate::certify(&self.0.identity, &handovers).map_err(refusal)
    }

    fn open(&self, py: Python, context: &[u8], sealed: &[u8]) -> PyResult<Vec<u8>> {
        compute(py, || Ok(self.0.identity.open(context, sealed)?.to_vec()))
    }

    fn open_order(
        &self,
        py: Python,
        parameters: &Parameters,
        key: &[u8],
        sealed: &[u8],
    ) -> PyResult<Vec<u8>> {
        compute(py, || {
            Ok(self.0.open_order(parameters.0, key, sealed)?.to_vec())
        })
    }

    fn open_bill(&self, py: Python, parameters: &Parameters, sealed: &[u8]) -> PyResult<Vec<u8>> {
        compute(py, || Ok(self.0.open_bill(parameters.0, sealed)?.to_vec()))
    }

    fn billing_key(&self, py: Python, parameters: &Parameters, commitment: [u8; 32]) -> Vec<u8> {
        py.detach(|| self.0.billing_key(parameters.0, &commitment))
    }

    fn billing_secret(&self, py: Python, parameters: &Parameters, reply_key: Seed) -> Vec<u8> {
        py.detach(|| {
            self.0
                .billing_secret(parameters.0, &reply_key)
                .to_bytes()
                .to_vec()
        })
    }

    fn seal_rate(
        &self,
        py: Python,
        parameters: &Parameters,
        task: RateTask,
        rate: &[u8],
        seed: Seed,
    ) -> PyResult<Vec<u8>> {
        let key = (parameters.0, &task.key[..]);
        compute(py, || {
            let x_wing_key = optional_x_wing_key(&task.x_wing_key)?;
            let reply_keys = (&task.reply_key, x_wing_key.as_ref());
            self.0
                .seal_rate(key, &task.measure, reply_keys, rate, &seed)
        })
    }
}

/// The attributes of a `tasks.Rate`.
#[derive(FromPyObject)]
struct RateTask {
    key: PyBackedBytes,
    measure: String,
    reply_key: [u8; 32],
    x_wing_key: PyBackedBytes,
}
