//! Integers as big-endian bytes.

use crypto_bigint::BoxedUint;

/// The integer, with the precision of its bytes.
pub fn decode(bytes: &[u8]) -> BoxedUint {
    BoxedUint::from_be_slice_truncated(bytes, 8 * bytes.len() as u32)
}

/// An integer for each `width` bytes.
pub fn decode_all(bytes: &[u8], width: usize) -> Vec<BoxedUint> {
    bytes.chunks(width).map(decode).collect()
}

/// Each integer at its full precision.
pub fn encode_all(values: &[BoxedUint]) -> Vec<u8> {
    values.iter().flat_map(BoxedUint::to_be_bytes).collect()
}
