//! What goes over the wire. Each step checks the lengths of its own fields.

#![allow(missing_docs, reason = "a field is described by its message")]

use serde::{Deserialize, Serialize};

use super::{Enrolment, Model, Profile};
use crate::link::messages::Transfer;
use crate::{EntryId, Result, Seed, wire};

/// How a device is to make a template. For JL-CF, its bytes are those of the model alone.
pub struct Offer {
    pub model: Model,
    /// The platform's envelope key, which is empty unless it is for an attester.
    pub by_ot: Option<Vec<u8>>,
}

impl Offer {
    pub fn to_bytes(&self) -> Vec<u8> {
        let by_ot = self.by_ot.as_ref().map(wire::encode);
        [wire::encode(&self.model), by_ot.unwrap_or_default()].concat()
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (model, rest) = wire::decode_first::<Model>(bytes)?;
        Ok(Self {
            model: model.checked()?,
            by_ot: (!rest.is_empty()).then(|| wire::decode(rest)).transpose()?,
        })
    }
}

/// Everything that a device sends.
#[derive(Serialize, Deserialize)]
pub struct Request<'a> {
    pub user: &'a str,
    #[serde(borrow)]
    pub step: Step<'a>,
}

/// New steps go at the end: a step's number on the wire is its position. A grant is the ledger
/// entry by which the operator allows one change, and such a step's reply is empty.
#[derive(Serialize, Deserialize)]
pub enum Step<'a> {
    /// Stores a JL-CF template, or replaces this device's.
    Enrol {
        grant: EntryId,
        enrolment: Enrolment,
    },
    /// Deletes it.
    Delete { grant: EntryId },
    /// Forgets its failed attempts.
    Unlock { grant: EntryId },
    /// Starts an attempt, and gets [`Blinded`].
    Probe {
        profile: Profile,
        nonce: &'a str,
        #[serde(with = "serde_bytes")]
        probe: &'a [u8],
    },
    /// Release 1's form of [`Self::CheckedRelease`]. Gets [`Circuit`].
    Release {
        entry: EntryId,
        #[serde(with = "serde_bytes")]
        transfer: &'a [u8],
    },
    /// Release 1's form of [`Self::PaddedFinish`]. Gets [`Verdict`].
    Finish {
        entry: EntryId,
        #[serde(with = "serde_bytes")]
        continuation: &'a [u8],
        label: [u8; 16],
    },
    /// One OT per bit of the masked scores. Gets [`CheckedCircuit`].
    CheckedRelease {
        entry: EntryId,
        #[serde(with = "serde_bytes")]
        transfer: &'a [u8],
    },
    /// The circuit's output. Gets [`PaddedVerdict`].
    PaddedFinish {
        entry: EntryId,
        #[serde(with = "serde_bytes")]
        continuation: &'a [u8],
        label: [u8; 16],
    },
    /// One OT per bit of a template. Gets a [`Shared`] for its values, and one for their MACs.
    Share {
        grant: EntryId,
        enrolment: Enrolment,
        #[serde(borrow)]
        transfer: Transfer<'a>,
    },
    /// As [`Self::Enrol`], for a template of which the device has stored its share.
    Confirm {
        grant: EntryId,
        enrolment: Enrolment,
    },
    /// Starts an attempt by OT, with one per bit of the probe. Gets [`Multiplied`].
    Multiply {
        profile: Profile,
        nonce: &'a str,
        #[serde(borrow)]
        transfer: Transfer<'a>,
        #[serde(with = "serde_bytes")]
        signature: &'a [u8],
    },
    /// One OT per bit of the device's share of the score. Gets [`Compared`].
    Compare {
        entry: EntryId,
        #[serde(with = "serde_bytes")]
        continuation: &'a [u8],
        cross_terms: [u8; 8],
        #[serde(borrow)]
        transfer: Transfer<'a>,
    },
    /// The hash of the circuit's output, the score's MAC and the proof of length. Gets [`PaddedVerdict`].
    Decide {
        entry: EntryId,
        #[serde(with = "serde_bytes")]
        continuation: &'a [u8],
        evidence: [u8; 32],
    },
}

