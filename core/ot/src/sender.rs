//! The side that offers two keys per OT.

use std::fmt;

use subtle::ConstantTimeEq;

use crate::base::{self, Chooser, Transcript};
use crate::extension::Extension;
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
        let extension = Extension {
            transcript: &transcript,
            round,
            stream: &[round],
        };
        let (keys, offset) = (self.base.keys(&transcript, &answer), self.base.choices());
        let unchecked =
            extension.receive(&keys, offset, count, request.matrix, request.choices_hash);
        // Which column failed would tell the receiver a choice, so all are checked before any branch.
        let expected: &[u8] = bytemuck::cast_slice(&unchecked.column_hashes);
        match expected.ct_eq(request.column_hashes.as_flattened()).into() {
            true => Ok(unchecked.keys),
            false => Err(Error::Inconsistent),
        }
    }
}

impl fmt::Debug for Sender {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sender").finish_non_exhaustive()
    }
}
