//! The modulus, and the checks on ciphertexts under it.

use std::fmt;

use crypto_bigint::{BoxedUint, ConcatenatingMul, ConcatenatingSquare, CtLt, Gcd, Odd};
use veilway_bignum::Modulus;
use veilway_integers::{Secret, Secrets, decode, decode_all};

use crate::error::check_length;
use crate::{CIPHERTEXT_BYTES, Error, MODULUS_BYTES, Result};

/// A modulus n of exactly 3072 bits. The generator is 1 + n.
#[derive(Clone, PartialEq, Eq)]
pub struct PublicKey {
    pub(crate) n: Odd<BoxedUint>,
}

impl PublicKey {
    /// Checks only the size and parity. A server must [`verify`](Self::verify) a key once before
    /// it computes under it.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        check_length("Paillier modulus", bytes, MODULUS_BYTES)?;
        match decode(bytes).into_odd().into_option() {
            Some(n) if bytes[0] >= 0x80 => Ok(Self { n }),
            _ => Err(Error::InvalidModulus),
        }
    }

    /// The modulus, in [`MODULUS_BYTES`] bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.n.to_be_bytes().into()
    }

    /// Arithmetic modulo n².
    pub(crate) fn ciphertext_ring(&self) -> Modulus {
        Modulus::square_of(&self.n).expect("n is odd and 3072 bits long")
    }

    /// (1 + n)^m = 1 + m·n for each plaintext m.
    pub(crate) fn generator_powers(&self, plaintexts: &[BoxedUint]) -> Secrets {
        let power = |m: &BoxedUint| {
            Secret::new(m.concatenating_mul(&*self.n)).wrapping_add(BoxedUint::one())
        };
        Secrets::new(plaintexts.iter().map(power).collect())
    }

    /// Reads exactly `count` units modulo n².
    pub(crate) fn ciphertexts(
        &self,
        what: &'static str,
        bytes: &[u8],
        count: usize,
    ) -> Result<Secrets> {
        check_length(what, bytes, count * CIPHERTEXT_BYTES)?;
        let values = Secrets::new(decode_all(bytes, CIPHERTEXT_BYTES));
        let n_squared = self.n.concatenating_square();
        if !values.iter().all(|value| value.ct_lt(&n_squared).to_bool()) {
            return Err(Error::CiphertextOutOfRange);
        }
        if !self.are_units(&values) {
            return Err(Error::CiphertextNotUnit);
        }
        Ok(values)
    }

    /// A prime of n divides the product exactly if it divides one of the values, so one gcd will do.
    pub(crate) fn are_units(&self, values: &[BoxedUint]) -> bool {
        let n = self.n.as_nz_ref();
        let one = BoxedUint::one_with_precision(n.bits_precision());
        let product = values.iter().fold(Secret::new(one), |product, value| {
            Secret::new(Secret::new(product.concatenating_mul(value)).rem(n))
        });
        self.n.gcd(&*product).is_one().to_bool()
    }
}

impl fmt::Debug for PublicKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "PublicKey({:.16})",
            blake3::hash(&self.to_bytes()).to_hex().as_str()
        )
    }
}
