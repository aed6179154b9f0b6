//! The side that chooses one key per OT.

use std::fmt;

use zeroize::Zeroizing;

use crate::base::Answer;
use crate::extension::Extension;
use crate::{Error, ReceiverKeys};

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

    /// The request for one OT per choice, [`request_bytes`](crate::request_bytes) long, and the chosen keys.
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
        let flip = |matrix: &mut [u8]| {
            let column_bytes = matrix.len() / crate::COLUMNS;
            for byte in matrix.iter_mut().step_by(2 * column_bytes) {
                *byte ^= 1;
            }
        };
        self.extend_with(round, choices, flip).0
    }

    pub(crate) fn extend_with(
        &self,
        round: u8,
        choices: &[bool],
        alter: impl FnOnce(&mut [u8]),
    ) -> (Vec<u8>, ReceiverKeys) {
        let extension = Extension {
            transcript: &self.base.transcript,
            round,
            stream: &[round],
        };
        let [zeros, ones] = &self.base.keys;
        let chosen = extension.choose([zeros, ones], &self.mask_key, choices, alter);
        let request = [
            &self.base.point[..],
            &chosen.matrix,
            &chosen.choices_hash.to_bytes(),
            bytemuck::cast_slice(&chosen.column_hashes),
        ];
        (request.concat(), chosen.keys)
    }
}

impl fmt::Debug for Receiver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Receiver").finish_non_exhaustive()
    }
}
