//! The end of a link that offers two keys per OT.

use veilway_blocks::Block;
use zeroize::Zeroizing;

use super::{
    DIGEST_BYTES, NONCE_BYTES, SetUp, digest, extension, hash_forward, kem, request_bytes,
    transcript,
};
use crate::base::{self, Chooser, POINT_BYTES, Transcript};
use crate::error::expect_length;
use crate::{COLUMNS, Error, SenderKeys};

/// The first message of a set-up. The seed must be secret, and serve one link.
pub fn offer(set_up: SetUp, seed: &[u8; 32]) -> Vec<u8> {
    let chooser = Chooser::new(seed);
    let mut offer = chooser.offer(COLUMNS).into_flattened();
    if set_up.is_post_quantum {
        offer.extend(kem::offer(set_up.name, seed, |index| chooser.choice(index)));
    }
    offer
}

/// The offset, and the key that each of its bits chose.
pub struct SenderLink {
    offset: Zeroizing<Block>,
    keys: Zeroizing<Vec<[u8; 32]>>,
}

impl SenderLink {
    /// Takes the answer to the [`offer`] of this seed. Take no second answer for it.
    pub fn new(set_up: SetUp, seed: &[u8; 32], answer: &[u8]) -> Result<Self, Error> {
        let kem_bytes = usize::from(set_up.is_post_quantum) * kem::ANSWER_BYTES;
        expect_length(answer, POINT_BYTES + kem_bytes)?;
        let (chooser, point) = (Chooser::new(seed), &answer.as_chunks().0[0]);
        let transcript = Transcript::new(&chooser.offer(1)[0], point);
        let mut keys = chooser.keys(&transcript, &base::decode(point)?);
        if set_up.is_post_quantum {
            let choice = |index| chooser.choice(index);
            let secrets = kem::accept(seed, choice, &answer[POINT_BYTES..]);
            let transcript = kem::transcript(set_up.name, answer);
            kem::mix(&mut keys, &secrets, &transcript, choice);
        }
        let offset = Zeroizing::new(chooser.choices());
        Ok(Self { offset, keys })
    }

    /// Reads what [`Self::to_bytes`] gave.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        expect_length(bytes, Block::BYTES + COLUMNS * 32)?;
        Ok(Self {
            offset: Zeroizing::new(bytes.as_chunks().0[0].into()),
            keys: Zeroizing::new(bytes[Block::BYTES..].as_chunks().0.to_vec()),
        })
    }

    /// The offset and the keys, which are secret.
    pub fn to_bytes(&self) -> Zeroizing<Vec<u8>> {
        Zeroizing::new([&self.offset.to_bytes(), self.keys.as_flattened()].concat())
    }

    /// Moves on to the next request's keys.
    pub fn advance(&mut self) {
        hash_forward(&mut self.keys);
    }

    /// Checks a request for `count` OTs, and derives their keys.
    pub fn extend(
        &self,
        context: &[u8],
        count: usize,
        request: &[u8],
    ) -> Result<SenderKeys, Error> {
        expect_length(request, request_bytes(count))?;
        let (nonce, rest) = request.split_at(NONCE_BYTES);
        let (blocks, claimed) = rest.split_at(rest.len() - DIGEST_BYTES);
        let (&choices_hash, matrix) = blocks.as_chunks().0.split_last().expect("it was measured");
        let transcript = transcript(context, nonce);
        let (keys, offset) = (&self.keys, *self.offset);
        let unchecked =
            extension(&transcript).receive(keys, offset, count, matrix, choices_hash.into());
        // BLAKE3's digests compare in constant time.
        match digest(&unchecked.column_hashes) == *claimed {
            true => Ok(unchecked.keys),
            false => Err(Error::Inconsistent),
        }
    }
}
