//! The negacyclic number-theoretic transform, in signed Montgomery arithmetic.
//!
//! A polynomial is read as a square of 32 rows. Five levels of butterflies combine whole rows, the
//! square is transposed, and five more do the same. So no lane ever needs another's number.
//!
//! Nothing is reduced but products, which come out at about half the modulus or less. Ten
//! doublings of those still fit 32 bits.

use std::array::from_fn;
use std::sync::LazyLock;

use veilway_ntt::{Modulus, reverse};

use crate::lanes::Lanes;
use crate::{DEGREE, MODULUS};

const SIDE: usize = 32;
const LEVELS: u32 = SIDE.ilog2();

/// The inverse of the modulus, modulo 2^32.
const MODULUS_INVERSE: i32 = MODULUS.wrapping_pow((1 << 31) - 1);

type Row = [i32; SIDE];

/// For each half of the transform: at 2^level + block, that block's root in each column.
type Roots = [[Row; SIDE]; 2];

/// Every number here is multiplied by 2^32, which [`multiply`] divides out.
struct Tables {
    forward: Roots,
    backward: Roots,
    /// 2^32 / 1024, for what [`multiply_pointwise`] and the backward butterflies leave.
    correction: i32,
}

static TABLES: LazyLock<Tables> = LazyLock::new(|| {
    let (modulus, degree) = (Modulus::new(MODULUS as u64), DEGREE as u64);
    let lift = |number| modulus.centre(modulus.reduce(number << 32)) as i32;
    let roots = |root| {
        let at = |node| lift(modulus.pow(root, reverse(node, DEGREE) as u64));
        let under = |node: usize, column| match node.checked_ilog2() {
            Some(level) => ((SIDE - 1 + column) << level) + node,
            None => 0,
        };
        [
            from_fn(|node| [at(node); SIDE]),
            from_fn(|node| from_fn(|column| at(under(node, column)))),
        ]
    };
    let root = (2..)
        .map(|base| modulus.pow(base, (modulus.value - 1) / (2 * degree)))
        .find(|&root| modulus.pow(root, degree) == modulus.value - 1)
        .expect("half of all bases give one");
    Tables {
        forward: roots(root),
        backward: roots(modulus.invert(root)),
        correction: lift(modulus.mul(modulus.invert(degree), modulus.reduce(1 << 32))),
    }
});

/// a·b / 2^32 modulo q. It is within q/2 + |a·b|/2^32 of zero.
#[inline(always)]
fn multiply<L: Lanes>(lanes: L, a: L::Words, b: L::Words) -> L::Words {
    let multiple = lanes.mul_low(a, lanes.mul_low(b, lanes.splat(MODULUS_INVERSE)));
    lanes.sub(
        lanes.mul_high(a, b),
        lanes.mul_high(multiple, lanes.splat(MODULUS)),
    )
}

/// From small coefficients to the values at the roots, in an order of our own.
#[inline(always)]
pub(crate) fn forward<L: Lanes>(lanes: L, values: &mut [i32; DEGREE]) {
    for (half, roots) in TABLES.forward.iter().enumerate() {
        if half == 1 {
            transpose(values);
        }
        for level in 0..LEVELS {
            butterflies::<L, true>(lanes, values, roots, level);
        }
    }
}

/// Multiplies `values` by `other`, and by 2^−32.
#[inline(always)]
pub(crate) fn multiply_pointwise<L: Lanes>(
    lanes: L,
    values: &mut [i32; DEGREE],
    other: &[i32; DEGREE],
) {
    let pairs = (values.chunks_exact_mut(L::COUNT)).zip(other.chunks_exact(L::COUNT));
    for (values, other) in pairs {
        let product = multiply(lanes, lanes.load(values), lanes.load(other));
        lanes.store(product, values);
    }
}

/// From a result of [`multiply_pointwise`] to the true product's coefficients, each under q.
#[inline(always)]
pub(crate) fn backward<L: Lanes>(lanes: L, values: &mut [i32; DEGREE]) {
    for (half, roots) in TABLES.backward.iter().enumerate().rev() {
        for level in (0..LEVELS).rev() {
            butterflies::<L, false>(lanes, values, roots, level);
        }
        if half == 1 {
            transpose(values);
        }
    }
    let correction = lanes.splat(TABLES.correction);
    for values in values.chunks_exact_mut(L::COUNT) {
        lanes.store(multiply(lanes, lanes.load(values), correction), values);
    }
}

#[inline(always)]
fn butterflies<L: Lanes, const FORWARD: bool>(
    lanes: L,
    values: &mut [i32; DEGREE],
    roots: &[Row; SIDE],
    level: u32,
) {
    let (rows, _) = values.as_chunks_mut::<SIDE>();
    for (block, roots) in (rows.chunks_exact_mut(SIDE >> level)).zip(&roots[1 << level..]) {
        let (upper, lower) = block.split_at_mut(block.len() / 2);
        for (upper, lower) in upper.iter_mut().zip(lower) {
            for step in 0..SIDE / L::COUNT {
                let at = step * L::COUNT;
                let (x, y) = (lanes.load(&upper[at..]), lanes.load(&lower[at..]));
                let root = lanes.load(&roots[at..]);
                let (x, y) = if FORWARD {
                    let turned = multiply(lanes, y, root);
                    (lanes.add(x, turned), lanes.sub(x, turned))
                } else {
                    (lanes.add(x, y), multiply(lanes, lanes.sub(x, y), root))
                };
                lanes.store(x, &mut upper[at..]);
                lanes.store(y, &mut lower[at..]);
            }
        }
    }
}

#[inline(always)]
fn transpose(values: &mut [i32; DEGREE]) {
    for row in 0..SIDE {
        for column in 0..row {
            values.swap(row * SIDE + column, column * SIDE + row);
        }
    }
}
