//! The polynomials that a seed stands for. Each purpose and index has a stream of its own.

use std::array::from_fn;

use veilway_blocks::Prg;
use veilway_ntt::{binomial, ternary};
use zeroize::Zeroizing;

use crate::backend::with_lanes;
use crate::ring::{Polynomial, Spectrum};
use crate::{Backend, DEGREE, MODULUS, Seed};

/// Uniform from −1 to 1.
pub(crate) fn secret(seed: &Seed, index: usize) -> Polynomial {
    let words = words(seed, b"secret", index);
    Zeroizing::new(from_fn(|at| ternary(u64::from_le(words[at])) as i32))
}

pub(crate) fn add_noise(backend: Backend, seed: &Seed, index: usize, sum: &mut Polynomial) {
    let words = words(seed, b"noise", index);
    with_lanes!(backend, |_lanes| {
        for (sum, &word) in sum.iter_mut().zip(words.iter()) {
            *sum += binomial(u64::from_le(word)) as i32;
        }
    })
}

/// A polynomial is uniform if its spectrum is.
pub(crate) fn uniform(seed: &Seed, index: usize) -> Spectrum {
    let words = words(seed, b"uniform", index);
    let value = |at: usize| (u128::from(u64::from_le(words[at])) * MODULUS as u128) >> 64;
    Spectrum(Zeroizing::new(from_fn(|at| value(at) as i32)))
}

fn words(seed: &Seed, purpose: &[u8], index: usize) -> Zeroizing<[u64; DEGREE]> {
    let mut hasher = Zeroizing::new(blake3::Hasher::new_keyed(seed));
    hasher.update(&(index as u64).to_le_bytes()).update(purpose);
    let key = Zeroizing::new(hasher.finalize());
    let mut words = Zeroizing::new([0; DEGREE]);
    Prg::new(key.as_bytes().as_chunks().0[0].into()).fill(bytemuck::cast_slice_mut(&mut *words));
    words
}
