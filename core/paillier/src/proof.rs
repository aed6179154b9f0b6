//! The proof that gcd(n, φ(n)) = 1, which makes a mask uniform among the units modulo n².
//!
//! If a prime r divides both, at most one unit in r has an n-th root. The verifier rules out every
//! r under 2^16, so a cheat can answer eight hash-derived challenges with probability under 2^-128.

use crypto_bigint::BoxedUint;
use veilway_bignum::Modulus;
use veilway_integers::primes::has_small_factor;
use veilway_integers::{Streams, decode_all, encode_all};

use crate::error::check_length;
use crate::{Error, MODULUS_BYTES, PublicKey, Result, SecretKey};

const CHALLENGES: usize = 8;
const LEAST_FACTOR: u32 = 1 << 16;

/// The length of a key proof.
pub const PROOF_BYTES: usize = CHALLENGES * MODULUS_BYTES;

impl SecretKey {
    /// The proof that [`PublicKey::verify`] accepts.
    pub fn prove(&self) -> Vec<u8> {
        encode_all(&self.roots(&challenges(self.public_key())))
    }
}

impl PublicKey {
    /// Checks that masks under this key hide what they are added to. That protects the server. It
    /// does not show that n is hard to factor, which is the key owner's concern.
    pub fn verify(&self, proof: &[u8]) -> Result<()> {
        check_length("key proof", proof, PROOF_BYTES)?;
        if has_small_factor(&self.to_bytes(), LEAST_FACTOR) {
            return Err(Error::SmallFactor);
        }
        let (roots, challenges) = (decode_all(proof, MODULUS_BYTES), challenges(self));
        if roots.iter().any(|root| *root >= *self.n) || !self.are_units(&challenges) {
            return Err(Error::InvalidProof);
        }
        let ring = Modulus::new(&self.n).expect("n is odd and 3072 bits long");
        let mut powers = ring.import(&roots);
        ring.pow_public(&mut powers, &self.n);
        if *ring.export(&powers) != challenges {
            return Err(Error::InvalidProof);
        }
        Ok(())
    }
}

fn challenges(key: &PublicKey) -> Vec<BoxedUint> {
    let streams = Streams::new("veilway paillier 1 key proof", &[&key.to_bytes()]);
    (0..CHALLENGES)
        .map(|index| streams.at(index).below(&key.n))
        .collect()
}
