//! The side that chooses one key per OT.

use std::fmt;

use veilway_blocks::Block;
use zeroize::Zeroizing;

use crate::base::{Answer, POINT_BYTES};
use crate::check::Challenge;
use crate::keys::hash_rows;
use crate::matrix::{self, Matrix, column_blocks};
use crate::{Error, ReceiverKeys, request_bytes};

/// The receiver of one offer's extensions.
pub struct Receiver {
    base: Answer,
    mask_key: Zeroizing<[u8; 32]>,
}

impl Receiver {
    /// Runs the base OTs. The seed must be secret, and serve one offer.
    pub fn new(seed: &[u8; 32], offer: &[u8]) -> Result<Self, Error> {
        Ok(Self {
            base: Answer::new(seed, offer)?,
            mask_key: Zeroizing::new(blake3::derive_key("veilway ot v1 check mask", seed)),
        })
    }

    /// The request for one OT per choice, [`request_bytes`] long, and the chosen keys.
    ///
    /// Never send two different requests for one round: they reveal the XOR of their choices.
    pub fn extend(&self, round: u8, choices: &[bool]) -> (Vec<u8>, ReceiverKeys) {
        self.extend_with(round, choices, |_| ())
    }

    /// A cheating request, which a sender accepts with probability 2^-64.
    ///
    /// Every other column has the first choice flipped, and the check values are computed
    /// honestly for that matrix.
    #[cfg(any(test, feature = "cheating"))]
    pub fn extend_inconsistent(&self, round: u8, choices: &[bool]) -> Vec<u8> {
        let column_bytes = column_blocks(choices.len()) * Block::BYTES;
        let flip = |matrix: &mut [u8]| {
            for byte in matrix.iter_mut().step_by(2 * column_bytes) {
                *byte ^= 1;
            }
        };
        self.extend_with(round, choices, flip).0
    }

    /// `alter` sees the matrix before the challenge is drawn from it, so that tests can cheat.
    pub(crate) fn extend_with(
        &self,
        round: u8,
        choices: &[bool],
        alter: impl FnOnce(&mut [u8]),
    ) -> (Vec<u8>, ReceiverKeys) {
        let count = choices.len();
        let choice_column = self.choice_column(round, choices);
        let zeros = Matrix::expand(&self.base.keys[0], round, count);
        let ones = Matrix::expand(&self.base.keys[1], round, count);

        let mut request = Vec::with_capacity(request_bytes(count));
        request.extend_from_slice(&self.base.point);
        for (zeros, ones) in zeros.columns().zip(ones.columns()) {
            for ((&zero, &one), &choices) in zeros.iter().zip(ones).zip(choice_column.iter()) {
                request.extend_from_slice(&(zero ^ one ^ choices).to_bytes());
            }
        }
        alter(&mut request[POINT_BYTES..]);

        let challenge =
            Challenge::new(&self.base.transcript, round, count, &request[POINT_BYTES..]);
        for column in [&choice_column[..]].into_iter().chain(zeros.columns()) {
            request.extend_from_slice(&challenge.hash(column).to_bytes());
        }
        let keys = ReceiverKeys {
            choices: Zeroizing::new(choices.to_vec()),
            chosen: hash_rows(&challenge, round, zeros.rows()),
        };
        (request, keys)
    }

    /// The choices, zeros up to a whole block, and a random block.
    fn choice_column(&self, round: u8, choices: &[bool]) -> Zeroizing<Vec<Block>> {
        let mut column = Zeroizing::new(vec![Block::ZERO; column_blocks(choices.len())]);
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut column);
        for (index, &choice) in choices.iter().enumerate() {
            bytes[index / 8] |= u8::from(choice) << (index % 8);
        }
        let mask = column.len() - 1;
        matrix::stream(&self.mask_key, round).fill_blocks(&mut column[mask..]);
        column
    }
}

impl fmt::Debug for Receiver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Receiver").finish_non_exhaustive()
    }
}
