//! What an extension leaves each side with: random OTs, to be spent once.

use std::fmt;

use veilway_blocks::{Block, TweakableHash};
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
}

impl ReceiverKeys {
    /// The chosen one of [`SenderKeys::bits`].
    pub fn bits(&self) -> impl ExactSizeIterator<Item = bool> {
        self.chosen.iter().map(|key| key.lsb())
    }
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
