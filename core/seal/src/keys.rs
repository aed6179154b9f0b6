//! Keys, which are kept in NTT form over every prime.

use zeroize::Zeroizing;

use crate::format::{Second, Stored};
use crate::sampling::{Sampler, expand};
use crate::{Ciphertext, Object, Parameters, Polynomial, Result, slots};

/// A ternary secret s.
pub struct SecretKey {
    parameters: &'static Parameters,
    secret: Polynomial,
}

/// (−a·s − e, a).
pub struct PublicKey {
    parameters: &'static Parameters,
    polynomials: [Polynomial; 2],
}

impl SecretKey {
    /// The key that `seed` determines.
    pub fn generate(parameters: &'static Parameters, seed: &[u8; 32]) -> Self {
        let coefficients = Sampler::new(parameters, seed, "secret").ternary();
        Self {
            parameters,
            secret: parameters.forward(parameters.lift(&coefficients, 1)),
        }
    }

    /// Reads a key that SEAL or [`Self::to_bytes`] wrote.
    pub fn from_bytes(parameters: &'static Parameters, bytes: &[u8]) -> Result<Self> {
        Ok(Self {
            parameters,
            secret: parameters.read_secret_key(bytes)?,
        })
    }

    /// The key, for SEAL.
    pub fn to_bytes(&self) -> Zeroizing<Vec<u8>> {
        Zeroizing::new(self.parameters.write_secret_key(&self.secret))
    }

    /// A public key, with a seed in place of its uniform half.
    pub fn public_key(&self, seed: &[u8; 32]) -> Vec<u8> {
        let zero = self.encrypt_zero(&mut Sampler::new(self.parameters, seed, "public"));
        self.parameters.write(&zero, true)
    }

    /// A seeded relinearisation key: part j hides P·s² in its j-th residue, for the last prime P.
    pub fn relinearisation_key(&self, seed: &[u8; 32]) -> Vec<u8> {
        let parameters = self.parameters;
        let mut sampler = Sampler::new(parameters, seed, "relinearisation");
        let (last, others) = parameters
            .transforms()
            .split_last()
            .expect("there is a prime");
        let parts = others.iter().enumerate().map(|(index, ntt)| {
            let (mut part, modulus) = (self.encrypt_zero(&mut sampler), ntt.modulus);
            let special = modulus.factor(modulus.reduce(last.modulus.value));
            for at in index * parameters.degree..(index + 1) * parameters.degree {
                let square = modulus.mul(self.secret[at], self.secret[at]);
                part.first[at] = modulus.add(part.first[at], modulus.scale(square, special));
            }
            part
        });
        parameters.write_relinearisation_key(&Vec::from_iter(parts))
    }

    /// The first `count` slots of an [`Object::Result`], rounded. `count` is at most half the degree.
    ///
    /// Under another key they are noise. Nothing more exact is given, as it would reveal this key.
    pub fn decrypt(&self, bytes: &[u8], count: usize) -> Result<Vec<i64>> {
        let parameters = self.parameters;
        let ciphertext = Ciphertext::read(parameters, Object::Result, bytes)?;
        let [first, second] = &ciphertext.polynomials;
        let second = parameters.forward(second.clone());
        let masked = parameters
            .backward(parameters.build(1, |modulus, at| modulus.mul(second[at], self.secret[at])));
        let phase = parameters.build(1, |modulus, at| modulus.add(first[at], masked[at]));
        Ok(slots::decode(&ciphertext, phase, count))
    }

    fn encrypt_zero(&self, sampler: &mut Sampler) -> Stored {
        let (parameters, seed) = (self.parameters, sampler.public_seed());
        let error = parameters.forward(parameters.lift(&sampler.error(), parameters.error_scale()));
        let uniform = expand(parameters, &seed);
        let first = parameters.build(parameters.primes.len(), |modulus, at| {
            modulus.sub(error[at], modulus.mul(uniform[at], self.secret[at]))
        });
        Stored {
            first,
            second: Second::Seeded(seed),
            scale: 1.0,
            correction: 1,
        }
    }
}

impl PublicKey {
    /// Reads a key, seeded or not.
    pub fn from_bytes(parameters: &'static Parameters, bytes: &[u8]) -> Result<Self> {
        let polynomials = parameters
            .read(Object::PublicKey, bytes)?
            .polynomials(parameters);
        Ok(Self {
            parameters,
            polynomials,
        })
    }

    /// A fresh encryption of zero. The seed must serve this call alone.
    pub fn encrypt_zero(&self, seed: &[u8; 32]) -> Ciphertext {
        let (parameters, primes) = (self.parameters, self.parameters.primes.len());
        let mut sampler = Sampler::new(parameters, seed, "encryption");
        let u = parameters.forward(parameters.lift(&sampler.ternary(), 1));
        let polynomials = self.polynomials.each_ref().map(|key| {
            let error = parameters.lift(&sampler.error(), parameters.error_scale());
            let product = parameters
                .backward(parameters.build(primes, |modulus, at| modulus.mul(key[at], u[at])));
            parameters.build(primes, |modulus, at| modulus.add(product[at], error[at]))
        });
        let mut zero = Ciphertext {
            parameters,
            polynomials,
            scale: 1.0,
            correction: 1,
        };
        zero.switch_down_to(parameters.fresh_primes());
        // Zero is zero at any scale.
        Ciphertext {
            scale: parameters.scale,
            correction: 1,
            ..zero
        }
    }
}
