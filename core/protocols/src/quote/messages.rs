//! What goes between a device and the platform.

#![allow(missing_docs, reason = "a field is described by its message")]

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::EntryId;
use crate::envelope::XWingKey;

/// Everything that a device sends.
#[derive(Serialize, Deserialize)]
pub struct Request {
    /// The name of a parameter set.
    pub parameters: String,
    pub step: Step,
}

/// New steps go at the end: a step's number on the wire is its position.
#[derive(Serialize, Deserialize)]
pub enum Step {
    /// Gets the encrypted total, or with a `bill`, the billing provider's sealed receipt.
    Price {
        /// Whether the sum passes from provider to provider.
        chained: bool,
        key: ByteBuf,
        /// Empty, unless the last provider is asked for a bundle discount.
        relinearisation_key: ByteBuf,
        orders: Vec<Parcel>,
        bill: Option<Parcel>,
    },
    /// Gets a billing provider's signed one-time key. The commitment is to the bill's reply key.
    Key {
        provider: String,
        commitment: [u8; 32],
    },
    /// Gets the platform's one-time key, and each provider's rate under it, sealed to `reply_key`.
    Rates {
        measure: String,
        providers: Vec<String>,
        reply_key: [u8; 32],
    },
    /// The weighted sum of those rates. Gets nothing.
    Report { entry: EntryId, sum: ByteBuf },
    /// As `Rates`, where only nodes of release 1 seal to `reply_key`.
    XWingRates {
        measure: String,
        providers: Vec<String>,
        reply_key: [u8; 32],
        x_wing_key: XWingKey,
    },
}

/// Bytes that only one provider can open.
#[derive(Serialize, Deserialize)]
pub struct Parcel {
    pub provider: String,
    pub sealed: ByteBuf,
}

/// The reply to any step but a report.
#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// Only rates come with an entry and a key, or as several answers.
    Answers {
        entry: EntryId,
        key: ByteBuf,
        answers: Vec<ByteBuf>,
    },
    /// A provider gave no usable answer. A refusal has a note, sealed under the reply key.
    Failed {
        provider: String,
        cause: String,
        note: ByteBuf,
    },
}
