//! The device's side of stocked fixes. Each step returns the next state and its request.
//!
//! A [`Slot`] and a [`StockedFix`] can be stored. A stored copy must be destroyed before the value
//! takes its next step: two scans under one a reveal their difference to the platform.

use serde::{Deserialize, Serialize};
use veilway_blocks::Prg;
use veilway_ot::{Receiver, ReceiverKeys};
use veilway_paillier::{Packing, SecretKey};
use zeroize::Zeroizing;

use super::direct::LABELS_ROUND;
use super::encoding::squared_length;
use super::messages::{self, Step, request};
use super::platform::packing;
use super::selection::{device_input, read_labels};
use super::{Fingerprint, Fix, Venue};
use crate::labels::Labels;
use crate::{EntryId, Result, Seed, derive, wire};

/// The most fixes in a batch. A full batch costs the least per fix.
pub const FULL_BATCH: u8 = Packing::MAX_VECTORS as u8;

/// Waits for a batch's shares.
pub struct Batching<'a> {
    key: &'a SecretKey,
    packing: Packing,
    seed: Zeroizing<Seed>,
}

/// The shares for one future fix, which has no circuit yet.
#[derive(Serialize, Deserialize)]
pub struct Slot {
    batch: EntryId,
    index: u8,
    /// The Unix time from which the platform refuses it.
    pub expires: u64,
    seed: Zeroizing<Seed>,
    share: Zeroizing<Vec<u8>>,
}

/// Waits for a slot's entry.
pub struct Opening<'a> {
    venue: &'a Venue,
    slot: Slot,
}

/// Waits for a slot's circuit.
pub struct Garbling {
    slot: Slot,
    entry: EntryId,
    continuation: Vec<u8>,
    keys: ReceiverKeys,
}

/// Everything for a fix in one round trip.
#[derive(Serialize, Deserialize)]
pub struct StockedFix {
    entry: EntryId,
    /// The Unix time from which the platform refuses it.
    pub expires: u64,
    seed: Zeroizing<Seed>,
    #[serde(with = "serde_bytes")]
    continuation: Vec<u8>,
    #[serde(with = "secret_bytes")]
    labels: Zeroizing<Vec<u8>>,
    #[serde(with = "serde_bytes")]
    tables: Vec<u8>,
    #[serde(with = "serde_bytes")]
    tags: Vec<u8>,
}

/// Waits for the platform's labels.
pub struct Releasing<'a> {
    venue: &'a Venue,
    fix: StockedFix,
}

impl<'a> Batching<'a> {
    /// Starts a batch of 1 to [`FULL_BATCH`] fixes. `seed` must serve this batch only.
    pub fn new(
        venue: &Venue,
        key: &'a SecretKey,
        fixes: u8,
        seed: &Seed,
    ) -> Result<(Self, Vec<u8>)> {
        let (packing, columns) = (packing(venue.shape(), fixes)?, venue.shape().columns);
        let vector = |index| mask(&slot_seed(seed, index), venue)[..columns].to_vec();
        let vectors = Zeroizing::new(Vec::from_iter((0..fixes).map(vector)));
        let step = Step::Batch {
            key: &key.public_key().to_bytes(),
            proof: &key.prove(),
            fixes,
            ciphertexts: &packing.encrypt(key, &vectors, &derive(seed, "encryption")),
        };
        Ok((
            Self {
                key,
                packing,
                seed: Zeroizing::new(*seed),
            },
            request(venue, step),
        ))
    }

    /// Takes the reply to `batch`.
    pub fn finish(self, reply: &[u8]) -> Result<Vec<Slot>> {
        let messages::Batch {
            entry,
            expires,
            ciphertexts,
        } = wire::decode(reply)?;
        let shares = Zeroizing::new(self.packing.decrypt(self.key, ciphertexts)?);
        let slots = (0..).zip(shares.iter()).map(|(index, share)| Slot {
            batch: entry,
            index,
            expires,
            seed: slot_seed(&self.seed, index),
            share: Zeroizing::new(wire::pack_words(share)),
        });
        Ok(slots.collect())
    }
}

