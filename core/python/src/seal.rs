//! Parameter sets, the checks that guard SEAL, and keys that follow from a seed.

use pyo3::prelude::*;
use veilway_protocols::{Error, Seed, quote};
use veilway_seal::{Object, SecretKey};

use crate::{compute, refusal};

/// Each variant is described at [`veilway_seal::Purpose`].
#[pyclass(frozen, eq, rename_all = "UPPERCASE")]
#[derive(PartialEq)]
pub enum Purpose {
    Sum,
    Product,
    Flooded,
}

#[pyclass(frozen)]
pub struct Parameters(pub &'static veilway_seal::Parameters);

impl Parameters {
    fn check(&self, object: Object, bytes: &[u8]) -> PyResult<()> {
        self.0
            .check(object, bytes)
            .map_err(|error| refusal(error.into()))
    }
}

#[pymethods]
impl Parameters {
    #[new]
    fn new(name: &str) -> PyResult<Self> {
        let unknown = || refusal(Error::Invalid("there is no such parameter set".into()));
        veilway_seal::Parameters::named(name)
            .map(Self)
            .ok_or_else(unknown)
    }

    #[getter]
    fn name(&self) -> &str {
        self.0.name
    }

    #[getter]
    fn purpose(&self) -> Purpose {
        match self.0.purpose {
            veilway_seal::Purpose::Sum => Purpose::Sum,
            veilway_seal::Purpose::Product => Purpose::Product,
            veilway_seal::Purpose::Flooded => Purpose::Flooded,
        }
    }

    /// SEAL's number for the scheme.
    #[getter]
    fn scheme(&self) -> u8 {
        self.0.scheme as u8
    }

    #[getter]
    fn degree(&self) -> usize {
        self.0.degree
    }

    #[getter]
    fn primes(&self) -> Vec<u64> {
        self.0.primes.into()
    }

    /// Zero for CKKS.
    #[getter]
    fn plain_modulus(&self) -> u64 {
        self.0.plain_modulus
    }

    #[getter]
    fn scale(&self) -> f64 {
        self.0.scale
    }

    #[getter]
    fn max_providers(&self) -> usize {
        quote::limits(self.0).0
    }

    #[getter]
    fn bound(&self) -> u64 {
        quote::limits(self.0).1
    }

    fn check_public_key(&self, bytes: &[u8]) -> PyResult<()> {
        self.check(Object::PublicKey, bytes)
    }

    fn check_relinearisation_key(&self, bytes: &[u8]) -> PyResult<()> {
        self.check(Object::RelinearisationKey, bytes)
    }

    /// For a ciphertext as encryption or addition leaves it.
    fn check_fresh(&self, bytes: &[u8]) -> PyResult<()> {
        self.check(Object::Fresh, bytes)
    }

    /// For a ciphertext that is ready to be decrypted.
    fn check_result(&self, bytes: &[u8]) -> PyResult<()> {
        self.check(Object::Result, bytes)
    }

    fn secret_key(&self, py: Python, seed: Seed) -> Vec<u8> {
        py.detach(|| SecretKey::generate(self.0, &seed).to_bytes().to_vec())
    }

    fn public_key(&self, py: Python, seed: Seed) -> Vec<u8> {
        py.detach(|| SecretKey::generate(self.0, &seed).public_key(&seed))
    }

    fn decrypt(&self, py: Python, key: &[u8], result: &[u8], count: u8) -> PyResult<Vec<i64>> {
        compute(py, || {
            Ok(SecretKey::from_bytes(self.0, key)?.decrypt(result, count.into())?)
        })
    }
}
