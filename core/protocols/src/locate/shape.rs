//! A venue's sizes, their limits, and what follows from them.

use veilway_blocks::Block;
use veilway_ot::{OFFER_BYTES, product_bytes, request_bytes};

use super::selection::Selection;
use crate::Result;
use crate::error::require;

/// The most rows in a map.
pub const MAX_REFERENCE_POINTS: usize = 10_000;
/// The most columns in a map.
pub const MAX_ACCESS_POINTS: usize = 8_000;
/// The largest k.
pub const MAX_NEIGHBOURS: usize = 7;

/// A direct fix costs about five bytes per element of the map.
const MAX_DIRECT_ELEMENTS: usize = 4_000_000;

/// The bits of a fingerprint's element.
pub(super) const VALUE_BITS: usize = 4;
/// The bits of a squared distance. Elements are not negative, so it is at most 2 × 2047.
pub(super) const DISTANCE_BITS: usize = 12;

/// The sizes that both sides know.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub(super) rows: usize,
    pub(super) columns: usize,
    pub(super) neighbours: usize,
}

impl Shape {
    /// Checks each size against its limit.
    pub fn new(reference_points: usize, access_points: usize, neighbours: usize) -> Result<Self> {
        for (what, count, limit) in [
            ("reference points", reference_points, MAX_REFERENCE_POINTS),
            ("access points", access_points, MAX_ACCESS_POINTS),
            ("neighbours", neighbours, MAX_NEIGHBOURS),
        ] {
            require((1..=limit).contains(&count), || {
                format!("a map takes 1 to {limit} {what}, and this one has {count}")
            })?;
        }
        Ok(Self {
            rows: reference_points,
            columns: access_points,
            neighbours,
        })
    }

    /// Whether a device with no stock can get a fix.
    pub fn allows_direct(self) -> bool {
        self.rows * self.columns <= MAX_DIRECT_ELEMENTS
    }

    /// The bytes of a direct fix in both directions, to within a kilobyte.
    pub fn direct_bytes(self) -> usize {
        let shares =
            request_bytes(VALUE_BITS * self.columns) + product_bytes(self.rows, self.columns);
        let labels = request_bytes(self.input_bits()) + self.input_bits() * Block::BYTES;
        let tables = veilway_garbling::table_bytes(&Selection::of(self).circuit);
        OFFER_BYTES + shares + labels + tables + 2 * 2 * self.rows
    }

    /// The bytes of a stocked fix's one round trip, to within a kilobyte.
    pub fn stocked_bytes(self) -> usize {
        2 * (self.columns + self.rows) + self.input_bits() * Block::BYTES
    }

    /// Each side's inputs to the circuit.
    pub(super) fn input_bits(self) -> usize {
        self.rows * DISTANCE_BITS
    }
}
