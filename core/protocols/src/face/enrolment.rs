//! An encrypted template, made by the device or by a party that the operator trusts.

use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use serde::{Deserialize, Serialize};
use veilway_joye_libert::{PublicKey, Template};

use super::Model;
use crate::{Result, Seed, check_text, wire};

/// Names the key and the model of a template, so that a device knows which probe fits it.
pub type Profile = [u8; 32];

pub(super) fn profile(key: &[u8], model: &[u8; 32]) -> Profile {
    blake3::derive_key("veilway face 1 profile", &[model, key].concat())
}

/// What it takes to make a template for a device. None of it is secret.
#[derive(Serialize, Deserialize)]
pub struct Invitation {
    /// The device's public key.
    #[serde(with = "serde_bytes")]
    pub key: Vec<u8>,
    /// The operator's current model.
    pub model: Model,
}

/// What the platform stores.
#[derive(Clone, Serialize, Deserialize)]
pub struct Enrolment {
    /// The model's name.
    pub model: String,
    /// The model's digest.
    pub digest: [u8; 32],
    /// The device's public key.
    #[serde(with = "serde_bytes")]
    pub key: Vec<u8>,
    /// Catalano-Fiore pairs under that key.
    #[serde(with = "serde_bytes")]
    pub template: Vec<u8>,
    /// An Ed25519 signature of all this and the user id, or nothing.
    #[serde(with = "serde_bytes")]
    signature: Vec<u8>,
}

impl Invitation {
    /// Encrypts `embedding`. The seed must serve this call alone.
    pub fn enrolment(self, embedding: &[f64], seed: &Seed) -> Result<Enrolment> {
        let (model, key) = (self.model.checked()?, PublicKey::from_bytes(&self.key)?);
        Ok(Enrolment {
            template: Template::encrypt(&key, &model.encode(embedding)?, seed)?,
            digest: model.digest(),
            model: model.name,
            key: self.key,
            signature: Vec::new(),
        })
    }
}

impl Enrolment {
    /// Vouches that this is `user`'s face.
    pub fn attest(mut self, user: &str, signing_key: &Seed) -> Result<Self> {
        check_text("a user id", user)?;
        self.signature = SigningKey::from_bytes(signing_key)
            .sign(&self.statement(user))
            .to_bytes()
            .into();
        Ok(self)
    }

    /// Whether the holder of the Ed25519 key `attester` vouched for it as `user`'s.
    pub fn is_attested(&self, user: &str, attester: &[u8; 32]) -> bool {
        let verify = || {
            let signature = Signature::from_slice(&self.signature)?;
            VerifyingKey::from_bytes(attester)?.verify_strict(&self.statement(user), &signature)
        };
        verify().is_ok()
    }

    /// Checks the key, and that the template has this many values.
    pub fn check(&self, values: usize) -> Result<()> {
        Template::from_bytes(&PublicKey::from_bytes(&self.key)?, &self.template, values)?;
        Ok(())
    }

    /// What a probe for this template must name.
    pub fn profile(&self) -> Profile {
        profile(&self.key, &self.digest)
    }

    fn statement(&self, user: &str) -> Vec<u8> {
        let signed = (user, &self.model, self.digest, &self.key, &self.template);
        wire::encode(&("veilway face 1 attestation", signed))
    }
}
