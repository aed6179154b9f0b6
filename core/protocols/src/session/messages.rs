//! What goes between a device and the platform, apart from what is only relayed.

#![allow(missing_docs, reason = "a field is described by its message")]

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::deal::Order;
use crate::EntryId;
use crate::envelope::XWingKey;

/// New steps go at the end: a step's number on the wire is its position.
#[derive(Serialize, Deserialize)]
pub enum Step {
    /// The host starts a session, and gets [`Admitted`]. The nonce tells a new one from a retry.
    Open { nonce: [u8; 16] },
    /// The guest takes its place, and gets [`Admitted`].
    Join {
        session: EntryId,
        identity_key: [u8; 32],
    },
    /// The host asks for triples, and gets [`Dealt`].
    Deal(Order),
    /// It asks for a later piece of their corrections, and gets just that.
    Triples { entry: EntryId, piece: u8 },
    /// A device's first message of a scalar product with a provider. Gets a quote's reply.
    Provider {
        provider: String,
        vector: String,
        query: ByteBuf,
    },
    /// As `Join`, with the key that the dealer must seal the guest's seeds to.
    XWingJoin {
        session: EntryId,
        identity_key: [u8; 32],
        x_wing_key: XWingKey,
    },
    /// As `Deal`, with the key that the dealer must seal the host's seeds to.
    XWingDeal { order: Order, x_wing_key: XWingKey },
}

/// The ticket admits its holder to the relay.
#[derive(Serialize, Deserialize)]
pub struct Admitted {
    pub session: EntryId,
    pub ticket: String,
    pub dealer_key: [u8; 32],
}

/// The certificate is for both sides, and the corrections are the host's.
#[derive(Serialize, Deserialize)]
pub struct Dealt<'a> {
    pub entry: EntryId,
    #[serde(with = "serde_bytes")]
    pub certificate: &'a [u8],
    #[serde(with = "serde_bytes")]
    pub masks: &'a [u8],
    #[serde(with = "serde_bytes")]
    pub first_piece: &'a [u8],
}
