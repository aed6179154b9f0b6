//! Conversion between integers and limbs narrower than a word.

use crypto_bigint::{BoxedUint, Word};

/// Writes `value` as limbs of `bits` bits, least significant first. It must fit.
pub(crate) fn split(value: &BoxedUint, bits: u32, limbs: &mut [u64]) {
    let mut words = value.as_words().iter();
    let (mut buffer, mut held) = (0u128, 0);
    for limb in limbs {
        while held < bits {
            buffer |= u128::from(words.next().copied().unwrap_or(0)) << held;
            held += Word::BITS;
        }
        *limb = buffer as u64 & ((1 << bits) - 1);
        buffer >>= bits;
        held -= bits;
    }
}

/// The inverse of [`split`].
pub(crate) fn join(limbs: &[u64], bits: u32) -> BoxedUint {
    let mut value = BoxedUint::zero_with_precision(limbs.len() as u32 * bits);
    let mut limbs = limbs.iter();
    let (mut buffer, mut held) = (0u128, 0);
    for word in value.as_mut_words() {
        while held < Word::BITS {
            buffer |= u128::from(limbs.next().copied().unwrap_or(0)) << held;
            held += bits;
        }
        *word = buffer as Word;
        buffer >>= Word::BITS;
        held -= Word::BITS;
    }
    value
}

/// −1/`odd` modulo 2^64.
pub(crate) fn negated_inverse(odd: u64) -> u64 {
    // An odd number is its own inverse modulo 8, and each Newton step doubles the correct bits.
    let step = |inverse: u64, _| inverse.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(inverse)));
    (0..5).fold(odd, step).wrapping_neg()
}
