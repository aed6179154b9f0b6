//! Polynomials on the wire: each coefficient rounded to a power of two, and packed.

use crate::{DEGREE, MODULUS};

/// A ticket or a query that does not fit its plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the lattice message has {actual} bytes, and should have {expected}")]
pub struct WrongLength {
    expected: usize,
    actual: usize,
}

pub(crate) const fn packed_bytes(bits: usize) -> usize {
    DEGREE * bits / 8
}

/// Appends the coefficients, which must be over −2q, scaled from modulus q to 2^`BITS`.
pub(crate) fn pack<const BITS: usize>(coefficients: &[i32; DEGREE], out: &mut Vec<u8>) {
    let modulus = MODULUS as u64;
    let (mut held, mut count) = (0u64, 0);
    for &coefficient in coefficients {
        let positive = (coefficient + 2 * MODULUS) as u64;
        let rounded = ((positive << BITS) + modulus / 2) / modulus % (1 << BITS);
        held |= rounded << count;
        count += BITS;
        if count >= 32 {
            out.extend_from_slice(&(held as u32).to_le_bytes());
            (held, count) = (held >> 32, count - 32);
        }
    }
}

/// The `count` polynomials of a message, modulo 2^`BITS`.
pub(crate) fn unpack<const BITS: usize>(
    message: &[u8],
    count: usize,
) -> Result<impl Iterator<Item = [i32; DEGREE]>, WrongLength> {
    let (expected, actual) = (count * packed_bytes(BITS), message.len());
    if actual != expected {
        return Err(WrongLength { expected, actual });
    }
    Ok(message.chunks_exact(packed_bytes(BITS)).map(|bytes| {
        let (words, _) = bytes.as_chunks();
        let (mut held, mut count, mut next) = (0u64, 0, 0);
        std::array::from_fn(|_| {
            if count < BITS {
                held |= u64::from(u32::from_le_bytes(words[next])) << count;
                (count, next) = (count + 32, next + 1);
            }
            let coefficient = held % (1 << BITS);
            (held, count) = (held >> BITS, count - BITS);
            coefficient as i32
        })
    }))
}

/// From modulus 2^`BITS` back to q.
pub(crate) fn scale_back<const BITS: usize>(rounded: [i32; DEGREE]) -> [i32; DEGREE] {
    rounded.map(|one| ((one as u64 * MODULUS as u64 + (1 << (BITS - 1))) >> BITS) as i32)
}
