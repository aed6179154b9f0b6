//! The device's side of a JL-CF login. Each step returns the next state and its request.

use veilway_joye_libert::SecretKey;
use veilway_ot::{Receiver, ReceiverKeys};
use zeroize::Zeroizing;

use super::decision::{CIRCUIT, PLATFORM_BITS, device_input};
use super::messages::{self, Step, context, label_hash, request};
use super::{Model, Vector, enrolment, garbled};
use crate::{EntryId, Error, Result, Seed, check_text, derive, wire};

/// Waits for the masked scores.
pub struct Probing<'a> {
    key: &'a SecretKey,
    user: &'a str,
    probe: Vector,
    seed: Zeroizing<Seed>,
}

/// Waits for the circuit.
pub struct Releasing<'a> {
    user: &'a str,
    entry: EntryId,
    keys: ReceiverKeys,
}

impl<'a> Probing<'a> {
    /// `probe` must come from [`Model::encode`], and `seed` must serve this attempt only.
    pub fn new(
        key: &'a SecretKey,
        model: &Model,
        (user, nonce): (&'a str, &str),
        probe: Vector,
        seed: &Seed,
    ) -> Result<(Self, Vec<u8>)> {
        check_text("a nonce", nonce)?;
        let step = Step::Probe {
            profile: enrolment::profile(&key.public_key().to_bytes(), &model.digest()),
            nonce,
            probe: &key.prove(&probe, &context(user, nonce), &derive(seed, "proof"))?,
        };
        let seed = derive(seed, "transfer");
        Ok((
            Self {
                key,
                user,
                probe,
                seed,
            },
            request(user, step),
        ))
    }

    /// Takes the reply to `probe`, and returns the request for `release`.
    pub fn next(self, reply: &[u8]) -> Result<(Releasing<'a>, Vec<u8>)> {
        let blinded: messages::Blinded = wire::decode(reply)?;
        let scores = self.key.scores(&self.probe, blinded.scores)?;
        Releasing::new(self.user, &blinded, &scores, &self.seed)
    }
}

impl<'a> Releasing<'a> {
    /// Asks for the labels of `scores`. The seed must serve this attempt only.
    pub fn new(
        user: &'a str,
        blinded: &messages::Blinded,
        scores: &[u128; 2],
        seed: &Seed,
    ) -> Result<(Self, Vec<u8>)> {
        let (transfer, keys) = Receiver::new(seed, blinded.offer)?.extend(0, &device_input(scores));
        let (entry, transfer) = (blinded.entry, &transfer);
        Ok((
            Self { user, entry, keys },
            request(user, Step::CheckedRelease { entry, transfer }),
        ))
    }

    /// Takes the reply to `release`, and returns the request for `finish`.
    ///
    /// Only one of two labels that the platform has committed to goes back. Unchecked, the output
    /// of a circuit of its own making could carry 128 bits of the scores.
    pub fn next(self, reply: &[u8]) -> Result<Vec<u8>> {
        let messages::CheckedCircuit {
            circuit,
            output_hashes,
        } = wire::decode(reply)?;
        let label = garbled::evaluate(&CIRCUIT, PLATFORM_BITS, self.keys, &circuit)?;
        if !output_hashes.contains(&label_hash(&label)) {
            return Err(Error::Undecodable);
        }
        let step = Step::PaddedFinish {
            entry: self.entry,
            continuation: circuit.continuation,
            label,
        };
        Ok(request(self.user, step))
    }
}
