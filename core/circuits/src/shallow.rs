//! Operations for GMW, where each layer of AND gates costs a round trip.

use crate::{Builder, Wire};

impl Builder {
    /// `left + right + carry`, one bit wider, at a gate and a layer per bit.
    pub fn add_with_carry(&mut self, left: &[Wire], right: &[Wire], carry: Wire) -> Vec<Wire> {
        let widen = |word: &[Wire]| [&[carry], word, &[Wire::FALSE]].concat();
        self.add(&widen(left), &widen(right)).split_off(1)
    }

    /// The same in half the layers, for twice the gates: the upper half is added both ways, and the
    /// lower half's carry selects.
    pub fn add_shallow(&mut self, left: &[Wire], right: &[Wire], carry: Wire) -> Vec<Wire> {
        let half = left.len() / 2;
        let mut sum = self.add_with_carry(&left[..half], &right[..half], carry);
        let [with, without] = [Wire::TRUE, Wire::FALSE]
            .map(|carry| self.add_with_carry(&left[half..], &right[half..], carry));
        let carry = sum.pop().expect("a sum has a carry");
        sum.extend(self.select(carry, &with, &without));
        sum
    }

    /// Whether `left < right`, in logarithmic depth and under two gates a bit.
    pub fn less_than_shallow(&mut self, left: &[Wire], right: &[Wire]) -> Wire {
        // The highest bit that differs decides. Below them all is one that always does, and says no.
        let differences = self
            .xor_words(left, right)
            .into_iter()
            .zip(right.iter().copied());
        self.decide(&Vec::from_iter(
            [(Wire::TRUE, Wire::FALSE)].into_iter().chain(differences),
        ))
        .1
    }

    /// Whether any of these is set, and the verdict of the last that is.
    fn decide(&mut self, bits: &[(Wire, Wire)]) -> (Wire, Wire) {
        if let [only] = bits {
            return *only;
        }
        let (low, high) = bits.split_at(bits.len() / 2);
        let (low, high) = (self.decide(low), self.decide(high));
        (
            self.or(low.0, high.0),
            self.select(high.0, &[high.1], &[low.1])[0],
        )
    }
}
