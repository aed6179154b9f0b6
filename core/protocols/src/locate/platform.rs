//! The platform's side. Each function answers one step.
//!
//! `secret` is the ledger entry's, and is the same at each of its steps. The caller must have
//! claimed the step for this very request, on an entry of the right mode whose earlier steps were
//! answered, and must burn the entry after any error.

use veilway_garbling::Garbler;
use veilway_ot::Sender;
use veilway_paillier::{CIPHERTEXT_BYTES, Packing, PublicKey, encrypt_masks};
use zeroize::Zeroizing;

use super::direct::{LABELS_ROUND, SHARES_ROUND};
use super::selection::bits;
use super::shape::{DISTANCE_BITS, VALUE_BITS};
use super::{RadioMap, Shape, messages};
use crate::error::require;
use crate::labels::{expand_labels, flip};
use crate::{EntryId, Result, Seed, derive, sealing, wire};

/// Starts a direct fix.
pub fn open(entry: EntryId, secret: &Seed) -> Vec<u8> {
    wire::encode(&messages::Opened {
        entry,
        offer: &sender(secret).offer(),
    })
}

/// Shares V·f with the device.
pub fn shares(map: &RadioMap, secret: &Seed, transfer: &[u8]) -> Result<Vec<u8>> {
    let count = VALUE_BITS * map.venue().shape().columns;
    let mut corrections = Vec::new();
    let keys = sender(secret).extend(SHARES_ROUND, count, transfer)?;
    let share = Zeroizing::new(keys.send_product(map.rows(), &mut corrections));
    let continuation = &continuation(secret, &share);
    Ok(wire::encode(&messages::Shares {
        corrections: &corrections,
        continuation,
    }))
}

/// Ends a direct fix.
pub fn release_direct(
    map: &RadioMap,
    secret: &Seed,
    continuation: &[u8],
    transfer: &[u8],
) -> Result<Vec<u8>> {
    let shape = map.venue().shape();
    let input = input(map, secret, continuation, &vec![0; shape.columns], 0)?;
    let keys = sender(secret).extend(LABELS_ROUND, shape.input_bits(), transfer)?;
    let (key, request) = (derive(secret, "direct circuit"), [continuation, transfer]);
    let whole = (map.venue().selection()).garble_whole(&key, request, keys, &input);
    Ok(wire::encode(&whole.message()))
}

/// Checks a device's Paillier key, and returns how many masks a batch of `fixes` under it takes.
pub fn check_batch(shape: Shape, key: &[u8], proof: &[u8], fixes: u8) -> Result<usize> {
    PublicKey::from_bytes(key)?.verify(proof)?;
    Ok(packing(shape, fixes)?.reply_ciphertexts())
}

/// The first `count` masks of a batch's entry, under a key that passed [`check_batch`].
pub fn masks(key: &[u8], secret: &Seed, count: usize) -> Result<Vec<u8>> {
    Ok(encrypt_masks(
        &PublicKey::from_bytes(key)?,
        &derive(secret, "masks"),
        0..count,
    ))
}

/// A batch that has passed [`check_batch`], as its ledger entry records it.
pub struct BatchTerms<'a> {
    /// The device's Paillier modulus.
    pub key: &'a [u8],
    /// The slots in the batch.
    pub fixes: u8,
}

/// Shares V·a with the device, for each a in the batch.
///
/// `ready` is any number of this entry's [`masks`]. The rest are computed here.
pub fn batch(
    map: &RadioMap,
    (entry, expires): (EntryId, u64),
    secret: &Seed,
    terms: BatchTerms,
    ciphertexts: &[u8],
    ready: &[u8],
) -> Result<Vec<u8>> {
    let key = PublicKey::from_bytes(terms.key)?;
    let packing = packing(map.venue().shape(), terms.fixes)?;
    let masks = || {
        let needed = packing.reply_ciphertexts();
        let kept = needed.min(ready.len() / CIPHERTEXT_BYTES);
        let rest = Zeroizing::new(encrypt_masks(&key, &derive(secret, "masks"), kept..needed));
        [&ready[..kept * CIPHERTEXT_BYTES], &rest].concat()
    };
    let ciphertexts = &packing.multiply(&key, map.rows(), ciphertexts, masks)?;
    Ok(wire::encode(&messages::Batch {
        entry,
        expires,
        ciphertexts,
    }))
}

/// Moves the platform's share for one slot of a batch to a new entry, that of a stocked fix.
pub fn slot(
    shape: Shape,
    (batch_secret, terms): (&Seed, BatchTerms),
    slot: u8,
    entry: EntryId,
    secret: &Seed,
) -> Result<Vec<u8>> {
    require(slot < terms.fixes, || "the batch has no such slot".into())?;
    let (key, masks) = (
        PublicKey::from_bytes(terms.key)?,
        derive(batch_secret, "masks"),
    );
    let share = Zeroizing::new(packing(shape, terms.fixes)?.mask_share(&key, &masks, slot.into()));
    Ok(wire::encode(&messages::SlotOpened {
        entry,
        offer: &sender(secret).offer(),
        continuation: &continuation(secret, &share),
    }))
}

/// Garbles a stocked fix's circuit.
pub fn circuit(map: &RadioMap, secret: &Seed, transfer: &[u8]) -> Result<Vec<u8>> {
    let count = map.venue().shape().input_bits();
    let keys = sender(secret).extend(LABELS_ROUND, count, transfer)?;
    let zeros = expand_labels(&derive(secret, "zero labels"), count);
    let selection = map.venue().selection();
    let garbled = selection.garble(garbler(secret), keys, &zeros, &derive(secret, "decoding"));
    Ok(wire::encode(&garbled.message()))
}

/// Ends a stocked fix.
pub fn release_stock(
    map: &RadioMap,
    secret: &Seed,
    continuation: &[u8],
    masked_scan: &[u8],
) -> Result<Vec<u8>> {
    let columns = map.venue().shape().columns;
    let masked = wire::unpack_words(masked_scan, columns + 1)?;
    let input = input(
        map,
        secret,
        continuation,
        &masked[..columns],
        masked[columns],
    )?;
    let zeros = expand_labels(&derive(secret, "zero labels"), input.len());
    Ok(wire::encode(&messages::StockRelease {
        labels: bytemuck::cast_slice(&flip(zeros, &garbler(secret), &input)),
        decoding_key: *derive(secret, "decoding"),
    }))
}

/// The platform's input: ‖V_i‖² − 2·V_i·e + g − 2·share for each row.
fn input(
    map: &RadioMap,
    secret: &Seed,
    continuation: &[u8],
    e: &[u16],
    g: u16,
) -> Result<Zeroizing<Vec<bool>>> {
    let share = sealing::open(&derive(secret, "continuation"), continuation)?;
    let mut words = Zeroizing::new(wire::unpack_words(&share, map.rows().len())?);
    for (word, distance) in words.iter_mut().zip(map.distances(e, g)) {
        *word = distance.wrapping_sub(*word << 1);
    }
    Ok(bits(words.iter().copied(), DISTANCE_BITS))
}

fn continuation(secret: &Seed, share: &[u16]) -> Vec<u8> {
    sealing::seal(
        &derive(secret, "continuation"),
        &Zeroizing::new(wire::pack_words(share)),
    )
}

fn sender(secret: &Seed) -> Sender {
    Sender::new(&derive(secret, "transfer"))
}

fn garbler(secret: &Seed) -> Garbler {
    Garbler::new(&derive(secret, "garbler"))
}

pub(super) fn packing(shape: Shape, fixes: u8) -> Result<Packing> {
    Ok(Packing::new(shape.rows, shape.columns, fixes.into())?)
}
