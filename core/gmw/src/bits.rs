//! Bits packed into words, low bit first.

use zeroize::Zeroizing;

use crate::Error;

pub(crate) type Words = Zeroizing<Vec<u64>>;

pub(crate) fn pack(bits: impl ExactSizeIterator<Item = bool>) -> Words {
    let mut words = Words::new(vec![0; bits.len().div_ceil(64)]);
    for (at, bit) in bits.enumerate() {
        words[at / 64] |= u64::from(bit) << (at % 64);
    }
    words
}

#[inline]
pub(crate) fn get(words: &[u64], at: usize) -> bool {
    words[at / 64] >> (at % 64) & 1 == 1
}

/// `word` if `bit` is set, and else zero.
#[inline]
pub(crate) fn times(bit: bool, word: u64) -> u64 {
    word & u64::from(bit).wrapping_neg()
}

/// `count` bits from `start`, with zeros after them: a later gate's triple must not be shown.
pub(crate) fn slice(words: &[u64], start: usize, count: usize) -> Words {
    let word = |at: usize| u128::from(words.get(start / 64 + at).copied().unwrap_or(0));
    let cut = |at: usize| {
        let kept = (count - 64 * at).min(64);
        ((word(at) | word(at + 1) << 64) >> (start % 64)) as u64 & (u64::MAX >> (64 - kept))
    };
    Words::new((0..count.div_ceil(64)).map(cut).collect())
}

pub(crate) fn to_bytes(words: &[u64], count: usize) -> impl Iterator<Item = u8> {
    words
        .iter()
        .flat_map(|word| word.to_le_bytes())
        .take(count.div_ceil(8))
}

pub(crate) fn from_bytes(bytes: &[u8], count: usize) -> Result<Words, Error> {
    if bytes.len() != count.div_ceil(8) {
        return Err(Error::Malformed);
    }
    let word = |bytes: &[u8]| {
        bytes
            .iter()
            .rfold(0, |high, &byte| high << 8 | u64::from(byte))
    };
    Ok(Words::new(bytes.chunks(8).map(word).collect()))
}
