//! The device's side of a fix with no stock. Each step returns the next state and its request.

use veilway_ot::{Receiver, ReceiverKeys};
use zeroize::Zeroizing;

use super::encoding::squared_length;
use super::messages::{self, Step, request};
use super::selection::{bits, device_input};
use super::shape::VALUE_BITS;
use super::{Fingerprint, Fix, Venue};
use crate::{EntryId, Result, Seed, derive, wire};

pub(super) const SHARES_ROUND: u8 = 0;
pub(super) const LABELS_ROUND: u8 = 1;

// Two requests in one round would show the platform the XOR of their choices.
const _: () = assert!(SHARES_ROUND != LABELS_ROUND);

/// Waits for an entry.
pub struct Opening<'a> {
    venue: &'a Venue,
    scan: Zeroizing<Vec<u16>>,
    length: Zeroizing<u16>,
    seed: Zeroizing<Seed>,
}

/// Waits for its share of V·f.
pub struct Sharing<'a> {
    venue: &'a Venue,
    length: Zeroizing<u16>,
    entry: EntryId,
    receiver: Receiver,
    keys: ReceiverKeys,
}

/// Waits for the circuit.
pub struct Releasing<'a> {
    venue: &'a Venue,
    keys: ReceiverKeys,
}

impl<'a> Opening<'a> {
    /// `fingerprint` must be of [`Venue::signals`], and `seed` must serve this fix only.
    pub fn new(venue: &'a Venue, fingerprint: &Fingerprint, seed: &Seed) -> (Self, Vec<u8>) {
        let nonce = derive(seed, "nonce").as_chunks().0[0];
        let state = Self {
            venue,
            scan: venue.dense(fingerprint),
            length: Zeroizing::new(squared_length(fingerprint) as u16),
            seed: derive(seed, "transfer"),
        };
        (state, request(venue, Step::Open { nonce }))
    }

    /// Takes the reply to `open`, and returns the request for `shares`.
    pub fn next(self, reply: &[u8]) -> Result<(Sharing<'a>, Vec<u8>)> {
        let Self {
            venue,
            scan,
            length,
            seed,
        } = self;
        let messages::Opened { entry, offer } = wire::decode(reply)?;
        let receiver = Receiver::new(&seed, offer)?;
        let (transfer, keys) =
            receiver.extend(SHARES_ROUND, &bits(scan.iter().copied(), VALUE_BITS));
        let request = request(
            venue,
            Step::Shares {
                entry,
                transfer: &transfer,
            },
        );
        Ok((
            Sharing {
                venue,
                length,
                entry,
                receiver,
                keys,
            },
            request,
        ))
    }
}

impl<'a> Sharing<'a> {
    /// Takes the reply to `shares`, and returns the request for `release`.
    pub fn next(self, reply: &[u8]) -> Result<(Releasing<'a>, Vec<u8>)> {
        let Self {
            venue,
            length,
            entry,
            receiver,
            keys,
        } = self;
        let messages::Shares {
            corrections,
            continuation,
        } = wire::decode(reply)?;
        let share = Zeroizing::new(keys.receive_product(venue.shape().rows, corrections)?);
        let (transfer, keys) = receiver.extend(LABELS_ROUND, &device_input(*length, &share));
        let step = Step::DirectRelease {
            entry,
            continuation,
            transfer: &transfer,
        };
        Ok((Releasing { venue, keys }, request(venue, step)))
    }
}

impl Releasing<'_> {
    /// Takes the reply to `release`.
    pub fn finish(self, reply: &[u8]) -> Result<Fix> {
        let rows = (self.venue.selection()).evaluate_whole(self.keys, &wire::decode(reply)?)?;
        Ok(self.venue.fix(rows))
    }
}
