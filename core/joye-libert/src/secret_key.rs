//! The factors of N.

use std::fmt;

use crypto_bigint::{BoxedUint, ConcatenatingMul};
use veilway_bignum::{Backend, Modulus, Residues};
use veilway_integers::primes::{self, PRIME_BYTES};
use veilway_integers::{Crt, Secret, Secrets, Streams, decode, decode_all};
use zeroize::Zeroizing;

use crate::error::check_length;
use crate::logarithm::Logarithms;
use crate::{CIPHERTEXT_BYTES, Error, PLAINTEXT_BITS, PublicKey, Result, Words};

/// Primes p ≡ 1 (mod 2^128) and q ≡ 3 (mod 4). Only p is needed to decrypt.
pub struct SecretKey {
    pub(crate) public: PublicKey,
    primes: [Secret; 2],
    rings: [Modulus; 2],
    crt: Crt,
    logarithms: Logarithms,
}

impl SecretKey {
    /// The key that `seed` determines.
    pub fn generate(seed: &[u8; 32]) -> Self {
        let streams = Streams::new("veilway joye-libert 1 key generation", &[seed]);
        let (p, q) = rayon::join(
            || primes::generate(streams.at(0), PLAINTEXT_BITS),
            || primes::generate(streams.at(1), 1),
        );
        let (n, mut stream) = (p.concatenating_mul(&*q), streams.at(2));
        loop {
            let y = stream.below(&n);
            // Both are tested each time, or the time would tell which of them refused a draw.
            if is_non_square(&y, &p) & is_non_square(&y, &q) {
                return Self::new([p, q], &y).expect("these make a key");
            }
        }
    }

    /// p, q and y.
    pub fn to_bytes(&self) -> Zeroizing<Vec<u8>> {
        let [p, q] = (self.primes.each_ref()).map(|prime| Zeroizing::new(prime.to_be_bytes()));
        Zeroizing::new([&p[..], &q[..], &self.public.y.to_be_bytes()].concat())
    }

    /// Reads what [`Self::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        check_length("secret key", bytes, PublicKey::BYTES)?;
        let prime = |at| Secret::new(decode(&bytes[at * PRIME_BYTES..][..PRIME_BYTES]));
        Self::new([0, 1].map(prime), &decode(&bytes[CIPHERTEXT_BYTES..])).ok_or(Error::InvalidKey)
    }

    /// N and y.
    pub fn public_key(&self) -> &PublicKey {
        &self.public
    }

    /// The plaintext of each whole ciphertext. One that is no unit gives a meaningless number.
    pub fn decrypt(&self, ciphertexts: &[u8]) -> Words {
        self.decrypt_numbers(&decode_all(ciphertexts, CIPHERTEXT_BYTES))
    }

    pub(crate) fn decrypt_numbers(&self, ciphertexts: &[BoxedUint]) -> Words {
        self.logarithms.decrypt(self.modulo_p(), ciphertexts)
    }

    pub(crate) fn modulo_p(&self) -> &Modulus {
        &self.rings[0]
    }

    /// What `work` gives modulo N, at about half the cost.
    pub(crate) fn by_factor(&self, work: impl Fn(&Modulus) -> Residues + Sync) -> Secrets {
        let modulo = |at: usize| self.rings[at].export(&work(&self.rings[at]));
        let (at_p, at_q) = rayon::join(|| modulo(0), || modulo(1));
        self.crt.combine_all(&at_p, &at_q)
    }

    fn new(primes: [Secret; 2], y: &BoxedUint) -> Option<Self> {
        let [p, q] = &primes;
        let public = [p.concatenating_mul(&**q).to_be_bytes(), y.to_be_bytes()].concat();
        let public = PublicKey::from_bytes(&public).ok()?;
        let rings = [Modulus::new(p).ok()?, Modulus::new(q).ok()?];
        Some(Self {
            logarithms: Logarithms::new(&rings[0], p, y)?,
            crt: Crt::new(p, q)?,
            public,
            rings,
            primes,
        })
    }
}

impl fmt::Debug for SecretKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("SecretKey").finish_non_exhaustive()
    }
}

/// Euler's criterion.
fn is_non_square(value: &BoxedUint, prime: &BoxedUint) -> bool {
    let ring = Modulus::new_on(Backend::PORTABLE, prime).expect("the prime is odd");
    let mut power = ring.import(std::slice::from_ref(value));
    ring.pow(&mut power, &Secret::new(prime.shr(1)));
    !ring.export(&power)[0].is_one().to_bool()
}
