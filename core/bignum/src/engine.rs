//! The boundary at which the back end stops being a type parameter.

use crypto_bigint::BoxedUint;

use crate::lanes::Lanes;
use crate::ring::{Accumulator, Ring};

/// Whether arithmetic is modulo a number m, or modulo m² on two digits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Plain,
    Square,
}

impl Form {
    pub(crate) fn digits(self) -> usize {
        match self {
            Self::Plain => 1,
            Self::Square => 2,
        }
    }
}

/// What to do to each number of a group. Operands are limbs in Montgomery form.
#[derive(Clone, Copy)]
pub(crate) enum Operation<'a> {
    /// Multiply by `factor(lane, step)` for each step. It is also asked about unused lanes.
    Mul {
        steps: usize,
        factor: &'a dyn Fn(usize, usize) -> &'a [u64],
    },
    Square {
        times: u32,
    },
    Pow {
        exponent: &'a BoxedUint,
        one: &'a [u64],
    },
    /// Raise to 2^`bits`, and multiply by the power that `term(lane, index)` names, for each index.
    PowProduct {
        bits: u32,
        terms: usize,
        term: &'a dyn Fn(usize, usize) -> (&'a [u64], u128),
        one: &'a [u64],
    },
    PowPublic {
        exponent: &'a BoxedUint,
        one: &'a [u64],
    },
}

pub(crate) trait Engine: Send + Sync {
    fn lanes(&self) -> usize;
    fn limb_bits(&self) -> u32;
    fn digit_limbs(&self) -> usize;
    /// Updates between one and `lanes()` numbers in place.
    fn apply(&self, numbers: &mut [&mut [u64]], operation: Operation);
}

impl<L: Lanes, const T: usize> Engine for Ring<L, T> {
    fn lanes(&self) -> usize {
        L::COUNT
    }

    fn limb_bits(&self) -> u32 {
        L::BITS
    }

    fn digit_limbs(&self) -> usize {
        Ring::digit_limbs(self)
    }

    fn apply(&self, numbers: &mut [&mut [u64]], operation: Operation) {
        let mut accumulator = Accumulator::new(self);
        self.load(&mut accumulator.value, |lane| numbers[lane % numbers.len()]);
        match operation {
            Operation::Mul { steps, factor } => {
                let mut factors = self.zeros();
                for step in 0..steps {
                    self.load(&mut factors, |lane| factor(lane, step));
                    accumulator.mul(&factors);
                }
            }
            Operation::Square { times } => accumulator.square(times),
            Operation::Pow { exponent, one } => accumulator.pow(exponent, one),
            Operation::PowProduct {
                bits,
                terms,
                term,
                one,
            } => accumulator.pow_product(bits, terms, term, one),
            Operation::PowPublic { exponent, one } => accumulator.pow_public(exponent, one),
        }
        self.store(&accumulator.value, numbers);
    }
}
