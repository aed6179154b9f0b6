//! Spends OTs on a garbled circuit's input labels.

use veilway_blocks::Block;

use crate::error::expect_length;
use crate::{Error, ReceiverKeys, SenderKeys};

impl SenderKeys {
    /// Appends 16 bytes per OT to `out`, and returns the zero labels. The receiver gets each zero
    /// label, XOR `offset` where its choice was 1.
    pub fn send_labels(self, offset: Block, out: &mut Vec<u8>) -> Vec<Block> {
        out.reserve(self.zeros.len() * Block::BYTES);
        for (&zero, &one) in self.zeros.iter().zip(self.ones.iter()) {
            out.extend_from_slice(&(zero ^ one ^ offset).to_bytes());
        }
        self.zeros.to_vec()
    }
}

impl ReceiverKeys {
    /// The label of each choice, from the bytes of [`SenderKeys::send_labels`].
    pub fn receive_labels(self, corrections: &[u8]) -> Result<Vec<Block>, Error> {
        expect_length(corrections, self.chosen.len() * Block::BYTES)?;
        let keys = self.chosen.iter().zip(self.choices.iter());
        Ok(keys
            .zip(corrections.as_chunks().0)
            .map(|((&key, &choice), &correction)| key ^ Block::from_bytes(correction).times(choice))
            .collect())
    }
}