/// Products with a template's values, and what turns the device's part of each into its share.
#[derive(Serialize, Deserialize)]
pub struct Shared<'a> {
    #[serde(with = "serde_bytes")]
    pub corrections: &'a [u8],
    #[serde(with = "serde_bytes")]
    pub shifts: &'a [u8],
}

/// An attempt's entry, and the probe's products with β and with both parts of the platform's
/// share. The continuation is the platform's sums, sealed.
#[derive(Serialize, Deserialize)]
pub struct Multiplied<'a> {
    pub entry: EntryId,
    #[serde(with = "serde_bytes")]
    pub length_corrections: &'a [u8],
    #[serde(with = "serde_bytes")]
    pub score_corrections: &'a [u8],
    #[serde(with = "serde_bytes")]
    pub mac_corrections: &'a [u8],
    #[serde(with = "serde_bytes")]
    pub continuation: &'a [u8],
}

/// The comparison, and the product of the device's share of the score with α.
#[derive(Serialize, Deserialize)]
pub struct Compared<'a> {
    #[serde(borrow)]
    pub circuit: Circuit<'a>,
    #[serde(with = "serde_bytes")]
    pub mac_corrections: &'a [u8],
}

/// An attempt's entry, the platform's half of its base OTs, and the encrypted masked scores.
#[derive(Serialize, Deserialize)]
pub struct Blinded<'a> {
    pub entry: EntryId,
    #[serde(with = "serde_bytes")]
    pub offer: &'a [u8],
    #[serde(with = "serde_bytes")]
    pub scores: &'a [u8],
}

/// The whole circuit, with nothing to decode it by. A seed stands for the platform's input labels,
/// and the continuation is what it needs to read the output, sealed.
#[derive(Serialize, Deserialize)]
pub struct Circuit<'a> {
    #[serde(with = "serde_bytes")]
    pub corrections: &'a [u8],
    #[serde(with = "serde_bytes")]
    pub tables: &'a [u8],
    pub label_seed: Seed,
    #[serde(with = "serde_bytes")]
    pub continuation: &'a [u8],
}

/// A circuit, and the [`label_hash`] of each output label. They are sorted, which says nothing of
/// which is which.
#[derive(Serialize, Deserialize)]
pub struct CheckedCircuit<'a> {
    #[serde(borrow)]
    pub circuit: Circuit<'a>,
    pub output_hashes: [[u8; 32]; 2],
}

/// The signed assertion if the face was accepted, and else as many spaces.
#[derive(Serialize, Deserialize)]
pub struct PaddedVerdict {
    accepted: bool,
    assertion: String,
}

impl PaddedVerdict {
    /// `assertion` is the one that an accepted face would get.
    pub fn new(accepted: bool, assertion: &str) -> Self {
        let assertion = if accepted {
            assertion.into()
        } else {
            " ".repeat(assertion.len())
        };
        Self {
            accepted,
            assertion,
        }
    }

    pub fn assertion(self) -> Option<String> {
        self.accepted.then_some(self.assertion)
    }
}

/// The signed assertion, if the face was accepted.
#[derive(Serialize, Deserialize)]
pub struct Verdict {
    pub assertion: Option<String>,
}

/// The bytes of `user`'s request.
pub fn request(user: &str, step: Step) -> Vec<u8> {
    wire::encode(&Request { user, step })
}

/// Commits the platform to an output label, without giving it away.
pub fn label_hash(label: &[u8; 16]) -> [u8; 32] {
    blake3::derive_key("veilway face 2 output label", label)
}

/// What a probe's proof is bound to, besides the key.
pub fn context(user: &str, nonce: &str) -> [u8; 32] {
    blake3::derive_key("veilway face 1 context", &wire::encode(&(user, nonce)))
}
