//! What both sides know of a tiled map, and how a scan finds its tile.

use std::sync::OnceLock;

use subtle::{ConditionallySelectable, ConstantTimeEq, ConstantTimeGreater};
use veilway_blocks::Block;
use veilway_circuits::top_k_of_bins;
use veilway_rlwe::{Basis, Plan, SHARE_BITS};
use zeroize::Zeroizing;

use super::encoding::{LENGTH_FACTOR, encode};
use super::{BIN_BITS, Directory, TILE_ROWS, Tile, directory};
use crate::locate::encoding::norm;
use crate::locate::selection::Selection;
use crate::locate::{MapVersion, Shape, Signals, Venue};
use crate::{Error, Result};

/// A directory that has been checked against its layout.
pub struct TiledVenue {
    pub(super) directory: Directory,
    pub(super) shape: Shape,
    pub(super) plan: Plan,
    pub(super) selection: Selection,
    /// For each tile, what takes its weights to unit length.
    scales: Vec<f64>,
    pub(super) version: MapVersion,
    basis: OnceLock<Basis>,
}

/// A scan, in the tile that it routes to.
pub(super) struct Routed {
    pub tile: Zeroizing<u16>,
    /// A value for each of the tile's columns in the matrix.
    pub values: Zeroizing<Vec<u8>>,
}

impl Routed {
    /// Otherwise the nearest rows mean nothing.
    pub fn hears_something(&self) -> bool {
        let heard = &self.values[..self.values.len() - 1];
        heard.iter().fold(0, |all, value| all | value) != 0
    }
}

impl TiledVenue {
    /// `venue` has the layout that came with the directory.
    pub fn new(venue: &Venue, directory: Directory) -> Result<Self> {
        let shape = venue.shape();
        directory::check(shape, directory.width, &directory.tiles)?;
        let rows = shape.rows.min(TILE_ROWS);
        let columns = directory.tiles.len() * usize::from(directory.width);
        let plan = Plan::new(rows, columns, directory.group_rows.into()).ok_or(Error::Malformed)?;
        let circuit = top_k_of_bins(rows, bin_bits(shape), shape.neighbours, SHARE_BITS);
        let scale = |tile: &Tile| 1.0 / norm(tile.weights.iter().map(|one| one.1.into())).max(1.0);
        Ok(Self {
            scales: directory.tiles.iter().map(scale).collect(),
            directory,
            shape,
            plan,
            selection: Selection::new(circuit, rows),
            version: venue.layout().version,
            basis: OnceLock::new(),
        })
    }

    /// The directory as it was given.
    pub fn directory(&self) -> &Directory {
        &self.directory
    }

    /// The bytes of a fix in both directions, to within a kilobyte.
    pub fn fix_bytes(&self) -> usize {
        let count = self.input_bits();
        let labels = veilway_ot::link::request_bytes(count) + count * Block::BYTES;
        let tables = veilway_garbling::table_bytes(&self.selection.circuit);
        self.plan.query_bytes() + labels + tables + self.plan.ticket_bytes()
    }

    pub(super) fn basis(&self) -> &Basis {
        (self.basis).get_or_init(|| Basis::new(&self.version, self.plan))
    }

    /// Each side's inputs to the circuit.
    pub(super) fn input_bits(&self) -> usize {
        self.selection.circuit.inputs() / 2
    }

    /// A power per column of the map.
    fn dense(&self, signals: &Signals) -> Zeroizing<Vec<f64>> {
        let mut powers = Zeroizing::new(vec![0.0; self.shape.columns]);
        for &(column, power) in signals {
            powers[usize::from(column)] = power;
        }
        powers
    }

    /// Each tile's weights, at unit length, times the powers. None is negative, not even −0.
    fn scores(&self, powers: &[f64]) -> impl Iterator<Item = f64> {
        let term = |&(column, weight): &(u16, u8)| f64::from(weight) * powers[usize::from(column)];
        let tiles = self.directory.tiles.iter().zip(&self.scales);
        tiles.map(move |(tile, scale)| scale * tile.weights.iter().map(term).sum::<f64>().abs())
    }

    /// Every tile is read, and none by a branch, so the time does not depend on the choice.
    pub(super) fn route(&self, signals: &Signals) -> Routed {
        let (powers, mut best, mut chosen) = (self.dense(signals), 0, Zeroizing::new(0));
        // The bits of numbers that are not negative are in the same order as the numbers.
        for (index, score) in (0..).zip(self.scores(&powers).map(f64::to_bits)) {
            let is_better = score.ct_gt(&best);
            best.conditional_assign(&score, is_better);
            chosen.conditional_assign(&index, is_better);
        }
        let mut heard = Zeroizing::new(vec![0; usize::from(self.directory.width) - 1]);
        for (index, tile) in (0..).zip(&self.directory.tiles) {
            let is_chosen = chosen.ct_eq(&index);
            for (bits, &column) in heard.iter_mut().zip(&tile.columns) {
                u64::conditional_assign(bits, &powers[usize::from(column)].to_bits(), is_chosen);
            }
        }
        let values = encode(bytemuck::cast_slice(&heard));
        Routed {
            tile: chosen,
            values: Zeroizing::new([&values[..], &[LENGTH_FACTOR]].concat()),
        }
    }

    /// The scan's values in its tile's columns, and zeros in all the others.
    pub(super) fn vector(&self, routed: &Routed) -> Zeroizing<Vec<u8>> {
        let mut vector = Zeroizing::new(vec![0; self.scales.len() * routed.values.len()]);
        for (index, part) in (0..).zip(vector.chunks_mut(routed.values.len())) {
            let is_chosen = routed.tile.ct_eq(&index);
            for (place, value) in part.iter_mut().zip(routed.values.iter()) {
                place.conditional_assign(value, is_chosen);
            }
        }
        vector
    }

    /// The map's rows at these positions in a tile.
    pub(super) fn rows(&self, tile: u16, positions: &[usize]) -> Vec<usize> {
        let rows = &self.directory.tiles[usize::from(tile)].rows;
        positions.iter().map(|&at| rows[at].into()).collect()
    }
}

pub(super) fn bin_bits(shape: Shape) -> usize {
    if shape.rows > TILE_ROWS { BIN_BITS } else { 0 }
}
