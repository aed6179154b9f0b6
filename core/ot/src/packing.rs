//! Packs numbers of up to 16 bits with no gaps, low bit first.
//!
//! Eight numbers of `BITS` bits fill `BITS` bytes, so both directions work in groups of eight.

/// Eight numbers.
pub(crate) type Group = [u16; 8];

/// The bytes that `count` numbers take, or `usize::MAX` if no message could be that long.
pub(crate) fn packed_bytes(count: usize, bits: usize) -> usize {
    (count / 8)
        .saturating_mul(bits)
        .saturating_add((count % 8 * bits).div_ceil(8))
}

/// Appends the low `BITS` bits of the first `count` numbers, and zeros up to a whole byte.
/// `groups` must be no longer than those numbers need.
pub(crate) fn pack<const BITS: usize>(groups: &[Group], count: usize, out: &mut Vec<u8>) {
    let start = out.len();
    out.resize(start + groups.len() * BITS, 0);
    for (bytes, group) in out[start..]
        .as_chunks_mut::<BITS>()
        .0
        .iter_mut()
        .zip(groups)
    {
        let join = |word: u64, &number: &u16| word << BITS | u64::from(number) & ((1 << BITS) - 1);
        let half = |numbers: &[u16]| u128::from(numbers.iter().rev().fold(0, join));
        let word = half(&group[..4]) | half(&group[4..]) << (4 * BITS);
        bytes.copy_from_slice(&word.to_le_bytes()[..BITS]);
    }
    out.truncate(start + packed_bytes(count, BITS));
    let used = count % 8 * BITS % 8;
    if let (1.., Some(last)) = (used, out.last_mut()) {
        *last &= (1 << used) - 1;
    }
}

/// The reverse of [`pack`]. Missing bytes at the end of the last group read as zeros.
pub(crate) fn unpack<const BITS: usize>(bytes: &[u8], groups: &mut [Group]) {
    let split = |bytes: &[u8]| -> Group {
        let mut word = [0; 16];
        word[..bytes.len()].copy_from_slice(bytes);
        let word = u128::from_le_bytes(word);
        std::array::from_fn(|at| (word >> (at * BITS) & ((1 << BITS) - 1)) as u16)
    };
    let (whole, rest) = bytes.as_chunks::<BITS>();
    for (group, bytes) in groups.iter_mut().zip(whole) {
        *group = split(bytes);
    }
    if let Some(last) = groups.get_mut(whole.len()) {
        *last = split(rest);
    }
}

#[cfg(test)]
mod tests {
    use veilway_blocks::{Block, Prg};

    use super::*;

    fn matches_packing_bit_by_bit<const BITS: usize>() {
        for count in 0..40_usize {
            let mut groups = vec![[0; 8]; count.div_ceil(8)];
            Prg::new(Block::ZERO).fill(bytemuck::cast_slice_mut(&mut groups));
            let numbers = &groups.as_flattened()[..count];
            let mut expected = vec![0; (count * BITS).div_ceil(8)];
            for at in 0..count * BITS {
                expected[at / 8] |= ((numbers[at / BITS] >> (at % BITS) & 1) as u8) << (at % 8);
            }

            let mut packed = vec![0xff];
            pack::<BITS>(&groups, count, &mut packed);
            assert_eq!((packed[0], &packed[1..]), (0xff, &expected[..]));

            let mut unpacked = vec![[0; 8]; groups.len()];
            unpack::<BITS>(&expected, &mut unpacked);
            for (unpacked, number) in unpacked.as_flattened().iter().zip(numbers) {
                assert_eq!(*unpacked, number % (1 << BITS));
            }
        }
    }

    #[test]
    fn every_width_in_use_matches_packing_bit_by_bit() {
        matches_packing_bit_by_bit::<8>();
        matches_packing_bit_by_bit::<9>();
        matches_packing_bit_by_bit::<10>();
        matches_packing_bit_by_bit::<11>();
    }
}
