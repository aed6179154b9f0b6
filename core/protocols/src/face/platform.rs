//! The platform's side of a JL-CF login. Each function answers one step.
//!
//! `secret` is the attempt's, and is the same at each of its steps. The caller must have counted
//! the attempt, must have claimed the step for this very request after answering the one before,
//! and must burn the entry after any error.

use veilway_blocks::Block;
use veilway_joye_libert::{Blinding, Probe, PublicKey, Template};
use veilway_ot::Sender;
use zeroize::Zeroizing;

use super::decision::{CIRCUIT, DEVICE_BITS, platform_input};
use super::garbled::Garbled;
use super::messages::{self, context, label_hash};
use crate::{EntryId, Error, Result, Seed, derive, sealing, wire};

/// A template, as the platform stores it.
pub struct Enrolled<'a> {
    /// The device's public key.
    pub key: &'a [u8],
    /// The pairs under it.
    pub template: &'a [u8],
    /// Their number.
    pub values: usize,
}

/// The part of an attempt's first answer that can be made ahead.
pub fn randomisers(key: &[u8], values: usize, secret: &Seed) -> Result<Zeroizing<Vec<u8>>> {
    Ok(blinding(secret, values).randomisers(&PublicKey::from_bytes(key)?))
}

/// Checks a probe, and answers with its masked scores.
///
/// `ready` is this attempt's [`randomisers`], or is empty.
pub fn probe(
    enrolled: &Enrolled,
    (entry, secret): (EntryId, &Seed),
    (user, nonce): (&str, &str),
    probe: &[u8],
    ready: &[u8],
) -> Result<Vec<u8>> {
    let (key, values) = (PublicKey::from_bytes(enrolled.key)?, enrolled.values);
    let probe = Probe::verify(&key, probe, values, &context(user, nonce))?;
    let template = Template::from_bytes(&key, enrolled.template, values)?;
    Ok(wire::encode(&messages::Blinded {
        entry,
        offer: &sender(secret).offer(),
        scores: &blinding(secret, values).answer(&key, &template, &probe, ready),
    }))
}

/// Garbles the decision "distance < `threshold`". A device of release 1 asks for it unchecked.
pub fn release(secret: &Seed, threshold: u16, transfer: &[u8], checked: bool) -> Result<Vec<u8>> {
    let keys = sender(secret).extend(0, DEVICE_BITS, transfer)?;
    let input = platform_input(&blinding(secret, 0).masks(), threshold);

    // The circuit serves this step alone, so it can depend on the request.
    let mut hasher = Zeroizing::new(blake3::Hasher::new_keyed(&derive(secret, "circuit")));
    let seed = Zeroizing::new(Seed::from(
        hasher
            .update(&threshold.to_le_bytes())
            .update(transfer)
            .finalize(),
    ));
    let garbled = Garbled::new(&CIRCUIT, &seed, keys, &input);
    let outputs = bytemuck::cast_slice(&*garbled.outputs);
    let continuation = sealing::seal(&derive(secret, "continuation"), outputs);
    let circuit = garbled.message(&continuation);
    if !checked {
        return Ok(wire::encode(&circuit));
    }
    let mut output_hashes = garbled.outputs.map(|label| label_hash(&label.to_bytes()));
    output_hashes.sort_unstable();
    Ok(wire::encode(&messages::CheckedCircuit {
        circuit,
        output_hashes,
    }))
}

/// Whether the face was accepted. A label that is neither of the circuit's is an error.
pub fn finish(secret: &Seed, continuation: &[u8], label: [u8; 16]) -> Result<bool> {
    let outputs = sealing::open(&derive(secret, "continuation"), continuation)?;
    let is = |at: usize| Block::from(outputs.as_chunks().0[at]) == Block::from(label);
    match (is(0), is(1)) {
        (false, false) => Err(Error::Undecodable),
        (_, accepted) => Ok(accepted),
    }
}

/// The masks do not depend on `values`.
fn blinding(secret: &Seed, values: usize) -> Blinding {
    Blinding::new(&derive(secret, "blinding"), values)
}

fn sender(secret: &Seed) -> Sender {
    Sender::new(&derive(secret, "transfer"))
}
