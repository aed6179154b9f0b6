//! Weighted sums of ciphertexts, and hiding how one was made.

use crate::format::{Second, Stored};
use crate::sampling::Sampler;
use crate::{Object, Parameters, Polynomial, Purpose, Result, Scheme};
use veilway_ntt::Modulus;

/// Flooding noise is uniform in ±2^78. A weighted sum's own has a deviation of at most 2^22.5, so
/// over 8,192 coefficients the two are within 2^-40 of the flooding alone.
const FLOOD_BITS: u32 = 78;

/// Two polynomials, in coefficient form.
pub struct Ciphertext {
    pub(crate) parameters: &'static Parameters,
    pub(crate) polynomials: [Polynomial; 2],
    pub(crate) scale: f64,
    pub(crate) correction: u64,
}

impl Ciphertext {
    /// Adds an [`Object::Fresh`] ciphertext, times a secret weight.
    pub fn add_weighted(&mut self, bytes: &[u8], weight: u32) -> Result<()> {
        let (parameters, other) = (
            self.parameters,
            Self::read(self.parameters, Object::Fresh, bytes)?,
        );
        for (sum, term) in self.polynomials.iter_mut().zip(&other.polynomials) {
            *sum = parameters.build(parameters.fresh_primes(), |modulus, at| {
                modulus.add(
                    sum[at],
                    modulus.mul(term[at], modulus.reduce(weight.into())),
                )
            });
        }
        Ok(())
    }

    /// Drowns the noise, and gives the bytes of an [`Object::Result`].
    ///
    /// If this began as a fresh encryption of zero, the key's owner then learns only the plaintext.
    ///
    /// # Panics
    /// Unless the parameters have room for it.
    pub fn flood(mut self, seed: &[u8; 32]) -> Vec<u8> {
        let parameters = self.parameters;
        assert_eq!(parameters.purpose, Purpose::Flooded);
        let mut sampler = Sampler::new(parameters, seed, "flooding");
        let low = sampler.draw(|word| (word >> 32) as i64);
        let high = sampler.draw(|word| word as i64 >> (63 + 32 - FLOOD_BITS));
        let [first, _] = &mut self.polynomials;
        *first = parameters.build(parameters.fresh_primes(), |modulus, at| {
            let [low, high] =
                [&low, &high].map(|part| modulus.reduce_signed(part[at % parameters.degree]));
            let noise = modulus.add(modulus.mul(high, 1 << 32), low);
            modulus.add(first[at], modulus.mul(noise, parameters.error_scale()))
        });
        self.switch_down_to(1);

        let [first, second] = self.polynomials.map(|polynomial| match parameters.scheme {
            Scheme::Bfv => polynomial,
            _ => parameters.forward(polynomial),
        });
        let Self {
            scale, correction, ..
        } = self;
        parameters.write(
            &Stored {
                first,
                second: Second::Whole(second),
                scale,
                correction,
            },
            false,
        )
    }

    pub(crate) fn read(
        parameters: &'static Parameters,
        object: Object,
        bytes: &[u8],
    ) -> Result<Self> {
        let stored = parameters.read(object, bytes)?;
        let Stored {
            scale, correction, ..
        } = stored;
        let polynomials =
            stored
                .polynomials(parameters)
                .map(|polynomial| match parameters.scheme {
                    Scheme::Bfv => polynomial,
                    _ => parameters.backward(polynomial),
                });
        Ok(Self {
            parameters,
            polynomials,
            scale,
            correction,
        })
    }

    /// Divides by each later prime P, after taking off the remainder nearest to zero. For BGV that
    /// is the nearest multiple of t, so the message is divided by P too, as CKKS's is.
    pub(crate) fn switch_down_to(&mut self, primes: usize) {
        let (parameters, t) = (self.parameters, self.parameters.error_scale());
        let degree = parameters.degree;
        for kept in (primes..self.polynomials[0].len() / degree).rev() {
            let last = parameters.transforms()[kept].modulus;
            let over_t = last.factor(last.invert(t));
            let factors = |modulus: Modulus| {
                [modulus.reduce(t), modulus.invert(last.value)].map(|value| modulus.factor(value))
            };
            let factors = Vec::from_iter(
                parameters.transforms()[..kept]
                    .iter()
                    .map(|ntt| factors(ntt.modulus)),
            );
            for polynomial in &mut self.polynomials {
                *polynomial = parameters.build(kept, |modulus, at| {
                    let [times_t, over_last] = factors[at / degree];
                    let remainder =
                        last.centre(last.scale(polynomial[kept * degree + at % degree], over_t));
                    let remainder = modulus.scale(modulus.reduce_signed(remainder), times_t);
                    modulus.scale(modulus.sub(polynomial[at], remainder), over_last)
                });
            }
            match parameters.scheme {
                Scheme::Bfv => {}
                Scheme::Ckks => self.scale /= last.value as f64,
                Scheme::Bgv => {
                    let plain = Modulus::new(t);
                    self.correction = plain.mul(self.correction, plain.invert(last.value));
                }
            }
        }
    }
}
