//! Spends OTs on products of the receiver's numbers and the sender's values, by Gilboa's method.
//!
//! Each bit of a number is the choice in one OT, whose keys are the pads p_0 and p_1. The sender
//! sends p_0 − p_1 + value, so the receiver gets p_0, plus the value if it chose 1. Both weigh
//! theirs as the bit is weighed. The receiver's sum M and the sender's K differ by the product.

use std::hint::black_box;

use veilway_blocks::Block;
use zeroize::Zeroizing;

use super::Element;
use crate::error::expect_length;
use crate::{Error, ReceiverKeys, SenderKeys};

/// The kind of a receiver's number. Its bits are choices, the lowest first.
#[derive(Clone, Copy)]
pub enum Factor {
    /// From −128 to 127, in two's complement.
    Byte,
    /// Any element.
    Element,
}

impl Factor {
    /// The OTs that it takes.
    pub const fn bits(self) -> usize {
        match self {
            Self::Byte => 8,
            Self::Element => Element::BITS,
        }
    }

    /// The sum of one term for each bit, times that bit's weight.
    fn weigh(self, terms: impl DoubleEndedIterator<Item = Element>) -> Element {
        let mut terms = terms.rev();
        let highest = terms.next().expect("a number has bits");
        let highest = match self {
            Self::Byte => -highest,
            Self::Element => highest,
        };
        terms.fold(highest, |sum, term| sum + sum + term)
    }
}

impl SenderKeys {
    /// Multiplies one number after another by its value, from the first OT on. Appends 8 bytes per
    /// OT to `out`, and returns each product's K. Panics if there are too few OTs.
    pub fn send_products(
        self,
        products: &[(Factor, Element)],
        out: &mut Vec<u8>,
    ) -> Zeroizing<Vec<Element>> {
        let mut first = 0;
        let send = |&(factor, value): &(Factor, Element)| {
            let ots = first..first + factor.bits();
            first = ots.end;
            let (zeros, ones) = (&self.zeros[ots.clone()], &self.ones[ots]);
            for (zero, one) in zeros.iter().zip(ones) {
                out.extend((pad(zero) - pad(one) + value).to_bytes());
            }
            factor.weigh(zeros.iter().map(pad))
        };
        Zeroizing::new(products.iter().map(send).collect())
    }
}

impl ReceiverKeys {
    /// Each product's M, from the bytes of [`SenderKeys::send_products`]. Panics if there are too
    /// few OTs.
    pub fn receive_products(
        self,
        factors: &[Factor],
        corrections: &[u8],
    ) -> Result<Zeroizing<Vec<Element>>, Error> {
        let count: usize = factors.iter().map(|factor| factor.bits()).sum();
        expect_length(corrections, count * Element::BYTES)?;
        let corrections = corrections.as_chunks().0;
        let term = |ot: usize| {
            // An optimiser that knows the mask has only two values may branch on it.
            let mask = black_box(u64::from(self.choices[ot]).wrapping_neg());
            pad(&self.chosen[ot]) + Element(Element::from_bytes(corrections[ot]).0 & mask)
        };
        let mut first = 0;
        let receive = |factor: &Factor| {
            let ots = first..first + factor.bits();
            first = ots.end;
            factor.weigh(ots.map(term))
        };
        Ok(Zeroizing::new(factors.iter().map(receive).collect()))
    }
}

fn pad(key: &Block) -> Element {
    Element::reduce((*key).into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Receiver, Sender};

    #[test]
    fn each_split_multiplies_the_same_numbers_under_pads_of_its_own() {
        let large = -Element::from(5);
        let bytes =
            (i8::MIN..=i8::MAX).flat_map(|byte| (0..8).map(move |bit| byte >> bit & 1 == 1));
        let choices = Vec::from_iter(bytes.chain(large.bits()));
        let numbers = Vec::from_iter((-128..128).map(Element::from).chain([large]));
        let factors = [&[Factor::Byte; 256][..], &[Factor::Element]].concat();

        let sender = Sender::new(&[1; 32]);
        let receiver = Receiver::new(&[2; 32], &sender.offer()).unwrap();
        let (request, chosen) = receiver.extend(0, &choices);
        let offered = sender.extend(0, choices.len(), &request).unwrap();

        let value = Element::reduce(0x1234_5678_9abc_def0_1234);
        let products = Vec::from_iter(factors.iter().map(|&factor| (factor, value)));
        let mut sent = Vec::new();
        for (offered, chosen) in offered.split::<2>().into_iter().zip(chosen.split::<2>()) {
            let mut corrections = Vec::new();
            let keys = offered.send_products(&products, &mut corrections);
            let macs = chosen.receive_products(&factors, &corrections).unwrap();
            assert!((0..numbers.len()).all(|at| macs[at] - keys[at] == numbers[at] * value));
            sent.push(corrections);
        }
        let mut pairs = sent[0].chunks(8).zip(sent[1].chunks(8));
        assert!(pairs.all(|(first, second)| first != second));
    }
}
