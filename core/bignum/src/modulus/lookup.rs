//! Small tables, read in full so that the element wanted stays secret.

use crypto_bigint::{BoxedUint, CtEq, CtSelect};
use zeroize::Zeroizing;

use super::{Modulus, Residues};
use crate::engine::Form;
use crate::limbs;

impl Modulus {
    /// Multiplies number i by `table[choices[i]]`.
    ///
    /// # Panics
    /// Unless there is one choice per number.
    pub fn mul_chosen(&self, batch: &mut Residues, table: &Residues, choices: &[u8]) {
        let mut factors = Residues {
            limbs: Zeroizing::new(vec![0; choices.len() * self.stride()]),
            stride: self.stride(),
        };
        for (factor, choice) in self.numbers(&mut factors).into_iter().zip(choices) {
            for (position, element) in (0..=u8::MAX).zip(table.limbs.chunks(table.stride)) {
                let mask = 0u64.ct_select(&u64::MAX, position.ct_eq(choice));
                for (out, limb) in factor.iter_mut().zip(element) {
                    *out |= limb & mask;
                }
            }
        }
        self.mul(batch, &factors);
    }

    /// Where each number is among up to 256 distinct, reduced `candidates`, or 0 if it is not.
    ///
    /// # Panics
    /// For a modulus from [`Self::square_of`], whose digits are not unique.
    pub fn positions(&self, batch: &Residues, candidates: &[BoxedUint]) -> Zeroizing<Vec<u8>> {
        assert!(self.form == Form::Plain, "the modulus is a square");
        // Leaving Montgomery form reduces fully, except that zero may become the modulus.
        let mut plain = batch.clone();
        self.mul_each(&mut plain, |_| &self.radix_powers[0]);
        let mut positions = Zeroizing::new(vec![0; batch.len()]);
        let mut wanted = Zeroizing::new(vec![0; self.stride()]);
        for (position, candidate) in (0..=u8::MAX).zip(candidates) {
            limbs::split(candidate, self.engine.limb_bits(), &mut wanted);
            for (found, number) in positions.iter_mut().zip(plain.limbs.chunks(plain.stride)) {
                let difference = number
                    .iter()
                    .zip(&*wanted)
                    .fold(0, |all, (a, b)| all | a ^ b);
                *found = found.ct_select(&position, difference.ct_eq(&0u64));
            }
        }
        positions
    }
}
