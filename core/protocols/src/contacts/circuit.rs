//! Intersection by sort, compare and shuffle, after Huang, Evans and Katz.
//!
//! Each side's input is its words, rising, and then the settings of its own shuffle. Both see the
//! output, so each shuffles in turn. A side whose words do not rise gets nothing: it could otherwise
//! learn where the other's fall among them.

use veilway_circuits::{Builder, Circuit, Wire, route, switches};
use zeroize::Zeroizing;

use super::Numbers;
use crate::session::Role;
use crate::{Seed, derive};

/// For sets of `size`, a power of two. It outputs `size` words, each a common number or zero.
pub fn sort_compare_shuffle(size: usize, bits: usize) -> Circuit {
    let mut builder = Builder::new();
    let [(mut words, first), (guests, second)] = [(); 2].map(|()| {
        let words = Vec::from_iter((0..size).map(|_| builder.input_word(bits)));
        (words, builder.input_word(switches(size)))
    });
    let neighbours = words.windows(2).chain(guests.windows(2));
    let rises = Vec::from_iter(neighbours.map(|pair| builder.less_than(&pair[0], &pair[1])));
    let are_sorted = builder.all(&rises);

    // One list rising and one falling make a bitonic sequence, which halving gaps merge.
    words.extend(guests.into_iter().rev());
    for gap in (0..=size.ilog2()).rev().map(|bit| 1 << bit) {
        for (low, high) in words
            .chunks_mut(2 * gap)
            .map(|block| block.split_at_mut(gap))
        {
            for (low, high) in low.iter_mut().zip(high) {
                let is_swapped = builder.less_than_shallow(high, low);
                builder.swap(is_swapped, low, high);
            }
        }
    }

    // Of two equal neighbours, one has an odd position.
    let same = Vec::from_iter(
        words
            .windows(2)
            .map(|pair| builder.equals(&pair[0], &pair[1])),
    );
    let common = Vec::from_iter((1..2 * size).step_by(2).map(|at| {
        let is_common = builder.xor(same[at - 1], *same.get(at).unwrap_or(&Wire::FALSE));
        // A cheat that gave the other side's dummies would count them.
        let is_dummy = builder.all(&words[at][bits - 4..]);
        let is_shown = builder.all(&[!is_dummy, are_sorted, is_common]);
        builder.mask(is_shown, &words[at])
    }));
    let shuffled = builder.permute(common, &first);
    let outputs = builder.permute(shuffled, &second).concat();
    builder.finish(&outputs)
}

/// One side's input. The top sixteenth of the words is for dummies, and must hold 2·`size`.
pub fn input(
    numbers: &Numbers,
    size: usize,
    bits: usize,
    role: Role,
    seed: &Seed,
) -> Zeroizing<Vec<bool>> {
    let dummy = |at: usize| (1 << bits) - 2 * (size - at) as u64 + role as u64;
    let mut input = Zeroizing::new(Vec::with_capacity(size * bits + switches(size)));
    for word in (0..size).map(|at| numbers.0.get(at).copied().unwrap_or_else(|| dummy(at))) {
        input.extend((0..bits).map(|bit| word >> bit & 1 == 1));
    }
    let (seed, mut order) = (
        derive(seed, "shuffle"),
        Zeroizing::new(Vec::from_iter(0..size)),
    );
    order.sort_by_cached_key(|at| *blake3::keyed_hash(&seed, &at.to_be_bytes()).as_bytes());
    input.extend(Zeroizing::new(route(&order)).iter());
    input
}

/// The common numbers, rising.
pub fn common(numbers: &Numbers, outputs: &[bool], bits: usize) -> Vec<u64> {
    let word = |bits: &[bool]| {
        bits.iter()
            .rfold(0, |high, &bit| high << 1 | u64::from(bit))
    };
    let mut found = Vec::from_iter(
        outputs
            .chunks(bits)
            .map(word)
            .filter(|number| numbers.0.binary_search(number).is_ok()),
    );
    found.sort_unstable();
    found
}
