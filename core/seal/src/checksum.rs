//! A keyed hash of a ciphertext that adds up as ciphertexts do.

use crate::sampling::Sampler;
use crate::{Object, Parameters, Result};

/// Inner products of a ciphertext's residues with secret uniform vectors. Without the key, nobody
/// finds two ciphertexts with the same: each of the three agrees with a chance of one in the prime.
pub type Checksum = [u64; 3];

impl Parameters {
    /// The checksum of an [`Object::Result`]. It tells of the key, so it must stay as secret.
    pub fn checksum(&self, key: &[u8; 32], ciphertext: &[u8]) -> Result<Checksum> {
        let polynomials = self.read(Object::Result, ciphertext)?.polynomials(self);
        let modulus = self.transforms()[0].modulus;
        let mut sampler = Sampler::new(self, key, "checksum");
        Ok(std::array::from_fn(|_| {
            let mut sum = 0;
            for polynomial in &polynomials {
                let weights = sampler.draw(|word| modulus.reduce(word) as i64);
                for (&residue, &weight) in polynomial.iter().zip(weights.iter()) {
                    sum = modulus.add(sum, modulus.mul(residue, weight as u64));
                }
            }
            sum
        }))
    }

    /// The checksum of the sum of two ciphertexts.
    pub fn add_checksums(&self, one: Checksum, other: Checksum) -> Checksum {
        let modulus = self.transforms()[0].modulus;
        std::array::from_fn(|at| modulus.add(modulus.reduce(one[at]), modulus.reduce(other[at])))
    }
}
