//! One extension of the base OTs, from both sides, whatever they were and however it is sent.

use veilway_blocks::Block;
use zeroize::Zeroizing;

use crate::base::Transcript;
use crate::check::Challenge;
use crate::keys::hash_rows;
use crate::matrix::{self, Matrix, column_blocks};
use crate::{COLUMNS, ReceiverKeys, SenderKeys};

/// What sets one extension apart from all others.
pub(crate) struct Extension<'a> {
    pub transcript: &'a Transcript,
    pub round: u8,
    /// Names the stream that each base key gives. A key must never give the same one twice.
    pub stream: &'a [u8],
}

/// What the receiver can send, and the keys that it has chosen.
pub(crate) struct Chosen {
    /// Column after column, the XOR of both base keys' streams and the choices.
    pub matrix: Vec<u8>,
    pub choices_hash: Block,
    pub column_hashes: Vec<Block>,
    pub keys: ReceiverKeys,
}

/// What a request gives the sender. The keys are safe only if the receiver knew the hashes.
pub(crate) struct Unchecked {
    pub column_hashes: Zeroizing<Vec<Block>>,
    pub keys: SenderKeys,
}

impl Extension<'_> {
    /// `alter` sees the matrix before the challenge is drawn from it, so that tests can cheat.
    pub fn choose(
        &self,
        base_keys: [&[[u8; 32]]; 2],
        mask_key: &[u8; 32],
        choices: &[bool],
        alter: impl FnOnce(&mut [u8]),
    ) -> Chosen {
        let count = choices.len();
        let choice_column = self.choice_column(mask_key, choices);
        let [zeros, ones] = base_keys.map(|keys| Matrix::expand(keys, self.stream, count));

        let mut matrix = Vec::with_capacity(COLUMNS * column_blocks(count) * Block::BYTES);
        for (zeros, ones) in zeros.columns().zip(ones.columns()) {
            for ((&zero, &one), &choices) in zeros.iter().zip(ones).zip(choice_column.iter()) {
                matrix.extend_from_slice(&(zero ^ one ^ choices).to_bytes());
            }
        }
        alter(&mut matrix);

        let challenge = Challenge::new(self.transcript, self.round, count, &matrix);
        Chosen {
            matrix,
            choices_hash: challenge.hash(&choice_column),
            column_hashes: Vec::from_iter(zeros.columns().map(|column| challenge.hash(column))),
            keys: ReceiverKeys {
                choices: Zeroizing::new(choices.to_vec()),
                chosen: hash_rows(&challenge, self.round, zeros.rows()),
            },
        }
    }

    /// Bit i of `offset` is the sender's choice in base OT i.
    pub fn receive(
        &self,
        base_keys: &[[u8; 32]],
        offset: Block,
        count: usize,
        sent: &[[u8; Block::BYTES]],
        choices_hash: Block,
    ) -> Unchecked {
        let challenge = Challenge::new(self.transcript, self.round, count, sent.as_flattened());
        let mut matrix = Matrix::expand(base_keys, self.stream, count);
        let mut column_hashes = Zeroizing::new(Vec::with_capacity(COLUMNS));
        let columns = (matrix.columns_mut()).zip(sent.chunks_exact(column_blocks(count)));
        for (index, (column, sent)) in columns.enumerate() {
            let choice = u128::from(offset) >> index & 1 == 1;
            for (block, &sent) in column.iter_mut().zip(sent) {
                *block ^= Block::from(sent).times(choice);
            }
            column_hashes.push(challenge.hash(column) ^ choices_hash.times(choice));
        }
        let zeros = matrix.rows();
        let ones = Zeroizing::new(zeros.iter().map(|&row| row ^ offset).collect());
        Unchecked {
            column_hashes,
            keys: SenderKeys {
                zeros: hash_rows(&challenge, self.round, zeros),
                ones: hash_rows(&challenge, self.round, ones),
            },
        }
    }

    /// The choices, zeros up to a whole block, and a random block.
    fn choice_column(&self, mask_key: &[u8; 32], choices: &[bool]) -> Zeroizing<Vec<Block>> {
        let mut column = Zeroizing::new(vec![Block::ZERO; column_blocks(choices.len())]);
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut column);
        for (index, &choice) in choices.iter().enumerate() {
            bytes[index / 8] |= u8::from(choice) << (index % 8);
        }
        let mask = column.len() - 1;
        matrix::stream(mask_key, self.stream).fill_blocks(&mut column[mask..]);
        column
    }
}
