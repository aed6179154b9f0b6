//! The platform's side. `secret` is that of the link's entry.

use veilway_ot::SenderKeys;
use veilway_ot::link::{self, SenderLink, SetUp};

use super::Purpose;
use super::messages::{Offered, Transfer};
use crate::{EntryId, Result, Seed, derive, sealing, wire};

/// Answers `open`.
pub fn open((entry, expires): (EntryId, u64), secret: &Seed, is_post_quantum: bool) -> Vec<u8> {
    let set_up = SetUp {
        name: &entry,
        is_post_quantum,
    };
    wire::encode(&Offered {
        entry,
        expires,
        offer: &link::offer(set_up, &derive(secret, "base")),
    })
}

/// The platform's end of a link: its offset, and the keys of one transfer.
pub struct LinkKeys(SenderLink);

impl LinkKeys {
    /// Takes the answer in `set-up`. The keys are those of number 0, which no transfer has.
    pub fn set_up(
        entry: EntryId,
        secret: &Seed,
        is_post_quantum: bool,
        answer: &[u8],
    ) -> Result<Self> {
        let set_up = SetUp {
            name: &entry,
            is_post_quantum,
        };
        Ok(Self(SenderLink::new(
            set_up,
            &derive(secret, "base"),
            answer,
        )?))
    }

    /// Opens what [`Self::seal`] gave, and hashes the keys forward `steps` times.
    pub fn open(secret: &Seed, sealed: &[u8], steps: u16) -> Result<Self> {
        let mut keys = SenderLink::from_bytes(&sealing::open(&derive(secret, "row"), sealed)?)?;
        (0..steps).for_each(|_| keys.advance());
        Ok(Self(keys))
    }

    /// The bytes for the link's row.
    pub fn seal(&self, secret: &Seed) -> Vec<u8> {
        sealing::seal(&derive(secret, "row"), &self.0.to_bytes())
    }

    /// Checks a transfer of `count` OTs, and derives their keys. The ledger must already have
    /// closed the link to every other transfer.
    pub(crate) fn check(
        &self,
        purpose: Purpose,
        count: usize,
        transfer: &Transfer,
    ) -> Result<SenderKeys> {
        let context = purpose.context(transfer.link, transfer.number);
        Ok(self.0.extend(&context, count, transfer.request)?)
    }
}
