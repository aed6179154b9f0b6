//! Face login.

use pyo3::prelude::*;

use crate::errors::raise;
use crate::operation::Operation;

#[pyclass(frozen)]
pub struct Face(pub veilway_client::Face);

#[pymethods]
impl Face {
    fn enrol(&self, embedding: Vec<f64>, grant: &str) -> PyResult<Operation> {
        Operation::checked(self.0.enrol(embedding, grant))
    }

    fn attestation_request(&self) -> PyResult<Operation> {
        Operation::checked(Ok(self.0.attestation_request()))
    }

    fn enrol_attested(&self, attestation: &[u8], grant: &str) -> PyResult<Operation> {
        Operation::checked(self.0.enrol_attested(attestation, grant))
    }

    fn verify(&self, embedding: Vec<f64>, nonce: &str) -> PyResult<Operation> {
        Operation::checked(self.0.verify(embedding, nonce))
    }

    fn unlock(&self, grant: &str) -> PyResult<Operation> {
        Operation::checked(self.0.unlock(grant))
    }

    fn delete(&self, grant: &str) -> PyResult<Operation> {
        Operation::checked(self.0.delete(grant))
    }
}

#[pyfunction]
pub fn attest_face(
    py: Python,
    request: &[u8],
    embedding: Vec<f64>,
    user: &str,
    signing_key: [u8; 32],
) -> PyResult<Vec<u8>> {
    py.detach(|| veilway_client::attest_face(request, &embedding, user, &signing_key))
        .map_err(raise)
}
