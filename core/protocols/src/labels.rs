//! The garbler's own input labels.

use veilway_blocks::{Block, Prg};
use veilway_garbling::Garbler;
use zeroize::Zeroizing;

use crate::Seed;

pub(crate) type Labels = Zeroizing<Vec<Block>>;

/// The labels that `seed` stands for.
pub(crate) fn expand_labels(seed: &Seed, count: usize) -> Labels {
    Labels::new(Prg::new(seed.as_chunks().0[0].into()).blocks(count))
}

/// Turns zero labels into the active ones for `input`, or the reverse.
pub(crate) fn flip(mut labels: Labels, garbler: &Garbler, input: &[bool]) -> Labels {
    for (label, &bit) in labels.iter_mut().zip(input) {
        *label ^= garbler.offset().times(bit);
    }
    labels
}
