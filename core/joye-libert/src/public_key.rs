//! N and y, and encryption under them.

use std::fmt;

use crypto_bigint::{BoxedUint, CtLt, Gcd, Odd};
use veilway_bignum::{Modulus, Residues};
use veilway_integers::{Secrets, Streams, decode, decode_all, encode_all};

use crate::error::check_length;
use crate::{CIPHERTEXT_BYTES, Error, PLAINTEXT_BITS, Result};

/// A modulus N of exactly 3072 bits, and a unit y that is no square modulo either of its primes.
///
/// Its form is not proven. The range proof keeps a device inside the group that y generates, and
/// in a group so small that a distance could wrap around, the device cannot decrypt all of its score.
pub struct PublicKey {
    pub(crate) n: Odd<BoxedUint>,
    pub(crate) y: BoxedUint,
    pub(crate) ring: Modulus,
}

impl PublicKey {
    /// The length of a key.
    pub const BYTES: usize = 2 * CIPHERTEXT_BYTES;

    /// Reads N and then y.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        check_length("public key", bytes, Self::BYTES)?;
        let (n, y) = bytes.split_at(CIPHERTEXT_BYTES);
        let n = decode(n).into_odd().into_option();
        let n = n.filter(|_| bytes[0] >= 0x80).ok_or(Error::InvalidKey)?;
        let key = Self {
            ring: Modulus::new(&n).expect("N is odd and 3072 bits long"),
            y: decode(y),
            n,
        };
        key.units(y).map_err(|_| Error::InvalidKey)?;
        Ok(key)
    }

    /// What [`Self::from_bytes`] reads.
    pub fn to_bytes(&self) -> Vec<u8> {
        [self.n.to_be_bytes(), self.y.to_be_bytes()].concat()
    }

    /// A ciphertext of each plaintext. The seed must serve this call alone.
    pub fn encrypt(&self, plaintexts: &[u128], seed: &[u8; 32]) -> Vec<u8> {
        let streams = Streams::new("veilway joye-libert 1 encryption", &[seed]);
        let randomness = self.randomness(&streams, plaintexts.len());
        self.bytes(&self.encrypt_in(&self.ring, plaintexts, PLAINTEXT_BITS, &randomness))
    }

    /// Uniform residues. One that is no unit would factor N.
    pub(crate) fn randomness(&self, streams: &Streams, count: usize) -> Secrets {
        Secrets::new((0..count).map(|at| streams.at(at).below(&self.n)).collect())
    }

    /// y^m·x^(2^128) in `ring`, for plaintexts m of `bits` bits and their randomness x.
    pub(crate) fn encrypt_in(
        &self,
        ring: &Modulus,
        plaintexts: &[u128],
        bits: u32,
        randomness: &[BoxedUint],
    ) -> Residues {
        let (mut batch, y) = (ring.import(randomness), self.generator(ring));
        ring.square(&mut batch, PLAINTEXT_BITS - bits);
        ring.pow_product(&mut batch, bits, 1, |at, _| (&y, 0, plaintexts[at]));
        batch
    }

    /// y, as a batch of one.
    pub(crate) fn generator(&self, ring: &Modulus) -> Residues {
        ring.import(std::slice::from_ref(&self.y))
    }

    /// Reads whole numbers that must be reduced units. One gcd, of their product, shows that.
    pub(crate) fn units(&self, bytes: &[u8]) -> Result<Residues> {
        let values = decode_all(bytes, CIPHERTEXT_BYTES);
        let batch = self.ring.import(&values);
        let product = self.ring.export(&self.ring.product(&batch));
        let are_reduced = values.iter().all(|value| value.ct_lt(&*self.n).to_bool());
        let are_units = are_reduced && self.n.gcd(&product[0]).is_one().to_bool();
        are_units.then_some(batch).ok_or(Error::NotUnit)
    }

    pub(crate) fn bytes(&self, batch: &Residues) -> Vec<u8> {
        encode_all(&self.ring.export(batch))
    }
}

impl fmt::Debug for PublicKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("PublicKey").finish_non_exhaustive()
    }
}
