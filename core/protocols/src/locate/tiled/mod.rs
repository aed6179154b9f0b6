//! Tiled fixes: one small round trip, with nothing prepared.
//!
//! The map is covered by overlapping tiles of 48 rows, each with columns of its own. The device
//! picks a tile by the public [`Directory`], and hides its choice in a vector that is zero in every
//! other tile's columns. Ring-LWE shares that vector's product with all tiles side by side, and a
//! garbled circuit ranks the 48 sums, each about (1024 + ‖v‖² − 2v·f)/16.
//!
//! # What leaks
//!
//! The platform learns nothing of the scan, not even whether it heard anything. The directory is a
//! coarse map. A cheating device learns up to log2(4^k·12!/(12 − k)!) bits of its choice with each
//! fix. It can also make any row win, so a fix proves no presence.

mod device;
mod directory;
mod encoding;
mod plain;
mod platform;
mod tiles;
mod venue;

pub use device::{Querying, request_ticket};
pub use directory::{Directory, Tile};
pub(super) use encoding::{MAX_SQUARED_LENGTH, encode};
pub use platform::{Issued, TiledMap};
pub use tiles::Tiles;
pub use venue::TiledVenue;

use crate::EntryId;
use crate::link::Purpose;

/// The rows in a tile, unless the map has fewer.
pub const TILE_ROWS: usize = veilway_rlwe::MAX_ROWS;

/// The most tiles in a map.
pub const MAX_TILES: usize = 1_024;

/// The most columns in a tile, with the one for its rows' lengths.
pub const MAX_WIDTH: usize = 256;

/// The largest of a tile's weights.
pub const MAX_WEIGHT: u8 = 7;

/// In a map of several tiles' worth, only the nearest of each bin of four rows is ranked.
pub(super) const BIN_BITS: usize = 2;

fn purpose(entry: EntryId) -> Purpose<'static> {
    Purpose {
        feature: "locate",
        entry,
        step: "query",
    }
}
