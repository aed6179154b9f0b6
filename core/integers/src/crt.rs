//! The Chinese remainder theorem.

use crypto_bigint::{BoxedUint, ConcatenatingMul, NonZero, Resize};
use rayon::prelude::*;
use zeroize::Zeroizing;

use crate::{Secret, Secrets};

/// Recombination modulo a·b, for coprime a and b of one precision.
pub struct Crt {
    a: Zeroizing<NonZero<BoxedUint>>,
    b: Secret,
    /// 1/b modulo a.
    inverse: Secret,
}

impl Crt {
    /// None unless the two are coprime.
    pub fn new(a: &BoxedUint, b: &BoxedUint) -> Option<Self> {
        let a = nonzero(a.clone())?;
        Some(Self {
            inverse: invert(b, &a)?,
            a,
            b: Secret::new(b.clone()),
        })
    }

    /// The numbers that have these residues modulo a, and modulo b.
    pub fn combine_all(&self, at_a: &[BoxedUint], at_b: &[BoxedUint]) -> Secrets {
        let pairs = at_a.par_iter().zip(at_b);
        Secrets::new(pairs.map(|(x, y)| self.combine(x, y)).collect())
    }

    /// Garner's formula: y + b·((x − y) / b mod a), for x under a and y under b.
    fn combine(&self, x: &BoxedUint, y: &BoxedUint) -> BoxedUint {
        let difference = Secret::new(x.sub_mod(&Secret::new(y.rem(&*self.a)), &self.a));
        let digit = Secret::new(difference.mul_mod(&self.inverse, &self.a));
        let upper = Secret::new(digit.concatenating_mul(&*self.b));
        upper.wrapping_add(&*Secret::new(y.resize_unchecked(upper.bits_precision())))
    }
}

/// A secret that can be divided by, or None for zero.
pub fn nonzero(value: BoxedUint) -> Option<Zeroizing<NonZero<BoxedUint>>> {
    value.into_nz().into_option().map(Zeroizing::new)
}

/// 1/`value`, if it has an inverse.
pub fn invert(value: &BoxedUint, modulus: &NonZero<BoxedUint>) -> Option<Secret> {
    Secret::new(value.rem(modulus))
        .invert_mod(modulus)
        .into_option()
        .map(Secret::new)
}
