//! Bit fields of an integer.

use crypto_bigint::{BoxedUint, Word};

/// Bits `start..start + 16` of `value`.
pub(crate) fn field(value: &BoxedUint, start: usize) -> u16 {
    let bits = Word::BITS as usize;
    let word = |i| u128::from(value.as_words().get(i).copied().unwrap_or(0));
    ((word(start / bits) | word(start / bits + 1) << bits) >> (start % bits)) as u16
}

/// Sets bits `start..start + 16` of `value`. They must be zero, and below its top word.
pub(crate) fn set_field(value: &mut BoxedUint, start: usize, field: u16) {
    let bits = Word::BITS as usize;
    let shifted = u128::from(field) << (start % bits);
    value.as_mut_words()[start / bits] |= shifted as Word;
    value.as_mut_words()[start / bits + 1] |= (shifted >> bits) as Word;
}
