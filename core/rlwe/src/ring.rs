//! Polynomials, and two ways to multiply them: whole, or for a few coefficients.

use std::array::from_fn;

use zeroize::Zeroizing;

use crate::backend::with_lanes;
use crate::lanes::Lanes;
use crate::{Backend, DEGREE, MAX_ROWS, transform};

/// Coefficients, which need not be reduced.
pub(crate) type Polynomial = Zeroizing<[i32; DEGREE]>;

/// A polynomial's values at the roots, where a product is pointwise.
pub(crate) struct Spectrum(pub Zeroizing<[i32; DEGREE]>);

impl Spectrum {
    /// The coefficients must be under q in size.
    pub fn of(backend: Backend, small: &Polynomial) -> Self {
        let mut values = small.clone();
        with_lanes!(backend, |lanes| transform::forward(lanes, &mut values));
        Self(values)
    }

    /// The product, with coefficients under q in size.
    pub fn times(&self, backend: Backend, other: &Self) -> Polynomial {
        let mut values = self.0.clone();
        with_lanes!(backend, |lanes| {
            transform::multiply_pointwise(lanes, &mut values, &other.0);
            transform::backward(lanes, &mut values);
        });
        values
    }
}

/// A polynomial whose coefficients are under 2^8 in size, with that of X^−m at m.
pub(crate) struct Reflected(Zeroizing<[i16; DEGREE]>);

impl Reflected {
    pub fn of(small: &Polynomial) -> Self {
        Self(Zeroizing::new(from_fn(|m| match m {
            0 => small[0] as i16,
            _ => -small[DEGREE - m] as i16,
        })))
    }
}

const LOW_BITS: u32 = 10;

/// A public polynomial with coefficients from 0 to q, as their low and high bits. It runs on past
/// its degree, so that each of a product's first coefficients is an inner product.
pub(crate) struct Unrolled([[i16; DEGREE + MAX_ROWS]; 2]);

impl Unrolled {
    pub fn of(coefficients: &[i32; DEGREE]) -> Self {
        let mut halves = [[0; DEGREE + MAX_ROWS]; 2];
        let [low, high] = &mut halves;
        for ((low, high), coefficient) in low.iter_mut().zip(high).zip(coefficients) {
            *low = (coefficient & ((1 << LOW_BITS) - 1)) as i16;
            *high = (coefficient >> LOW_BITS) as i16;
        }
        for half in &mut halves {
            for at in 0..MAX_ROWS {
                half[DEGREE + at] = -half[at];
            }
        }
        Self(halves)
    }

    /// Adds the product's first coefficients to `sums`, with no reduction.
    pub fn add_product(&self, backend: Backend, small: &Reflected, sums: &mut [i64]) {
        with_lanes!(backend, |lanes| {
            for (at, sum) in sums.iter_mut().enumerate() {
                for (half, shift) in self.0.iter().zip([0, LOW_BITS]) {
                    let window = half[at..].first_chunk().expect("at most MAX_ROWS sums");
                    *sum += i64::from(lanes.dot(&small.0, window)) << shift;
                }
            }
        })
    }
}
