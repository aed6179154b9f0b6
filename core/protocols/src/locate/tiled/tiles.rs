//! A map's tiles, as the operator makes them and the platform stores them.

use serde::{Deserialize, Serialize};

use super::encoding::{MAX_SQUARED_LENGTH, shortfall, squared_length};
use super::{Tile, directory};
use crate::Result;
use crate::error::require;
use crate::locate::Shape;
use crate::locate::encoding::MAX_VALUE;

/// The tiles, with their secret values.
#[derive(Clone, Serialize, Deserialize)]
pub struct Tiles {
    /// One more than the most columns that a tile may list.
    pub width: u16,
    /// The public part of each.
    pub tiles: Vec<Tile>,
    /// For each tile and each of its rows, a value for each of its columns.
    pub values: Vec<Vec<Vec<u8>>>,
}

impl Tiles {
    /// Checks that every distance will fit the circuit.
    pub(super) fn check(&self, shape: Shape) -> Result<()> {
        directory::check(shape, self.width, &self.tiles)?;
        require(self.values.len() == self.tiles.len(), || {
            "each tile needs its values".into()
        })?;
        for (index, (tile, rows)) in self.tiles.iter().zip(&self.values).enumerate() {
            let is_whole = rows.len() == tile.rows.len()
                && rows.iter().all(|row| row.len() == tile.columns.len());
            require(is_whole, || {
                format!("tile {index} needs a value for each reference point and column")
            })?;
            let fits = |row: &Vec<u8>| {
                row.iter().all(|&value| value <= MAX_VALUE)
                    && squared_length(row.iter().copied()) <= MAX_SQUARED_LENGTH
            };
            require(rows.iter().all(fits), || {
                format!("tile {index} has a value above 15, or a squared length above 960")
            })?;
        }
        Ok(())
    }

    /// D: all tiles side by side, each padded with zeros up to its last column.
    pub fn matrix(&self) -> Vec<Vec<u8>> {
        let width = usize::from(self.width);
        let mut matrix = vec![vec![0; self.tiles.len() * width]; self.values[0].len()];
        for (index, rows) in self.values.iter().enumerate() {
            for (whole, row) in matrix.iter_mut().zip(rows) {
                let part = &mut whole[index * width..][..width];
                part[..row.len()].copy_from_slice(row);
                part[width - 1] = shortfall(row);
            }
        }
        matrix
    }
}
