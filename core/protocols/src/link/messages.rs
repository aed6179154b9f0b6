//! What goes over the wire.

#![allow(missing_docs, reason = "a field is described by its message")]

use serde::{Deserialize, Serialize};

use crate::EntryId;

/// New steps go at the end: a step's number on the wire is its position.
#[derive(Serialize, Deserialize)]
pub enum Step<'a> {
    /// Asks for a link's entry, and gets [`Offered`]. The nonce tells a new link from a retry.
    Open {
        nonce: [u8; 16],
        is_post_quantum: bool,
    },
    /// The device's half of the base OTs. The reply is an empty message.
    SetUp {
        entry: EntryId,
        #[serde(with = "serde_bytes")]
        answer: &'a [u8],
    },
}

/// The link's entry, which expires at a Unix time, and the platform's half of its base OTs.
#[derive(Serialize, Deserialize)]
pub struct Offered<'a> {
    pub entry: EntryId,
    pub expires: u64,
    #[serde(with = "serde_bytes")]
    pub offer: &'a [u8],
}

/// A request for OTs, under keys that have been hashed forward `number` times.
#[derive(Serialize, Deserialize)]
pub struct Transfer<'a> {
    pub link: EntryId,
    pub number: u32,
    #[serde(with = "serde_bytes")]
    pub request: &'a [u8],
}
