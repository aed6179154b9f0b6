//! The platform's side.
//!
//! The caller must have claimed the ticket's entry for this very request, under this map, and the
//! link for its transfer. It must burn the entry after any error, and leave the link closed.

use veilway_rlwe::{Matrix, SHARE_BITS};
use zeroize::Zeroizing;

use super::{Directory, TiledVenue, Tiles, purpose};
use crate::link::messages::Transfer;
use crate::link::platform::LinkKeys;
use crate::locate::Venue;
use crate::locate::messages::{Answer, Ticket};
use crate::locate::selection::bits;
use crate::{EntryId, Error, Result, Seed, derive, wire};

/// A map's tiles, whose every distance is known to fit the circuit.
pub struct TiledMap {
    pub(super) venue: TiledVenue,
    pub(super) tiles: Tiles,
    /// The variance of the noise at each position in a tile.
    pub(super) variances: Vec<f64>,
    matrix: Matrix,
}

/// A ticket's entry in the ledger.
#[derive(Clone, Copy)]
pub struct Issued<'a> {
    /// The entry's id.
    pub entry: EntryId,
    /// A Unix time.
    pub expires: u64,
    /// The entry's secret.
    pub secret: &'a Seed,
}

impl TiledMap {
    /// Checks the tiles against the map's layout.
    pub fn new(venue: &Venue, tiles: Tiles) -> Result<Self> {
        tiles.check(venue.shape())?;
        let (entries, version) = (tiles.matrix(), venue.layout().version);
        let matrix = Matrix::new(&version, &entries).ok_or_else(|| {
            Error::Invalid("the tiles would make a fix too noisy: make fewer of them".into())
        })?;
        let directory = Directory {
            width: tiles.width,
            group_rows: matrix.plan().group_rows() as u8,
            tiles: tiles.tiles.clone(),
        };
        Ok(Self {
            venue: TiledVenue::new(venue, directory)?,
            tiles,
            variances: matrix.plan().variances(&entries),
            matrix,
        })
    }

    /// The public part.
    pub fn venue(&self) -> &TiledVenue {
        &self.venue
    }

    /// The tiles as they were given.
    pub fn tiles(&self) -> &Tiles {
        &self.tiles
    }

    /// About what it takes in memory. Its tiles' public part is there twice.
    pub fn memory_bytes(&self) -> usize {
        let values = self.tiles.values.iter().flatten();
        let values = values.map(|row| size_of_val(row) + row.len());
        let public = (self.tiles.tiles.iter()).map(|tile| {
            size_of_val(&*tile.rows) + size_of_val(&*tile.columns) + size_of_val(&*tile.weights)
        });
        self.matrix.memory_bytes() + values.sum::<usize>() + 2 * public.sum::<usize>()
    }

    /// The reply to `ticket`.
    pub fn ticket(&self, issued: Issued) -> Ticket {
        Ticket {
            entry: issued.entry,
            expires: issued.expires,
            samples: self.matrix.ticket(&self.ticket_seed(issued.secret)),
        }
    }

    /// Answers a query on the ticket `spent`, and adds the ticket `next`.
    pub fn answer(
        &self,
        (spent, next): (Issued, Issued),
        query: &[u8],
        link: &LinkKeys,
        transfer: &Transfer,
    ) -> Result<Vec<u8>> {
        let share = self.matrix.answer(&self.ticket_seed(spent.secret), query)?;
        let keys = link.check(purpose(spent.entry), self.venue.input_bits(), transfer)?;
        let input = bits(share.iter().map(|&one| one.into()), SHARE_BITS);
        let key = derive(spent.secret, "tiled circuit");
        let whole =
            (self.venue.selection).garble_whole(&key, [query, transfer.request], keys, &input);
        Ok(wire::encode(&Answer {
            whole: whole.message(),
            next: self.ticket(next),
        }))
    }

    /// One u_g under two maps would reveal their difference.
    fn ticket_seed(&self, secret: &Seed) -> Zeroizing<Seed> {
        Zeroizing::new(blake3::keyed_hash(&derive(secret, "ticket"), &self.venue.version).into())
    }
}
