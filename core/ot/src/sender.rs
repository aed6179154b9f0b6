//! The side that offers two keys per OT.

use std::fmt;

use veilway_blocks::Block;
use zeroize::Zeroizing;

use crate::base::{self, Chooser, Transcript};
use crate::check::Challenge;
use crate::keys::hash_rows;
use crate::matrix::{Matrix, column_blocks};
use crate::request::Request;
use crate::{COLUMNS, Error, SenderKeys};

/// The sender of one set of base OTs' extensions. The same seed rebuilds it at any step.
pub struct Sender {
    base: Chooser,
}

impl Sender {
    /// Does no work on the curve. The seed must be secret, and serve one receiver.
    pub fn new(seed: &[u8; 32]) -> Self {
        Self {
            base: Chooser::new(seed),
        }
    }

    /// The first message, [`OFFER_BYTES`](crate::OFFER_BYTES) long.
    pub fn offer(&self) -> Vec<u8> {
        self.base.offer(COLUMNS).into_flattened()
    }

    /// Checks a request for `count` OTs, and derives their keys.
    ///
    /// Answer one request per round, and none at all after [`Error::Inconsistent`].
    pub fn extend(&self, round: u8, count: usize, request: &[u8]) -> Result<SenderKeys, Error> {
        let request = Request::parse(request, count)?;
        let answer = base::decode(request.answer)?;
        let transcript = Transcript::new(&self.base.offer(1)[0], request.answer);
        let challenge = Challenge::new(&transcript, round, count, request.matrix.as_flattened());

        let mut matrix = Matrix::expand(&self.base.keys(&transcript, &answer), round, count);
        let sent = request.matrix.chunks_exact(column_blocks(count));
        // Which column failed would tell the receiver a choice, so all are checked before any branch.
        let mut mismatches = 0;
        for (index, (column, sent)) in matrix.columns_mut().zip(sent).enumerate() {
            let choice = self.base.choice(index);
            for (block, &sent) in column.iter_mut().zip(sent) {
                *block ^= Block::from(sent).times(choice);
            }
            let claimed = Block::from(request.column_hashes[index]);
            let expected = claimed ^ request.choices_hash.times(choice);
            mismatches |= u128::from(challenge.hash(column) ^ expected);
        }
        if Block::from(mismatches) != Block::ZERO {
            return Err(Error::Inconsistent);
        }

        let zeros = matrix.rows();
        let ones = zeros.iter().map(|&row| row ^ self.base.choices());
        let ones = Zeroizing::new(ones.collect());
        Ok(SenderKeys {
            zeros: hash_rows(&challenge, round, zeros),
            ones: hash_rows(&challenge, round, ones),
        })
    }
}

impl fmt::Debug for Sender {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sender").finish_non_exhaustive()
    }
}
