//! Reads words from a table at secret positions.

use crate::{Builder, Wire};

type Word = Vec<Wire>;

/// Up to this many words, two separate lookups take no more AND gates than a joint one.
const SMALL_TABLE: usize = 8;

/// The words of `table` at `positions`, which must be distinct and in range.
pub(crate) fn look_up(builder: &mut Builder, table: &[Word], positions: &[&[Wire]]) -> Vec<Word> {
    let mut words = Vec::new();
    for group in positions.chunks(2) {
        match *group {
            [first, second] if table.len() > SMALL_TABLE => {
                words.extend(look_up_two(builder, table, first, second));
            }
            _ => words.extend(group.iter().map(|at| look_up_one(builder, table, at))),
        }
    }
    words
}

/// A tree of selections: one AND gate per bit of the table.
fn look_up_one(builder: &mut Builder, table: &[Word], position: &[Wire]) -> Word {
    let mut words = table.to_vec();
    for &bit in position {
        words = words
            .chunks(2)
            .map(|pair| builder.select(bit, &pair[pair.len() - 1], &pair[0]))
            .collect();
    }
    words.swap_remove(0)
}

/// Two words for about the price of one.
///
/// One AND gate per bit clears every other word, after which sums are free. The sum of the whole
/// table is the XOR of the two words. The positions differ in some bit, and the sum of the words
/// whose position has that bit set is one of the two alone.
fn look_up_two(
    builder: &mut Builder,
    table: &[Word],
    first: &[Wire],
    second: &[Wire],
) -> [Word; 2] {
    let at_first = one_hot(builder, first, table.len());
    let at_second = one_hot(builder, second, table.len());
    let wanted = builder.xor_words(&at_first, &at_second);
    let mut sums: Vec<Word> = (table.iter().zip(wanted))
        .map(|(word, keep)| builder.mask(keep, word))
        .collect();

    // The last wire of `alone` says whether the word before it is the second one.
    let mut alone = Word::new();
    for (bit, (&in_first, &in_second)) in first.iter().zip(second).enumerate().rev() {
        let upper = sums.split_off(1 << bit);
        let mut upper_sum = vec![Wire::FALSE; table[0].len()];
        for (lower, upper) in sums.iter_mut().zip(&upper) {
            *lower = builder.xor_words(lower, upper);
            upper_sum = builder.xor_words(&upper_sum, upper);
        }
        upper_sum.push(in_second);
        alone = if alone.is_empty() {
            upper_sum
        } else {
            let differs = builder.xor(in_first, in_second);
            builder.select(differs, &upper_sum, &alone)
        };
    }

    let both = &sums[0];
    let correction = builder.mask(alone[both.len()], both);
    let first_word = builder.xor_words(&alone[..both.len()], &correction);
    let second_word = builder.xor_words(&first_word, both);
    [first_word, second_word]
}

/// `count` wires, of which only the one at `position` is set.
fn one_hot(builder: &mut Builder, position: &[Wire], count: usize) -> Word {
    let mut flags = vec![Wire::TRUE];
    for &bit in position.iter().rev() {
        flags = flags
            .into_iter()
            .flat_map(|flag| {
                let set = builder.and(flag, bit);
                [builder.xor(flag, set), set]
            })
            .collect();
    }
    flags.truncate(count);
    flags
}
