//! What goes over the wire. Each step checks the lengths of its own fields.

#![allow(missing_docs, reason = "a field is described by its message")]

use serde::{Deserialize, Serialize};

use super::MapVersion;
use crate::link::messages::Transfer;
use crate::{EntryId, Seed};

/// Everything that a device sends.
#[derive(Serialize, Deserialize)]
pub struct Request<'a> {
    /// The map that the device encoded its scan for.
    pub map: MapVersion,
    #[serde(borrow)]
    pub step: Step<'a>,
}

/// New steps go at the end: a step's number on the wire is its position.
#[derive(Serialize, Deserialize)]
pub enum Step<'a> {
    /// Asks for a direct fix's entry, and gets [`Opened`]. The nonce tells a new fix from a retry.
    Open { nonce: [u8; 16] },
    /// One OT per bit of the scan. Gets [`Shares`].
    Shares {
        entry: EntryId,
        #[serde(with = "serde_bytes")]
        transfer: &'a [u8],
    },
    /// One OT per bit of the device's input. Gets [`WholeCircuit`].
    DirectRelease {
        entry: EntryId,
        #[serde(with = "serde_bytes")]
        continuation: &'a [u8],
        #[serde(with = "serde_bytes")]
        transfer: &'a [u8],
    },
    /// A Paillier key, its proof, and the encrypted a of `fixes` future fixes. Gets [`Batch`].
    Batch {
        #[serde(with = "serde_bytes")]
        key: &'a [u8],
        #[serde(with = "serde_bytes")]
        proof: &'a [u8],
        fixes: u8,
        #[serde(with = "serde_bytes")]
        ciphertexts: &'a [u8],
    },
    /// Asks for the entry of one fix in a batch, and gets [`SlotOpened`].
    Slot { batch: EntryId, slot: u8 },
    /// One OT per bit of the device's input. Gets [`Circuit`].
    Circuit {
        entry: EntryId,
        #[serde(with = "serde_bytes")]
        transfer: &'a [u8],
    },
    /// e = f − a and then g = ‖f‖² − a0, two bytes a number. Gets [`StockRelease`].
    StockRelease {
        entry: EntryId,
        #[serde(with = "serde_bytes")]
        continuation: &'a [u8],
        #[serde(with = "serde_bytes")]
        masked_scan: &'a [u8],
    },
    /// Asks for a [`Ticket`], which replaces any that the device has for this venue.
    Ticket { nonce: [u8; 16] },
    /// The lattice query on a ticket, and one OT per bit of the device's shares. Gets [`Answer`].
    Query {
        entry: EntryId,
        #[serde(with = "serde_bytes")]
        query: &'a [u8],
        #[serde(borrow)]
        transfer: Transfer<'a>,
    },
}

/// A direct fix's entry, and the platform's half of its base OTs.
#[derive(Serialize, Deserialize)]
pub struct Opened<'a> {
    pub entry: EntryId,
    #[serde(with = "serde_bytes")]
    pub offer: &'a [u8],
}

/// The device's share of V·f. A continuation is the platform's share, sealed for the device to
/// bring back at release.
#[derive(Serialize, Deserialize)]
pub struct Shares<'a> {
    #[serde(with = "serde_bytes")]
    pub corrections: &'a [u8],
    #[serde(with = "serde_bytes")]
    pub continuation: &'a [u8],
}

/// The device's input labels, the garbled tables and the output tags.
#[derive(Serialize, Deserialize)]
pub struct Circuit<'a> {
    #[serde(with = "serde_bytes")]
    pub corrections: &'a [u8],
    #[serde(with = "serde_bytes")]
    pub tables: &'a [u8],
    #[serde(with = "serde_bytes")]
    pub tags: &'a [u8],
}

/// The platform knows its input when it garbles, so a seed stands for its labels.
#[derive(Serialize, Deserialize)]
pub struct WholeCircuit<'a> {
    #[serde(borrow)]
    pub circuit: Circuit<'a>,
    pub label_seed: Seed,
    pub decoding_key: Seed,
}

/// The device's encrypted shares of V·a. They and their fixes expire at a Unix time.
#[derive(Serialize, Deserialize)]
pub struct Batch<'a> {
    pub entry: EntryId,
    pub expires: u64,
    #[serde(with = "serde_bytes")]
    pub ciphertexts: &'a [u8],
}

/// A stocked fix's entry, the platform's half of its base OTs, and its continuation.
#[derive(Serialize, Deserialize)]
pub struct SlotOpened<'a> {
    pub entry: EntryId,
    #[serde(with = "serde_bytes")]
    pub offer: &'a [u8],
    #[serde(with = "serde_bytes")]
    pub continuation: &'a [u8],
}

/// The platform's input labels.
#[derive(Serialize, Deserialize)]
pub struct StockRelease<'a> {
    #[serde(with = "serde_bytes")]
    pub labels: &'a [u8],
    pub decoding_key: Seed,
}

/// The entry of one tiled fix, which expires at a Unix time, and its h_g.
#[derive(Serialize, Deserialize)]
pub struct Ticket {
    pub entry: EntryId,
    pub expires: u64,
    #[serde(with = "serde_bytes")]
    pub samples: Vec<u8>,
}

/// A tiled fix's circuit, and the ticket for the next fix.
#[derive(Serialize, Deserialize)]
pub struct Answer<'a> {
    #[serde(borrow)]
    pub whole: WholeCircuit<'a>,
    pub next: Ticket,
}

pub(super) fn request(venue: &super::Venue, step: Step) -> Vec<u8> {
    crate::wire::encode(&Request {
        map: venue.layout().version,
        step,
    })
}
