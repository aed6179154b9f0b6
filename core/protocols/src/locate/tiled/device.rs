//! The device's side.

use veilway_ot::ReceiverKeys;
use veilway_rlwe::SHARE_BITS;

use super::venue::Routed;
use super::{TiledVenue, purpose};
use crate::link::device::Link;
use crate::locate::messages::{Answer, Step, Ticket, request};
use crate::locate::selection::bits;
use crate::locate::{Fix, Signals, Venue};
use crate::{Error, Result, Seed, derive, wire};

/// The request for `ticket`, whose reply is a [`Ticket`].
pub fn request_ticket(venue: &Venue, seed: &Seed) -> Vec<u8> {
    let nonce = derive(seed, "nonce").as_chunks().0[0];
    request(venue, Step::Ticket { nonce })
}

/// Waits for the circuit.
pub struct Querying<'a> {
    venue: &'a Venue,
    tiled: &'a TiledVenue,
    routed: Routed,
    keys: ReceiverKeys,
}

impl<'a> Querying<'a> {
    /// Spends a ticket, and moves the link on. `signals` must come from [`Venue::signals`], and may
    /// be empty. `seed` must serve this fix only.
    pub fn new(
        (venue, tiled): (&'a Venue, &'a TiledVenue),
        signals: &Signals,
        ticket: Ticket,
        link: &mut Link,
        seed: &Seed,
    ) -> Result<(Self, Vec<u8>)> {
        let (routed, entry) = (tiled.route(signals), ticket.entry);
        let (vector, basis) = (tiled.vector(&routed), tiled.basis());
        let (query, share) = basis.query(&derive(seed, "query"), &ticket.samples, &vector)?;
        let choices = bits(share.iter().map(|&one| one.into()), SHARE_BITS);
        let requested = link.request(purpose(entry), &derive(seed, "transfer"), &choices);
        let step = Step::Query {
            entry,
            query: &query,
            transfer: requested.message(),
        };
        let request = request(venue, step);
        let state = Self {
            venue,
            tiled,
            routed,
            keys: requested.keys,
        };
        Ok((state, request))
    }

    /// Takes the reply to `query`, and gives the next ticket and the outcome. There is no fix if
    /// the scan heard none of its tile's access points.
    ///
    /// Keep the ticket whatever the outcome. A platform can make a circuit fail for some scans
    /// only, and would learn which from a request for another ticket.
    pub fn finish(self, reply: &[u8]) -> Result<(Ticket, Result<Option<Fix>>)> {
        let Answer { whole, next } = wire::decode(reply)?;
        if next.samples.len() != self.tiled.plan.ticket_bytes() {
            return Err(Error::Malformed);
        }
        let positions = self.tiled.selection.evaluate_whole(self.keys, &whole);
        let fix = positions.map(|positions| {
            let rows = self.tiled.rows(*self.routed.tile, &positions);
            (self.routed.hears_something()).then(|| self.venue.fix(rows))
        });
        Ok((next, fix))
    }
}
