//! Parameter sets, the checks that guard SEAL, and keys that follow from a seed.

use pyo3::prelude::*;
use veilway_protocols::{Error, Seed, quote};
use veilway_seal::{Object, Purpose, SecretKey};

use crate::{compute, refusal};

#[pyclass(frozen)]
pub struct Parameters(pub &'static veilway_seal::Parameters);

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
    fn purpose(&self) -> &str {
        match self.0.purpose {
            Purpose::Sum => "sum",
            Purpose::Product => "product",
            Purpose::Flooded => "flooded",
        }
    }

    /// SEAL's number for the scheme, the degree, the primes, the plain modulus and the scale.
    #[getter]
    fn numbers(&self) -> (u8, usize, Vec<u64>, u64, f64) {
        let set = self.0;
        (
            set.scheme as u8,
            set.degree,
            set.primes.into(),
            set.plain_modulus,
            set.scale,
        )
    }

    #[getter]
    fn max_providers(&self) -> usize {
        quote::limits(self.0).0
    }

    #[getter]
    fn bound(&self) -> u64 {
        quote::limits(self.0).1
    }

    fn check(&self, object: &str, bytes: &[u8]) -> PyResult<()> {
        let object = match object {
            "public" => Object::PublicKey,
            "relinearisation" => Object::RelinearisationKey,
            "fresh" => Object::Fresh,
            _ => Object::Result,
        };
        self.0
            .check(object, bytes)
            .map_err(|error| refusal(error.into()))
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
