//! What is asked, and the link that carries it.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use serde::{Deserialize, Serialize};
use veilway_circuits::Circuit;
use zeroize::Zeroizing;

use crate::error::require;
use crate::{EntryId, Error, Result, Seed, contacts, derive, meet, scalar_product, wire};

const PREFIX: &str = "veilway://join/";
const MAX_LINK_BYTES: usize = 2_000;

/// What both sides will learn. New kinds go at the end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ask {
    /// When to meet.
    Meet(meet::MeetingTerms),
    /// The numbers that both have.
    Contacts(contacts::ContactsTerms),
    /// The scalar product of two vectors.
    Match(scalar_product::ProductTerms),
    /// The outputs of the Bristol Fashion file that has this SHA-256.
    Circuit(#[serde(with = "hex")] [u8; 32]),
}

/// Where a circuit's triples come from. All but the first trust the other side not to cheat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    /// The platform, with MACs.
    Authenticated,
    /// The platform, without.
    Dealer,
    /// Oblivious transfer between the two devices.
    Ot,
    /// The host's smartcard.
    Card,
}

/// What the guest agrees to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SessionTerms {
    /// The function.
    pub ask: Ask,
    /// Its triples, if it is a circuit.
    pub triples: Source,
}

/// Whoever has one can take the guest's place, so it must go to the guest alone.
#[derive(Clone, Serialize, Deserialize)]
pub struct Invitation {
    /// The platform's id for the session.
    pub session: EntryId,
    /// What authenticates the channel.
    pub secret: Zeroizing<Seed>,
    /// What is asked.
    pub terms: SessionTerms,
}

impl SessionTerms {
    /// The feature's name.
    pub fn kind(&self) -> &'static str {
        match self.ask {
            Ask::Meet(_) => "meet",
            Ask::Contacts(_) => "contacts",
            Ask::Match(_) => "match",
            Ask::Circuit(_) => "circuit",
        }
    }

    /// Checks them against their limits.
    pub fn check(&self) -> Result<()> {
        match &self.ask {
            Ask::Meet(terms) => terms.check(),
            Ask::Contacts(terms) => terms.check(self.triples == Source::Authenticated),
            Ask::Match(terms) => terms.check(),
            Ask::Circuit(_) => Ok(()),
        }
    }
}

impl Invitation {
    /// Its link, which is short enough for a QR code.
    pub fn link(&self) -> String {
        format!(
            "{PREFIX}{}",
            BASE64.encode(Zeroizing::new(wire::encode(self)))
        )
    }

    /// Stands for a circuit. The secret keeps the platform from guessing it.
    pub fn digest(&self, circuit: &Circuit) -> [u8; 32] {
        let (mut hasher, mut bytes) = (
            blake3::Hasher::new_keyed(&derive(&self.secret, "circuit")),
            Vec::new(),
        );
        circuit.words().for_each(|word| {
            bytes.extend_from_slice(&word.to_le_bytes());
            if bytes.len() == 1 << 16 {
                hasher.update(&bytes);
                bytes.clear();
            }
        });
        hasher.update(&bytes).finalize().into()
    }

    /// Reads a link, and checks its terms.
    pub fn from_link(link: &str) -> Result<Self> {
        let damaged = || Error::Invalid("this is no whole Veilway invitation".into());
        require(link.len() <= MAX_LINK_BYTES, || damaged().to_string())?;
        let bytes = BASE64
            .decode(link.trim().strip_prefix(PREFIX).ok_or_else(damaged)?)
            .map_err(|_| damaged())?;
        let invitation: Self = wire::decode(&Zeroizing::new(bytes)).map_err(|error| {
            if error == Error::Malformed {
                damaged()
            } else {
                error
            }
        })?;
        invitation.terms.check().map(|()| invitation)
    }
}
