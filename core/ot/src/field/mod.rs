//! The integers mod p = 2^61 − 1, and products in them that are shared through OTs.

mod products;

use std::iter::Sum;
use std::ops::{Add, Mul, Neg, Sub};

use zeroize::DefaultIsZeroes;

pub use products::Factor;

const MODULUS: u64 = (1 << Element::BITS) - 1;

/// A number mod p. Its arithmetic takes constant time, and `==` does not.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Element(u64);

impl Element {
    /// The bits of the largest.
    pub const BITS: usize = 61;
    /// The length of one in a message.
    pub const BYTES: usize = 8;

    /// `number` mod p. A uniform number gives an element that is within 2^−67 of uniform.
    pub fn reduce(number: u128) -> Self {
        let fold = |number: u128| (number & u128::from(MODULUS)) + (number >> Self::BITS);
        Self::from_under_twice_modulus(fold(fold(number)) as u64)
    }

    /// Any bytes are an element, so that reading them cannot fail.
    pub fn from_bytes(bytes: [u8; Self::BYTES]) -> Self {
        Self::reduce(u64::from_le_bytes(bytes).into())
    }

    /// Its bytes, the lowest first.
    pub fn to_bytes(self) -> [u8; Self::BYTES] {
        self.0.to_le_bytes()
    }

    /// Its bits, the lowest first.
    pub fn bits(self) -> impl Iterator<Item = bool> {
        (0..Self::BITS).map(move |bit| self.0 >> bit & 1 == 1)
    }

    /// Whether it is under `other`, when both are taken from 0 to p − 1.
    pub fn is_under(self, other: Self) -> bool {
        self.0.wrapping_sub(other.0) >> 63 == 1
    }

    fn from_under_twice_modulus(number: u64) -> Self {
        // The carry into bit 61 is set from p up, where adding it and dropping it takes p away.
        Self((number + ((number + 1) >> Self::BITS)) & MODULUS)
    }
}

impl DefaultIsZeroes for Element {}

impl From<i32> for Element {
    fn from(number: i32) -> Self {
        Self::from_under_twice_modulus(MODULUS.wrapping_add_signed(number.into()))
    }
}

impl Add for Element {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::from_under_twice_modulus(self.0 + other.0)
    }
}

impl Sub for Element {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::from_under_twice_modulus(self.0 + MODULUS - other.0)
    }
}

impl Neg for Element {
    type Output = Self;

    fn neg(self) -> Self {
        Self::default() - self
    }
}

impl Mul for Element {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self::reduce(u128::from(self.0) * u128::from(other.0))
    }
}

impl Sum for Element {
    fn sum<I: Iterator<Item = Self>>(elements: I) -> Self {
        elements.fold(Self::default(), Add::add)
    }
}

#[cfg(test)]
mod tests {
    use veilway_blocks::{Block, Prg};

    use super::*;

    const P: u128 = MODULUS as u128;

    #[test]
    fn its_arithmetic_equals_that_of_remainders() {
        let random = Prg::new(Block::ZERO).blocks(40).into_iter().map(u128::from);
        let edges = [0, 1, 2, P - 2, P - 1, P, P + 1, 2 * P, P * P, u128::MAX];
        let numbers = Vec::from_iter(random.chain(edges));
        let value = |element: Element| u128::from(element.0);
        for &left in &numbers {
            for &right in &numbers {
                let (x, y) = (Element::reduce(left), Element::reduce(right));
                let (left, right) = (left % P, right % P);
                assert_eq!(value(x), left);
                assert_eq!(value(-x), (P - left) % P);
                assert_eq!(value(x + y), (left + right) % P);
                assert_eq!(value(x - y), (left + P - right) % P);
                assert_eq!(value(x * y), left * right % P);
                assert_eq!(x.is_under(y), left < right);
            }
        }
        for number in [i32::MIN, -1, 0, 1, i32::MAX] {
            let expected = i128::from(number).rem_euclid(P as i128) as u128;
            assert_eq!(value(number.into()), expected);
        }
    }
}
