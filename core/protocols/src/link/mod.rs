//! The link: 128 base OTs that a device runs once, and then draws all its OTs from.
//!
//! Set-up has two steps, `open` and `set-up`, on one ledger entry. After that, a feature's request
//! carries a numbered [`messages::Transfer`].
//!
//! # What leaks
//!
//! Whether a crafted transfer passes its check tells the device a bit of the platform's offset. So
//! the ledger lets a link have one check at a time, and none after one has failed.

pub mod device;
pub mod messages;
pub mod platform;

use crate::{EntryId, wire};

/// What a transfer is for. It passes its check for nothing else.
#[derive(Clone, Copy)]
pub struct Purpose<'a> {
    /// Such as `locate`.
    pub feature: &'a str,
    /// The entry whose step it is.
    pub entry: EntryId,
    /// The step's name.
    pub step: &'a str,
}

impl Purpose<'_> {
    /// What the streams, the challenge and the row hash of transfer `number` depend on.
    pub fn context(self, link: EntryId, number: u32) -> Vec<u8> {
        wire::encode(&(link, number, self.feature, self.entry, self.step))
    }
}