impl Slot {
    /// Returns the request for `slot`.
    pub fn open(self, venue: &Venue) -> (Opening<'_>, Vec<u8>) {
        let request = request(
            venue,
            Step::Slot {
                batch: self.batch,
                slot: self.index,
            },
        );
        (Opening { venue, slot: self }, request)
    }
}

impl Opening<'_> {
    /// Takes the reply to `slot`, and returns the request for `circuit`.
    pub fn next(self, reply: &[u8]) -> Result<(Garbling, Vec<u8>)> {
        let Self { venue, slot } = self;
        let messages::SlotOpened {
            entry,
            offer,
            continuation,
        } = wire::decode(reply)?;
        let share = Zeroizing::new(wire::unpack_words(&slot.share, venue.shape().rows)?);
        let input = device_input(mask(&slot.seed, venue)[venue.shape().columns], &share);
        let receiver = Receiver::new(&derive(&slot.seed, "transfer"), offer)?;
        let (transfer, keys) = receiver.extend(LABELS_ROUND, &input);
        let request = request(
            venue,
            Step::Circuit {
                entry,
                transfer: &transfer,
            },
        );
        Ok((
            Garbling {
                slot,
                entry,
                continuation: continuation.to_vec(),
                keys,
            },
            request,
        ))
    }
}

impl Garbling {
    /// Takes the reply to `circuit`.
    pub fn finish(self, reply: &[u8]) -> Result<StockedFix> {
        let messages::Circuit {
            corrections,
            tables,
            tags,
        } = wire::decode(reply)?;
        let labels = Labels::new(self.keys.receive_labels(corrections)?);
        Ok(StockedFix {
            entry: self.entry,
            expires: self.slot.expires,
            seed: self.slot.seed,
            continuation: self.continuation,
            labels: Zeroizing::new(bytemuck::cast_slice(&labels).to_vec()),
            tables: tables.to_vec(),
            tags: tags.to_vec(),
        })
    }
}

impl StockedFix {
    /// Returns the request for `release`. `fingerprint` must be of [`Venue::signals`].
    pub fn spend<'a>(
        self,
        venue: &'a Venue,
        fingerprint: &Fingerprint,
    ) -> (Releasing<'a>, Vec<u8>) {
        let (scan, length) = (venue.dense(fingerprint), squared_length(fingerprint) as u16);
        let mask = mask(&self.seed, venue);
        let pairs = scan.iter().chain([&length]).zip(mask.iter());
        let masked = Vec::from_iter(pairs.map(|(value, mask)| value.wrapping_sub(*mask)));
        let step = Step::StockRelease {
            entry: self.entry,
            continuation: &self.continuation,
            masked_scan: &wire::pack_words(&masked),
        };
        let request = request(venue, step);
        (Releasing { venue, fix: self }, request)
    }
}

impl Releasing<'_> {
    /// Takes the reply to `release`.
    pub fn finish(self, reply: &[u8]) -> Result<Fix> {
        let messages::StockRelease {
            labels,
            decoding_key,
        } = wire::decode(reply)?;
        let (own, theirs) = (read_labels(&self.fix.labels)?, read_labels(labels)?);
        let selection = self.venue.selection();
        let rows = selection.evaluate(
            &self.fix.tables,
            &self.fix.tags,
            [&own, &theirs],
            &decoding_key,
        )?;
        Ok(self.venue.fix(rows))
    }
}

fn slot_seed(batch_seed: &Seed, index: u8) -> Zeroizing<Seed> {
    derive(batch_seed, &format!("slot {index}"))
}

/// a and then a0. All 16 bits are uniform, so the masked scan is too, though the sums need fewer.
fn mask(slot_seed: &Seed, venue: &Venue) -> Zeroizing<Vec<u16>> {
    let count = venue.shape().columns + 1;
    let mut bytes = Zeroizing::new(vec![0; 2 * count]);
    Prg::new(derive(slot_seed, "mask").as_chunks().0[0].into()).fill(&mut bytes);
    Zeroizing::new(wire::unpack_words(&bytes, count).expect("two bytes a number"))
}

/// Copies bytes whole, where serde would visit each one.
mod secret_bytes {
    use serde::{Deserializer, Serializer};
    use zeroize::Zeroizing;

    pub fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(bytes)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<Zeroizing<Vec<u8>>, D::Error> {
        serde_bytes::deserialize(from).map(Zeroizing::new)
    }
}
