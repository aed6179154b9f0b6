//! Sums over mobility providers, under one-time SEAL keys.
//!
//! - [`price`]: the device seals each provider's legs to it. Providers encrypt their figures, the
//!   platform or they themselves add them, and the device decrypts the total. A bundle multiplies
//!   that by a provider's encrypted discount.
//! - [`invoice`]: the same, under a billing provider's key.
//! - [`report`]: providers encrypt rates under the platform's key, and the device weighs them.
//!
//! [`provider`] is the edge node's side, apart from what SEAL does there. A [`certificate`] binds
//! a provider to its keys, and a [`voucher`] binds it to its part of an invoice.
//!
//! # What leaks
//!
//! The platform learns which providers took part, and which of them refused. A provider learns its
//! own legs, and where others' come between them. A billing provider learns how many took part. A
//! device learns any provider's price by asking for that provider alone, and can read a product's
//! factors by making a malformed key.

pub mod certificate;
pub mod invoice;
mod leg;
pub mod messages;
mod order;
mod own_legs;
pub mod price;
pub mod provider;
mod refusal;
pub mod report;
pub mod voucher;

use serde::{Deserialize, Serialize};
pub use veilway_seal::Scheme;
use veilway_seal::{Parameters, Purpose};

use crate::envelope::{Address, Recipient, XWingKey};
pub use leg::{Leg, Mode};
pub use order::answer;

/// The most itineraries in a request.
pub const MAX_ITINERARIES: usize = 16;
/// The most legs with a provider in an itinerary.
pub const MAX_LEGS: usize = 16;
/// The most legs with none.
pub const MAX_OWN_LEGS: usize = 48;
/// The slots of each itinerary: its price, seconds, metres and grams of CO2, then for each of the
/// last three the providers that do not know it, and then those whose price lacks tax.
pub const SLOTS: usize = 8;

/// Where the provider of a bundle says 1 for no discount, or 2 for one. A node of release 1 leaves
/// 0. It lies past the slots that any device requires to be empty, and is no price's slot.
pub fn discount_slot(itineraries: usize) -> usize {
    (itineraries + 1) * SLOTS + 1
}

/// The most providers in a request, and the largest figure. Together they fit the parameters.
pub fn limits(parameters: &Parameters) -> (usize, u64) {
    match parameters.purpose {
        Purpose::Sum => (8, 1_000_000_000),
        Purpose::Product => (4, 10_000_000),
        Purpose::Flooded => (8, 100_000),
    }
}

/// A provider, as the platform lists it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Provider {
    /// The operator's name for it.
    pub name: String,
    /// An ISO 4217 code.
    pub currency: String,
    /// The decimal places of that currency's minor unit.
    pub digits: u8,
    /// Its keys.
    #[serde(flatten)]
    pub address: Address,
    /// Its [`certificate`] for them, which the caller must have checked.
    #[serde(default, with = "hex")]
    pub certificate: Vec<u8>,
    /// The device's own choice, which no listing sets.
    #[serde(skip)]
    pub sealing: Sealing,
}

/// Which of a provider's keys a device seals to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Sealing {
    /// X25519, as an app of release 1 does.
    #[default]
    X25519,
    /// X25519, for want of a certificate. The envelope says so inside, where nobody can strip it.
    /// A node of release 1 overlooks that, and a later one learns that its key was withheld.
    Fallback,
    /// The key in its certificate.
    XWing(XWingKey),
    /// The same, and the envelope tells of an earlier fallback, which may never have been delivered.
    AfterFallback(XWingKey),
}

impl Provider {
    /// A node of release 1 is not. It also gives and checks no [`voucher`].
    pub fn is_certified(&self) -> bool {
        !self.certificate.is_empty()
    }

    fn is_post_quantum(&self) -> bool {
        matches!(self.recipient(), Recipient::XWing(_))
    }

    fn recipient(&self) -> Recipient<'_> {
        match &self.sealing {
            Sealing::X25519 | Sealing::Fallback => Recipient::X25519(&self.address.encryption_key),
            Sealing::XWing(key) | Sealing::AfterFallback(key) => Recipient::XWing(key),
        }
    }
}

/// Binds what is sealed or signed to its use, its parameters and a key.
fn context(what: &str, parameters: &Parameters, key: &[u8]) -> [u8; 32] {
    let mut hasher = blake3::Hasher::new_derive_key("veilway quote 1 context");
    hasher.update(format!("{}:{what}:{}:", what.len(), parameters.name).as_bytes());
    hasher.update(key).finalize().into()
}
