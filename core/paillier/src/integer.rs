//! Integers as bytes and as bit fields. An integer's precision is that of the bytes it came from.

use crypto_bigint::{BoxedUint, Word};
use zeroize::Zeroizing;

/// An integer that is wiped when dropped.
pub(crate) type Secret = Zeroizing<BoxedUint>;

/// Integers that are wiped when dropped.
pub(crate) type Secrets = Zeroizing<Vec<BoxedUint>>;

pub(crate) fn decode(bytes: &[u8]) -> BoxedUint {
    BoxedUint::from_be_slice_truncated(bytes, 8 * bytes.len() as u32)
}

pub(crate) fn decode_all(bytes: &[u8], width: usize) -> Vec<BoxedUint> {
    bytes.chunks(width).map(decode).collect()
}

pub(crate) fn encode_all(values: &[BoxedUint]) -> Vec<u8> {
    values.iter().flat_map(BoxedUint::to_be_bytes).collect()
}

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
