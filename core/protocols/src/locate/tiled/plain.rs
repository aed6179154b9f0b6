//! Tiled fixes in the clear, to measure a map's accuracy.

use veilway_rlwe::MINUEND;

use super::TiledMap;
use super::encoding::{LENGTH_FACTOR, shortfall};
use super::venue::{Routed, bin_bits};
use crate::locate::draws::Draws;
use crate::locate::{Fix, Signals, Venue};

/// The product is scaled down by this much to fit a share.
const UNIT: f64 = 8.0;

/// Seven deviations of the difference between two rows' noise.
const DEVIATIONS: f64 = 10.0;

impl TiledMap {
    /// A fix that the protocol could give. `seed` stands for its noise, on which near ties turn.
    pub fn locate_plain(&self, venue: &Venue, signals: &Signals, seed: u64) -> Option<Fix> {
        let (routed, mut draws) = (self.venue.route(signals), Draws::new(seed.into()));
        let sums = self.distances(&routed).zip(&self.variances);
        let mut sums = Vec::from_iter((0..).zip(sums).map(|(position, (distance, variance))| {
            let noisy = distance + variance.sqrt() * draws.normal();
            ((noisy / UNIT + draws.uniform()) as u8, position)
        }));
        let bins = sums.chunks_mut(1 << bin_bits(self.venue.shape));
        let mut ranking = Vec::from_iter(bins.filter_map(|bin| bin.iter().min().copied()));
        ranking.sort_unstable();
        ranking.truncate(self.venue.shape.neighbours);
        let positions = Vec::from_iter(ranking.iter().map(|&(_, position)| position));
        (routed.hears_something()).then(|| venue.fix(self.venue.rows(*routed.tile, &positions)))
    }

    /// 512 + ‖v‖²/2 − v·f, at each position in the tile.
    fn distances(&self, routed: &Routed) -> impl Iterator<Item = f64> {
        self.tiles.values[usize::from(*routed.tile)]
            .iter()
            .map(|row| {
                let terms = row.iter().zip(routed.values.iter());
                let product: i32 = terms.map(|(&v, &f)| i32::from(v) * i32::from(f)).sum();
                f64::from(MINUEND - product - i32::from(LENGTH_FACTOR) * i32::from(shortfall(row)))
            })
    }

    /// Whether the protocol can give these neighbours: each must be in the scan's tile, in a bin of
    /// its own, and within the noise of the nearest row that was left.
    pub fn can_give(&self, signals: &Signals, neighbours: &[usize]) -> bool {
        let (routed, bin_bits) = (self.venue.route(signals), bin_bits(self.venue.shape));
        let deviation = self.variances.iter().copied().fold(0.0, f64::max).sqrt();
        let rows = &self.tiles.tiles[usize::from(*routed.tile)].rows;
        let mut left = Vec::from_iter(self.distances(&routed).enumerate());
        let count = self.venue.shape.neighbours.min(rows.len());
        neighbours.len() == count
            && neighbours.iter().all(|&neighbour| {
                let is_it = |one: &&(usize, f64)| usize::from(rows[one.0]) == neighbour;
                let Some(&(position, distance)) = left.iter().find(is_it) else {
                    return false;
                };
                let least = left.iter().map(|one| one.1).fold(distance, f64::min);
                left.retain(|one| one.0 >> bin_bits != position >> bin_bits);
                distance - least <= 2.0 * UNIT + DEVIATIONS * deviation
            })
    }
}
