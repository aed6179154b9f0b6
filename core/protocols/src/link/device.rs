//! The device's side.

use serde::{Deserialize, Serialize};
use veilway_ot::ReceiverKeys;
use veilway_ot::link::{ReceiverLink, SetUp};
use zeroize::Zeroizing;

use super::Purpose;
use super::messages::{Offered, Step, Transfer};
use crate::{EntryId, Result, Seed, derive, wire};

/// Waits for the offer.
pub struct Opening {
    is_post_quantum: bool,
    seed: Zeroizing<Seed>,
}

/// Waits to hear that the platform has the link too.
pub struct SettingUp(Link);

/// A link, as the device stores it. Its keys are those of the next transfer.
#[derive(Serialize, Deserialize)]
pub struct Link {
    id: EntryId,
    /// A Unix time.
    pub expires: u64,
    /// Whether its keys also rest on ML-KEM.
    pub is_post_quantum: bool,
    number: u32,
    #[serde(with = "stored_keys")]
    keys: ReceiverLink,
}

/// A request for OTs, and the keys that it chose.
pub(crate) struct Requested {
    link: EntryId,
    number: u32,
    request: Vec<u8>,
    pub keys: ReceiverKeys,
}

impl Opening {
    /// `seed` must serve this link only.
    pub fn new(is_post_quantum: bool, seed: &Seed) -> (Self, Vec<u8>) {
        let step = Step::Open {
            nonce: derive(seed, "nonce").as_chunks().0[0],
            is_post_quantum,
        };
        let state = Self {
            is_post_quantum,
            seed: derive(seed, "base"),
        };
        (state, wire::encode(&step))
    }

    /// Takes the reply to `open`, and returns the request for `set-up`.
    pub fn next(self, reply: &[u8]) -> Result<(SettingUp, Vec<u8>)> {
        let offered: Offered = wire::decode(reply)?;
        let (entry, is_post_quantum) = (offered.entry, self.is_post_quantum);
        let set_up = SetUp {
            name: &entry,
            is_post_quantum,
        };
        let (mut keys, answer) = ReceiverLink::new(set_up, &self.seed, offered.offer)?;
        keys.advance();
        let link = Link {
            id: entry,
            expires: offered.expires,
            is_post_quantum,
            number: 1,
            keys,
        };
        let answer = &answer;
        Ok((
            SettingUp(link),
            wire::encode(&Step::SetUp { entry, answer }),
        ))
    }
}

impl SettingUp {
    /// Takes the reply to `set-up`.
    pub fn finish(self, reply: &[u8]) -> Result<Link> {
        wire::decode(reply).map(|()| self.0)
    }
}

impl Link {
    /// Requests one OT per choice, and moves on. Store the link before the request is sent, so that
    /// a stolen phone cannot open it. The seed must be fresh.
    pub(crate) fn request(&mut self, purpose: Purpose, seed: &Seed, choices: &[bool]) -> Requested {
        let (link, number) = (self.id, self.number);
        let (request, keys) = (self.keys).extend(&purpose.context(link, number), seed, choices);
        self.keys.advance();
        self.number = number.wrapping_add(1);
        Requested {
            link,
            number,
            request,
            keys,
        }
    }
}

impl Requested {
    pub fn message(&self) -> Transfer<'_> {
        Transfer {
            link: self.link,
            number: self.number,
            request: &self.request,
        }
    }
}

mod stored_keys {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};
    use veilway_ot::link::ReceiverLink;

    pub fn serialize<S: Serializer>(keys: &ReceiverLink, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_bytes(keys.as_bytes())
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<ReceiverLink, D::Error> {
        ReceiverLink::from_bytes(Deserialize::deserialize(from)?).map_err(D::Error::custom)
    }
}
