//! What goes between a device and an attester, in either protocol.
//!
//! JL-CF's messages are those of release 1, which begin with a length that is never 0. Those of OT
//! follow a 0.

use serde::Serialize;

use super::ot::enrolment as ot;
use super::{Enrolment, enrolment as jl_cf};
use crate::{Result, Seed, wire};

const BY_OT: u8 = 0;

/// What it takes to make a template for a device. None of it is secret.
pub enum Invitation {
    /// For one that is shared.
    Ot(ot::Invitation),
    /// For one that is encrypted.
    JlCf(jl_cf::Invitation),
}

/// A template that an attester has made and signed.
pub enum Attestation {
    /// Both shares, each in an envelope.
    Ot(ot::Attestation),
    /// The ciphertexts.
    JlCf(Enrolment),
}

impl Invitation {
    /// The bytes for the attester.
    pub fn to_bytes(&self) -> Vec<u8> {
        match self {
            Self::Ot(invitation) => encode_by_ot(invitation),
            Self::JlCf(invitation) => wire::encode(invitation),
        }
    }

    /// Reads what [`Self::to_bytes`] gave.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        match wire::decode_first(bytes)? {
            (BY_OT, rest) => wire::decode(rest).map(Self::Ot),
            _ => wire::decode(bytes).map(Self::JlCf),
        }
    }

    /// Vouches with an Ed25519 key that `embedding` is `user`'s. The seed must serve this call alone.
    pub fn attest(
        self,
        embedding: &[f64],
        (user, signing_key): (&str, &Seed),
        seed: &Seed,
    ) -> Result<Attestation> {
        Ok(match self {
            Self::Ot(invitation) => {
                let mut attestation = invitation.attestation(embedding, user, seed)?;
                attestation.enrolment = attestation.enrolment.attest(user, signing_key)?;
                Attestation::Ot(attestation)
            }
            Self::JlCf(invitation) => {
                let enrolment = invitation.enrolment(embedding, seed)?;
                Attestation::JlCf(enrolment.attest(user, signing_key)?)
            }
        })
    }
}

impl Attestation {
    /// The bytes for the device.
    pub fn to_bytes(&self) -> Vec<u8> {
        match self {
            Self::Ot(attestation) => encode_by_ot(attestation),
            Self::JlCf(enrolment) => wire::encode(enrolment),
        }
    }

    /// Reads what [`Self::to_bytes`] gave.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        match wire::decode_first(bytes)? {
            (BY_OT, rest) => wire::decode(rest).map(Self::Ot),
            _ => wire::decode(bytes).map(Self::JlCf),
        }
    }
}

fn encode_by_ot(message: &impl Serialize) -> Vec<u8> {
    [wire::encode(&BY_OT), wire::encode(message)].concat()
}
