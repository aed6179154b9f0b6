//! The factors of n, and the operations that they speed up by the Chinese remainder theorem.

use std::fmt;

use crypto_bigint::{BoxedUint, ConcatenatingMul, ConcatenatingSquare, NonZero};
use rayon::prelude::*;
use veilway_bignum::{Backend, Modulus};
use veilway_integers::primes::{self, PRIME_BYTES};
use veilway_integers::{Crt, Secret, Secrets, Streams, decode, invert, nonzero};
use zeroize::Zeroizing;

use crate::error::check_length;
use crate::{Error, MODULUS_BYTES, PublicKey, Result};

/// Two 1536-bit primes p and q, with what decryption needs precomputed.
pub struct SecretKey {
    public: PublicKey,
    factors: [Factor; 2],
    modulo_n: Crt,
    modulo_n_squared: Crt,
}

impl SecretKey {
    /// The key that `seed` determines.
    pub fn generate(seed: &[u8; 32]) -> Self {
        let streams = Streams::new("veilway paillier 1 key generation", &[seed]);
        let prime = |index| primes::generate(streams.at(index), 1);
        let (p, q) = rayon::join(|| prime(0), || prime(1));
        Self::from_primes(&p, &q).expect("two random primes of one length make a key")
    }

    /// p and then q, in [`MODULUS_BYTES`] bytes together.
    pub fn to_bytes(&self) -> Zeroizing<Vec<u8>> {
        let [p, q] = self
            .factors
            .each_ref()
            .map(|f| Zeroizing::new(f.prime.to_be_bytes()));
        Zeroizing::new([&p[..], &q[..]].concat())
    }

    /// Reads what [`Self::to_bytes`] wrote. One primality round per factor notices damage, which
    /// would otherwise give wrong plaintexts silently.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        check_length("Paillier secret key", bytes, MODULUS_BYTES)?;
        let (p, q) = bytes.split_at(PRIME_BYTES);
        let [p, q] = [p, q].map(|prime| Secret::new(decode(prime)));
        let key = Self::from_primes(&p, &q).ok_or(Error::InvalidSecretKey)?;
        let mut stream = Streams::new("veilway paillier 1 key check", &[bytes]).at(0);
        let is_prime =
            |factor: &Secret| primes::miller_rabin(Backend::PORTABLE, factor, 1, 1, &mut stream);
        [&p, &q]
            .into_iter()
            .all(is_prime)
            .then_some(key)
            .ok_or(Error::InvalidSecretKey)
    }

    /// The modulus n = p·q.
    pub fn public_key(&self) -> &PublicKey {
        &self.public
    }

    fn from_primes(p: &BoxedUint, q: &BoxedUint) -> Option<Self> {
        let public = PublicKey::from_bytes(&p.concatenating_mul(q).to_be_bytes()).ok()?;
        let [p_squared, q_squared] = [p, q].map(|x| Secret::new(x.concatenating_square()));
        Some(Self {
            public,
            factors: [Factor::new(p, q)?, Factor::new(q, p)?],
            modulo_n: Crt::new(p, q)?,
            modulo_n_squared: Crt::new(&p_squared, &q_squared)?,
        })
    }

    /// Each ciphertext's randomness also depends on its plaintext, so that a repeated seed reveals
    /// only which plaintexts were repeated.
    pub(crate) fn encrypt(&self, plaintexts: &[BoxedUint], seed: &[u8; 32]) -> Secrets {
        let n = self.public.to_bytes();
        let draw = |(index, plaintext): (usize, &BoxedUint)| {
            let plaintext = Zeroizing::new(plaintext.to_be_bytes());
            let streams = Streams::new("veilway paillier 1 encryption", &[seed, &n, &plaintext]);
            streams.at(index).below(&self.public.n)
        };
        let randomness = Secrets::new(plaintexts.iter().enumerate().map(draw).collect());
        let messages = self.public.generator_powers(plaintexts);
        self.by_factor(&self.modulo_n_squared, |factor| {
            factor.encrypt(&messages, &randomness)
        })
    }

    /// `ciphertexts` must be units.
    pub(crate) fn decrypt(&self, ciphertexts: &[BoxedUint]) -> Secrets {
        self.by_factor(&self.modulo_n, |factor| factor.decrypt(ciphertexts))
    }

    /// The n-th root modulo n of each value.
    pub(crate) fn roots(&self, values: &[BoxedUint]) -> Secrets {
        self.by_factor(&self.modulo_n, |factor| factor.roots(values))
    }

    fn by_factor(&self, crt: &Crt, work: impl Fn(&Factor) -> Secrets + Sync) -> Secrets {
        let (at_p, at_q) = rayon::join(|| work(&self.factors[0]), || work(&self.factors[1]));
        crt.combine_all(&at_p, &at_q)
    }
}

impl fmt::Debug for SecretKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("SecretKey")
            .field("public", &self.public)
            .finish_non_exhaustive()
    }
}

/// One prime of the key. Here it is called p, and the other one q.
struct Factor {
    prime: Zeroizing<NonZero<BoxedUint>>,
    /// p − 1.
    order: Zeroizing<NonZero<BoxedUint>>,
    modulo_square: Modulus,
    /// −1/q modulo p.
    decryption_factor: Secret,
    /// 1/n modulo p − 1.
    root_exponent: Secret,
}

impl Factor {
    fn new(p: &BoxedUint, q: &BoxedUint) -> Option<Self> {
        let prime = nonzero(p.clone())?;
        let order = nonzero(p.wrapping_sub(BoxedUint::one()))?;
        Some(Self {
            modulo_square: Modulus::square_of(p).ok()?,
            decryption_factor: Secret::new(p.wrapping_sub(&*invert(q, &prime)?)),
            root_exponent: invert(q, &order)?,
            prime,
            order,
        })
    }

    /// Modulo p², the n-th powers are exactly the p-th powers, so half the exponent will do.
    fn encrypt(&self, messages: &[BoxedUint], randomness: &[BoxedUint]) -> Secrets {
        let ring = &self.modulo_square;
        let mut batch = ring.import(randomness);
        ring.pow(&mut batch, &self.prime);
        ring.mul(&mut batch, &ring.import(messages));
        ring.export(&batch)
    }

    /// A ciphertext of m, raised to p − 1, is 1 + (−m·q mod p)·p modulo p².
    fn decrypt(&self, ciphertexts: &[BoxedUint]) -> Secrets {
        let ring = &self.modulo_square;
        let mut batch = ring.import(ciphertexts);
        ring.pow(&mut batch, &self.order);
        let plaintext = |power: &BoxedUint| {
            let digits = Zeroizing::new(power.div_rem(&*self.prime));
            Secret::new(digits.0.concatenating_mul(&*self.decryption_factor)).rem(&*self.prime)
        };
        Secrets::new(ring.export(&batch).par_iter().map(plaintext).collect())
    }

    fn roots(&self, values: &[BoxedUint]) -> Secrets {
        let ring = Modulus::new(&self.prime).expect("its square was accepted");
        let mut batch = ring.import(values);
        ring.pow(&mut batch, &self.root_exponent);
        ring.export(&batch)
    }
}
