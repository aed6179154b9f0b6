//! The end of a link that chooses one key per OT.

use zeroize::Zeroizing;

use super::{NONCE_BYTES, SetUp, digest, extension, hash_forward, kem, transcript};
use crate::base::Answer;
use crate::error::expect_length;
use crate::{COLUMNS, Error, OFFER_BYTES, ReceiverKeys};

/// Both keys of each base OT: all the zeros, and then all the ones.
pub struct ReceiverLink(Zeroizing<Vec<[u8; 32]>>);

impl ReceiverLink {
    /// Answers an offer. The seed must be secret, serve one offer, and not be kept.
    pub fn new(set_up: SetUp, seed: &[u8; 32], offer: &[u8]) -> Result<(Self, Vec<u8>), Error> {
        let kem_bytes = usize::from(set_up.is_post_quantum) * kem::OFFER_BYTES;
        expect_length(offer, OFFER_BYTES + kem_bytes)?;
        let (points, kem_offer) = offer.split_at(OFFER_BYTES);
        let mut base = Answer::new(seed, points)?;
        let mut answer = base.point.to_vec();
        if set_up.is_post_quantum {
            let (ciphertexts, secrets) = kem::answer(set_up.name, seed, kem_offer)?;
            answer.extend(ciphertexts);
            let transcript = kem::transcript(set_up.name, &answer);
            for (side, (keys, secrets)) in base.keys.iter_mut().zip(&secrets).enumerate() {
                kem::mix(keys, secrets, &transcript, |_| side == 1);
            }
        }
        let keys = [&base.keys[0][..], &base.keys[1][..]].concat();
        Ok((Self(Zeroizing::new(keys)), answer))
    }

    /// Reads what [`Self::as_bytes`] gave.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        expect_length(bytes, 2 * COLUMNS * 32)?;
        Ok(Self(Zeroizing::new(bytes.as_chunks().0.to_vec())))
    }

    /// The keys, which are secret.
    pub fn as_bytes(&self) -> &[u8] {
        self.0.as_flattened()
    }

    /// Moves on to the next request's keys.
    pub fn advance(&mut self) {
        hash_forward(&mut self.0);
    }

    /// The request for one OT per choice, and the chosen keys.
    ///
    /// The sender must give the same `context`. The seed must be secret and fresh, which keeps the
    /// choices hidden even if these keys have served before.
    pub fn extend(
        &self,
        context: &[u8],
        seed: &[u8; 32],
        choices: &[bool],
    ) -> (Vec<u8>, ReceiverKeys) {
        self.extend_with(context, seed, choices, |_| ())
    }

    /// A cheating request, which passes only if bit `column` of the sender's offset is clear.
    #[cfg(any(test, feature = "cheating"))]
    pub fn probe(&self, context: &[u8], choices: &[bool], column: usize) -> Vec<u8> {
        let flip = |matrix: &mut [u8]| matrix[column * matrix.len() / COLUMNS] ^= 1;
        self.extend_with(context, &[0; 32], choices, flip).0
    }

    /// What a thief who has these keys takes for the choices in a recorded request.
    #[cfg(feature = "cheating")]
    pub fn read_choices(&self, context: &[u8], count: usize, request: &[u8]) -> Vec<bool> {
        let (nonce, matrix) = request.split_at(NONCE_BYTES);
        let (transcript, keys) = (transcript(context, nonce), self.0.split_at(COLUMNS));
        let unchosen =
            extension(&transcript).choose(keys.into(), &[0; 32], &vec![false; count], |_| ());
        let choice = |at: usize| (matrix[at / 8] ^ unchosen.matrix[at / 8]) >> (at % 8) & 1 == 1;
        (0..count).map(choice).collect()
    }

    fn extend_with(
        &self,
        context: &[u8],
        seed: &[u8; 32],
        choices: &[bool],
        alter: impl FnOnce(&mut [u8]),
    ) -> (Vec<u8>, ReceiverKeys) {
        let nonce = &blake3::derive_key("veilway ot v1 link nonce", seed)[..NONCE_BYTES];
        let mask_key = Zeroizing::new(blake3::derive_key("veilway ot v1 check mask", seed));
        let (transcript, keys) = (transcript(context, nonce), self.0.split_at(COLUMNS));
        let chosen = extension(&transcript).choose(keys.into(), &mask_key, choices, alter);
        let digest = digest(&chosen.column_hashes);
        let request = [
            nonce,
            &chosen.matrix,
            &chosen.choices_hash.to_bytes(),
            digest.as_bytes(),
        ];
        (request.concat(), chosen.keys)
    }
}
