//! The named parameter sets. Each is within SEAL's table for 128-bit security.

use std::sync::OnceLock;

use blake2::{Blake2b256, Digest};

use crate::Polynomial;
use veilway_ntt::Modulus;
use veilway_ntt::Ntt;

/// The scale of the percentage in a CKKS product, which needs far more precision than an amount.
pub const PERCENT_SCALE: f64 = (1u64 << 45) as f64 / 100.0;

/// A scheme, by SEAL's number for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheme {
    /// Exact, with the message in the high bits.
    Bfv = 1,
    /// Approximate, and exact here after rounding.
    Ckks = 2,
    /// Exact, with the message in the low bits.
    Bgv = 3,
}

/// What a set's modulus has room for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Eight summands of up to 10^9.
    Sum,
    /// Four summands of up to 10^7, times a whole percentage.
    Product,
    /// Eight rates of up to 10^5, each times a weight of up to 10^5, under flooded noise.
    Flooded,
}

/// A ring, its primes and its plaintext space.
pub struct Parameters {
    /// Such as `ckks-sum`.
    pub name: &'static str,
    /// The scheme.
    pub scheme: Scheme,
    /// What it has room for.
    pub purpose: Purpose,
    /// n.
    pub degree: usize,
    /// If there are several, the last serves only keys.
    pub primes: &'static [u64],
    /// t, which is above any result, so that none wraps around. It is 0 for CKKS.
    pub plain_modulus: u64,
    /// The scale of a fresh ciphertext, which is 1 unless for CKKS.
    pub scale: f64,
    transforms: OnceLock<Vec<Ntt>>,
    plain_transform: OnceLock<Ntt>,
}

static SETS: [Parameters; 9] = {
    use {Purpose::*, Scheme::*};
    [
        Parameters::new("ckks-sum", Ckks, Sum),
        Parameters::new("bfv-sum", Bfv, Sum),
        Parameters::new("bgv-sum", Bgv, Sum),
        Parameters::new("ckks-product", Ckks, Product),
        Parameters::new("bfv-product", Bfv, Product),
        Parameters::new("bgv-product", Bgv, Product),
        Parameters::new("ckks-flooded", Ckks, Flooded),
        Parameters::new("bfv-flooded", Bfv, Flooded),
        Parameters::new("bgv-flooded", Bgv, Flooded),
    ]
};

impl Parameters {
    /// The set with this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        SETS.iter().find(|set| set.name == name)
    }

    /// The set for a scheme and a purpose.
    pub fn of(scheme: Scheme, purpose: Purpose) -> &'static Self {
        let fits = |set: &&Self| (set.scheme, set.purpose) == (scheme, purpose);
        SETS.iter().find(fits).expect("every pair has a set")
    }

    const fn new(name: &'static str, scheme: Scheme, purpose: Purpose) -> Self {
        let is_ckks = matches!(scheme, Scheme::Ckks);
        let (degree, primes, plain_modulus, scale_bits): (_, &[u64], _, _) = match purpose {
            Purpose::Sum => (2048, &[18_014_398_509_404_161], 8_000_008_193, 22),
            Purpose::Product if is_ckks => (
                4096,
                &[35_184_371_703_809, 35_184_371_884_033, 417_793],
                0,
                23,
            ),
            Purpose::Product => (
                4096,
                &[140_737_488_273_409, 70_368_743_669_761, 40_961],
                4_000_030_721,
                0,
            ),
            Purpose::Flooded => (
                8192,
                &[
                    1_152_921_504_606_748_673,
                    1_152_921_504_606_830_593,
                    1_032_193,
                ],
                80_000_040_961,
                81,
            ),
        };
        Self {
            name,
            scheme,
            purpose,
            degree,
            primes,
            plain_modulus: if is_ckks { 0 } else { plain_modulus },
            scale: if is_ckks {
                (1u128 << scale_bits) as f64
            } else {
                1.0
            },
            transforms: OnceLock::new(),
            plain_transform: OnceLock::new(),
        }
    }

    /// The primes that a fresh ciphertext has.
    pub(crate) fn fresh_primes(&self) -> usize {
        (self.primes.len() - 1).max(1)
    }

    /// The scale and the correction factor of a result. Each set has one way to its result, so a
    /// peer has no say in them: with its own, it could multiply the plaintext or read the noise.
    pub(crate) fn result_factors(&self) -> (f64, u64) {
        let (scale, dropped) = match self.purpose {
            Purpose::Sum => return (self.scale, 1),
            Purpose::Product => (self.scale * PERCENT_SCALE, self.primes[1]),
            Purpose::Flooded => (self.scale, self.primes[1]),
        };
        match self.scheme {
            Scheme::Bfv => (1.0, 1),
            Scheme::Ckks => (scale / dropped as f64, 1),
            Scheme::Bgv => (1.0, Modulus::new(self.plain_modulus).invert(dropped)),
        }
    }

    /// SEAL's `parms_id` for the first `primes` primes.
    pub(crate) fn id(&self, primes: usize) -> [u8; 32] {
        let head = [self.scheme as u64, self.degree as u64];
        let words = [&head, &self.primes[..primes], &[self.plain_modulus]].concat();
        Blake2b256::digest(Vec::from_iter(words.into_iter().flat_map(u64::to_le_bytes))).into()
    }

    /// What errors are multiplied by.
    pub(crate) fn error_scale(&self) -> u64 {
        if self.scheme == Scheme::Bgv {
            self.plain_modulus
        } else {
            1
        }
    }

    pub(crate) fn transforms(&self) -> &[Ntt] {
        let all = || {
            Vec::from_iter(
                self.primes
                    .iter()
                    .map(|&prime| Ntt::new(prime, self.degree)),
            )
        };
        self.transforms.get_or_init(all)
    }

    pub(crate) fn plain_transform(&self) -> &Ntt {
        (self.plain_transform).get_or_init(|| Ntt::new(self.plain_modulus, self.degree))
    }

    /// A polynomial over the first `primes` primes, from `residue(modulus, position)`.
    pub(crate) fn build(
        &self,
        primes: usize,
        residue: impl Fn(Modulus, usize) -> u64,
    ) -> Polynomial {
        let mut polynomial = Polynomial::new(Vec::with_capacity(primes * self.degree));
        for (index, ntt) in self.transforms()[..primes].iter().enumerate() {
            let positions = index * self.degree..(index + 1) * self.degree;
            polynomial.extend(positions.map(|position| residue(ntt.modulus, position)));
        }
        polynomial
    }

    /// Small signed coefficients times `scale`, over every prime.
    pub(crate) fn lift(&self, coefficients: &[i64], scale: u64) -> Polynomial {
        let mask = self.degree - 1;
        self.build(self.primes.len(), |modulus, at| {
            modulus.reduce_signed(coefficients[at & mask] * scale as i64)
        })
    }

    pub(crate) fn forward(&self, mut polynomial: Polynomial) -> Polynomial {
        let residues = polynomial.chunks_mut(self.degree).zip(self.transforms());
        residues.for_each(|(residue, ntt)| ntt.forward(residue));
        polynomial
    }

    pub(crate) fn backward(&self, mut polynomial: Polynomial) -> Polynomial {
        let residues = polynomial.chunks_mut(self.degree).zip(self.transforms());
        residues.for_each(|(residue, ntt)| ntt.backward(residue));
        polynomial
    }
}
