//! Operations on unsigned words. All but multiplication take one AND gate per bit.

use crate::{Builder, Wire};

/// Words are low bit first. Each method panics if its words differ in width.
impl Builder {
    /// The bitwise XOR of two words.
    pub fn xor_words(&mut self, left: &[Wire], right: &[Wire]) -> Vec<Wire> {
        pairs(left, right).map(|(l, r)| self.xor(l, r)).collect()
    }

    /// `word` if `keep` is set, and zero if not.
    pub fn mask(&mut self, keep: Wire, word: &[Wire]) -> Vec<Wire> {
        word.iter().map(|&bit| self.and(keep, bit)).collect()
    }

    /// The sum, wrapping around at the words' width.
    pub fn add(&mut self, left: &[Wire], right: &[Wire]) -> Vec<Wire> {
        let mut carry = Wire::FALSE;
        pairs(left, right)
            .map(|(left, right)| {
                let left_differs = self.xor(left, carry);
                let right_differs = self.xor(right, carry);
                let outvoted = self.and(left_differs, right_differs);
                carry = self.xor(carry, outvoted);
                self.xor(left_differs, right)
            })
            .collect()
    }

    /// The difference, wrapping around.
    pub fn subtract(&mut self, left: &[Wire], right: &[Wire]) -> Vec<Wire> {
        let inverted = Vec::from_iter(left.iter().map(|&bit| !bit));
        self.add(&inverted, right)
            .into_iter()
            .map(|bit| !bit)
            .collect()
    }

    /// The product, wrapping around at the width of `word`. `factor` may be narrower.
    pub fn multiply(&mut self, word: &[Wire], factor: &[Wire]) -> Vec<Wire> {
        let mut product = vec![Wire::FALSE; word.len()];
        for (shift, &bit) in factor.iter().take(word.len()).enumerate() {
            let row = self.mask(bit, &word[..word.len() - shift]);
            let sum = self.add(&product[shift..], &row);
            product[shift..].copy_from_slice(&sum);
        }
        product
    }

    /// Whether every bit is set, as a balanced tree.
    pub fn all(&mut self, bits: &[Wire]) -> Wire {
        match bits {
            [] => Wire::TRUE,
            [bit] => *bit,
            _ => {
                let (low, high) = bits.split_at(bits.len() / 2);
                let (low, high) = (self.all(low), self.all(high));
                self.and(low, high)
            }
        }
    }

    /// Whether the words are the same.
    pub fn equals(&mut self, left: &[Wire], right: &[Wire]) -> Wire {
        let same = Vec::from_iter(pairs(left, right).map(|(l, r)| !self.xor(l, r)));
        self.all(&same)
    }

    /// Whether `left < right`.
    pub fn less_than(&mut self, left: &[Wire], right: &[Wire]) -> Wire {
        let difference = self.xor_words(left, right);
        self.is_larger(right, &difference)
    }

    /// Whether `word > word ^ difference`, which the highest differing bit decides.
    pub(crate) fn is_larger(&mut self, word: &[Wire], difference: &[Wire]) -> Wire {
        pairs(word, difference).fold(Wire::FALSE, |larger, (bit, differs)| {
            self.select_bit(differs, bit, larger)
        })
    }

    /// `if_set` if `condition` is set, and `if_clear` if not.
    pub fn select(&mut self, condition: Wire, if_set: &[Wire], if_clear: &[Wire]) -> Vec<Wire> {
        pairs(if_set, if_clear)
            .map(|(set, clear)| self.select_bit(condition, set, clear))
            .collect()
    }

    /// Exchanges the words if `condition` is set.
    pub fn swap(&mut self, condition: Wire, left: &mut [Wire], right: &mut [Wire]) {
        let difference = self.xor_words(left, right);
        self.flip_both(condition, &difference, left, right);
    }

    /// Puts the smaller word in `left`, and returns whether they moved. Equal words stay.
    pub fn compare_and_swap(&mut self, left: &mut [Wire], right: &mut [Wire]) -> Wire {
        let difference = self.xor_words(left, right);
        let swapped = self.is_larger(left, &difference);
        self.flip_both(swapped, &difference, left, right);
        swapped
    }

    fn flip_both(&mut self, condition: Wire, bits: &[Wire], left: &mut [Wire], right: &mut [Wire]) {
        for ((&bit, left), right) in bits.iter().zip(left).zip(right) {
            let flip = self.and(condition, bit);
            *left = self.xor(*left, flip);
            *right = self.xor(*right, flip);
        }
    }

    fn select_bit(&mut self, condition: Wire, if_set: Wire, if_clear: Wire) -> Wire {
        let differs = self.xor(if_set, if_clear);
        let flip = self.and(condition, differs);
        self.xor(if_clear, flip)
    }
}

fn pairs<'a>(left: &'a [Wire], right: &'a [Wire]) -> impl Iterator<Item = (Wire, Wire)> + 'a {
    assert_eq!(left.len(), right.len(), "words of the same width");
    left.iter().copied().zip(right.iter().copied())
}
