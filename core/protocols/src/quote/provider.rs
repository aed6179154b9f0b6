//! An edge node's envelopes: what it opens, signs and seals.

use veilway_seal::{Parameters, SecretKey};
use zeroize::Zeroizing;

use super::context;
use super::order::padded;
use crate::envelope::{self, Identity, Recipient, XWingKey};
use crate::{Result, Seed, derive, sealing};

/// One of a node's keys. All of its replicas have the same, and so keep nothing between steps.
pub struct NodeKey {
    /// What it opens and signs with.
    pub identity: Identity,
    billing: Zeroizing<Seed>,
}

impl NodeKey {
    /// The key that `seed` determines.
    pub fn new(seed: &Seed) -> Self {
        Self {
            identity: Identity::new(seed),
            billing: derive(seed, "billing"),
        }
    }

    /// The JSON of an order that was sealed beside `key`.
    pub fn open_order(
        &self,
        parameters: &Parameters,
        key: &[u8],
        sealed: &[u8],
    ) -> Result<Zeroizing<Vec<u8>>> {
        self.identity
            .open(&context("order", parameters, key), sealed)
    }

    /// The JSON of a bill.
    pub fn open_bill(&self, parameters: &Parameters, sealed: &[u8]) -> Result<Zeroizing<Vec<u8>>> {
        self.identity
            .open(&context("bill", parameters, &[]), sealed)
    }

    /// One invoice's public key, signed.
    pub fn billing_key(&self, parameters: &'static Parameters, commitment: &[u8; 32]) -> Vec<u8> {
        let seed = self.billing_seed(commitment);
        let key = SecretKey::generate(parameters, &seed).public_key(&seed);
        self.identity
            .sign(&context("billing key", parameters, commitment), &key)
    }

    /// That invoice's secret key. Only the device that asked for it knows the reply key.
    pub fn billing_secret(&self, parameters: &'static Parameters, reply_key: &Seed) -> SecretKey {
        SecretKey::generate(parameters, &self.billing_seed(&commitment(reply_key)))
    }

    /// Signs an encrypted rate, and seals it past the platform, which could decrypt it.
    pub fn seal_rate(
        &self,
        (parameters, key): (&Parameters, &[u8]),
        measure: &str,
        (reply_key, x_wing_key): (&[u8; 32], Option<&XWingKey>),
        rate: &[u8],
        seed: &Seed,
    ) -> Result<Vec<u8>> {
        let context = rate_context(parameters, key, measure, reply_key);
        envelope::seal(
            Recipient::best(reply_key, x_wing_key),
            &context,
            &self.identity.sign(&context, rate),
            seed,
        )
    }

    fn billing_seed(&self, commitment: &[u8; 32]) -> Zeroizing<Seed> {
        Zeroizing::new(blake3::keyed_hash(&self.billing, commitment).into())
    }
}

/// Seals a refusal or a receipt, as JSON, for the device.
pub fn seal_note(reply_key: &Seed, json: &[u8]) -> Vec<u8> {
    sealing::seal(reply_key, &padded(json.into()))
}

pub(super) fn commitment(reply_key: &Seed) -> [u8; 32] {
    *derive(reply_key, "commitment")
}

pub(super) fn rate_context(
    parameters: &Parameters,
    key: &[u8],
    measure: &str,
    reply_key: &[u8; 32],
) -> [u8; 32] {
    context(
        &format!("rate {measure} {}", hex::encode(reply_key)),
        parameters,
        key,
    )
}
