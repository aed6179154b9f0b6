//! What an extension leaves each side with: random OTs, to be spent once.

use std::fmt;

use veilway_blocks::{Block, Prg, TweakableHash};
use zeroize::Zeroizing;

use crate::check::Challenge;

/// Both keys of each OT.
pub struct SenderKeys {
    pub(crate) zeros: Zeroizing<Vec<Block>>,
    pub(crate) ones: Zeroizing<Vec<Block>>,
}

/// The chosen key of each OT.
pub struct ReceiverKeys {
    pub(crate) choices: Zeroizing<Vec<bool>>,
    pub(crate) chosen: Zeroizing<Vec<Block>>,
}

impl SenderKeys {
    /// Spends them as OTs of one bit: the first bit of each OT, and the second.
    pub fn bits(&self) -> [impl ExactSizeIterator<Item = bool>; 2] {
        [&self.zeros, &self.ones].map(|keys| keys.iter().map(|key| key.lsb()))
    }

    /// Independent keys for the same OTs. Each set can be spent once, and the receiver must make
    /// the same choices in all.
    pub fn split<const N: usize>(self) -> [Self; N] {
        let [mut zeros, mut ones] = [self.zeros, self.ones].map(|keys| split::<N>(&keys));
        std::array::from_fn(|set| Self {
            zeros: std::mem::take(&mut zeros[set]),
            ones: std::mem::take(&mut ones[set]),
        })
    }
}

impl ReceiverKeys {
    /// The chosen keys of each set of [`SenderKeys::split`].
    pub fn split<const N: usize>(self) -> [Self; N] {
        split(&self.chosen).map(|chosen| Self {
            choices: self.choices.clone(),
            chosen,
        })
    }

    /// The chosen one of [`SenderKeys::bits`].
    pub fn bits(&self) -> impl ExactSizeIterator<Item = bool> {
        self.chosen.iter().map(|key| key.lsb())
    }
}

/// Set k has block k of each key's stream.
fn split<const N: usize>(keys: &[Block]) -> [Zeroizing<Vec<Block>>; N] {
    let mut sets = [(); N].map(|()| Zeroizing::new(Vec::with_capacity(keys.len())));
    let mut stream = Zeroizing::new([Block::ZERO; N]);
    for &key in keys {
        Prg::new(key).fill_blocks(&mut *stream);
        for (set, &block) in sets.iter_mut().zip(stream.iter()) {
            set.push(block);
        }
    }
    sets
}

/// Turns rows into keys. Before this, each OT's two rows differ by the same secret.
pub(crate) fn hash_rows(
    challenge: &Challenge,
    round: u8,
    mut rows: Zeroizing<Vec<Block>>,
) -> Zeroizing<Vec<Block>> {
    let tweak = |index| Block::from(u128::from(round) << 64 | index as u128);
    TweakableHash::new(challenge.row_key).hash(&mut rows, tweak);
    rows
}

impl fmt::Debug for SenderKeys {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SenderKeys").finish_non_exhaustive()
    }
}

impl fmt::Debug for ReceiverKeys {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ReceiverKeys").finish_non_exhaustive()
    }
}
