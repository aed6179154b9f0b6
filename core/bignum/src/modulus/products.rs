//! Products of many numbers, and of their short powers.

use super::{Modulus, Residues};
use crate::engine::Operation;
use crate::lanes::MAX_LANES;

impl Modulus {
    /// Raises each number to 2^`bits`, and multiplies it by `terms` powers for no more squarings.
    ///
    /// `term(number, index)` gives a batch, the position of a base in it, and a secret exponent
    /// of which the low `bits` bits count. Memory grows with `terms`, by up to 60 KB each.
    ///
    /// # Panics
    /// If `bits` is over 128, or a position is outside its batch.
    pub fn pow_product<'a>(
        &self,
        batch: &mut Residues,
        bits: u32,
        terms: usize,
        term: impl Fn(usize, usize) -> (&'a Residues, usize, u128) + Sync,
    ) {
        assert!(bits <= u128::BITS, "an exponent has at most 128 bits");
        self.each_group(batch, |first, group| {
            let count = group.len();
            let term = &|lane: usize, index: usize| {
                let (bases, position, exponent) = term(first + lane % count, index);
                (bases.get(position), exponent)
            };
            let one = self.one();
            (self.engine).apply(
                group,
                Operation::PowProduct {
                    bits,
                    terms,
                    term,
                    one,
                },
            );
        });
    }

    /// A batch of one: the product of all of `factors`.
    pub fn product(&self, factors: &Residues) -> Residues {
        let share = |lane| Vec::from_iter((lane..factors.len()).step_by(MAX_LANES));
        let (mut partial, mut whole) = (self.ones(MAX_LANES), self.ones(1));
        self.mul_selected(
            &mut partial,
            factors,
            &Vec::from_iter((0..MAX_LANES).map(share)),
        );
        self.mul_selected(&mut whole, &partial, &[Vec::from_iter(0..MAX_LANES)]);
        whole
    }
}
