//! What goes over the wire. Each step checks the lengths of its own fields.

#![allow(missing_docs, reason = "a field is described by its message")]

use serde::{Deserialize, Serialize};

use super::{Enrolment, Profile};
use crate::{EntryId, Seed, wire};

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
    /// Stores a template, or replaces this device's.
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
/// and the continuation is both output labels, sealed.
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
