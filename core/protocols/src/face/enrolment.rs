//! A new template, made by the device or by a party that the operator trusts.

use ed25519_dalek::{PUBLIC_KEY_LENGTH, Signer, SigningKey};
use serde::{Deserialize, Serialize};
use veilway_joye_libert::{PublicKey, Template};

use super::Model;
use crate::envelope::is_signed;
use crate::{Result, Seed, check_text, wire};

/// Names the key and the model of a template, so that a device knows which probe fits it.
pub type Profile = [u8; 32];

pub(super) fn profile(key: &[u8], model: &[u8; 32]) -> Profile {
    blake3::derive_key("veilway face 1 profile", &[model, key].concat())
}

/// How a template is kept and compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    /// Shared, and compared by OT.
    Ot,
    /// Encrypted, by Joye-Libert with Catalano-Fiore.
    JlCf,
}

impl Protocol {
    /// That of a template with this public key. No Joye-Libert key is as short as an Ed25519 one.
    pub fn of_key(key: &[u8]) -> Self {
        match key.len() {
            PUBLIC_KEY_LENGTH => Self::Ot,
            _ => Self::JlCf,
        }
    }
}

/// What it takes to make a JL-CF template for a device. None of it is secret.
#[derive(Serialize, Deserialize)]
pub struct Invitation {
    /// The device's public key.
    #[serde(with = "serde_bytes")]
    pub key: Vec<u8>,
    /// The operator's current model.
    pub model: Model,
}

/// What the platform is given to store.
#[derive(Clone, Serialize, Deserialize)]
pub struct Enrolment {
    /// The model's name.
    pub model: String,
    /// The model's digest.
    pub digest: [u8; 32],
    /// The device's public key.
    #[serde(with = "serde_bytes")]
    pub key: Vec<u8>,
    /// Catalano-Fiore pairs under that key, or by OT, where the platform's share comes from.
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
        let template = Template::encrypt(&key, &model.encode(embedding)?, seed)?;
        Ok(Enrolment::new(&model, self.key, template))
    }
}

impl Enrolment {
    pub(super) fn new(model: &Model, key: Vec<u8>, template: Vec<u8>) -> Self {
        Self {
            model: model.name.clone(),
            digest: model.digest(),
            key,
            template,
            signature: Vec::new(),
        }
    }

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
        is_signed(attester, &self.statement(user), &self.signature)
    }

    /// Checks a JL-CF key, and that the template has this many values.
    pub fn check(&self, values: usize) -> Result<()> {
        Template::from_bytes(&PublicKey::from_bytes(&self.key)?, &self.template, values)?;
        Ok(())
    }

    /// What a probe for this template must name. A share fits only the enrolment that made it.
    pub fn profile(&self) -> Profile {
        match Protocol::of_key(&self.key) {
            Protocol::Ot => profile(&[&self.key[..], &self.template].concat(), &self.digest),
            Protocol::JlCf => profile(&self.key, &self.digest),
        }
    }

    fn statement(&self, user: &str) -> Vec<u8> {
        let signed = (user, &self.model, self.digest, &self.key, &self.template);
        wire::encode(&("veilway face 1 attestation", signed))
    }
}
