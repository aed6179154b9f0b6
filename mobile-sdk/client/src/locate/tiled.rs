//! A tiled fix, and whatever it first needs: a link, and a ticket.

use veilway_protocols::locate::tiled::{Querying, TiledVenue, request_ticket};
use veilway_protocols::locate::{Fix, Signals, Venue};
use veilway_protocols::wire;

use super::session::Session;
use crate::link::{self, HeldLink};
use crate::{Result, random};

impl Session {
    /// There is no fix if the scan hears nothing of its tile.
    pub(super) async fn locate_by_tiles(
        &self,
        venue: &Venue,
        tiled: &TiledVenue,
        signals: &Signals,
    ) -> Result<Option<Fix>> {
        // The link's turn guards the ticket too: to ask for one voids the one before.
        let turn = link::turn(&self.platform).await?;
        let mut held = HeldLink::new(&self.platform, &turn).await?;
        let (ticket, _loan) = match self.stock.take_ticket(venue, &self.platform)? {
            Some((ticket, loan)) => (ticket, Some(loan)),
            None => {
                let reply = self.step("ticket", request_ticket(venue, &random()));
                (wire::decode(&reply.await?)?, None)
            }
        };
        let link = &mut held.link;
        let (state, request) = Querying::new((venue, tiled), signals, ticket, link, &random())?;
        let reply = held.send(format!("{}/locate/query", self.path), request);
        let (next, fix) = state.finish(&reply.await?)?;
        self.stock.put_ticket(venue, next)?;
        Ok(fix?)
    }
}
