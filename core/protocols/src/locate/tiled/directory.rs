//! The public part of a map's tiles.

use serde::{Deserialize, Serialize};

use super::{MAX_TILES, MAX_WEIGHT, MAX_WIDTH, TILE_ROWS};
use crate::Result;
use crate::error::require;
use crate::locate::Shape;

/// What a device needs to pick a tile, and to make a query.
#[derive(Clone, Serialize, Deserialize)]
pub struct Directory {
    /// The columns that each tile takes in the matrix.
    pub width: u16,
    /// The rows of the matrix that share a polynomial.
    pub group_rows: u8,
    /// In the order of their columns.
    pub tiles: Vec<Tile>,
}

/// Part of a map. Its lists are in order of number, since order of rank would leak.
#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "Packed", from = "Packed")]
pub struct Tile {
    /// Rows of the map, bin after bin.
    pub rows: Vec<u16>,
    /// Columns of the map, rising.
    pub columns: Vec<u16>,
    /// What a scan that belongs here is like, as (column, weight) by rising column.
    pub weights: Vec<(u16, u8)>,
}

/// Gaps in place of columns make most numbers fit one byte.
#[derive(Serialize, Deserialize)]
struct Packed {
    rows: Vec<u16>,
    gaps: Vec<u16>,
    /// Eight times the gap, plus the weight.
    weights: Vec<u16>,
}

impl From<Tile> for Packed {
    fn from(tile: Tile) -> Self {
        let weighted = gaps(tile.weights.iter().map(|&(column, _)| column)).zip(&tile.weights);
        Self {
            weights: Vec::from_iter(weighted.map(|(gap, pair)| gap << 3 | u16::from(pair.1))),
            gaps: gaps(tile.columns.into_iter()).collect(),
            rows: tile.rows,
        }
    }
}

impl From<Packed> for Tile {
    fn from(packed: Packed) -> Self {
        let weighted = columns(packed.weights.iter().map(|both| both >> 3)).zip(&packed.weights);
        Self {
            weights: Vec::from_iter(weighted.map(|(column, both)| (column, (both & 7) as u8))),
            columns: columns(packed.gaps.into_iter()).collect(),
            rows: packed.rows,
        }
    }
}

fn gaps(columns: impl Iterator<Item = u16>) -> impl Iterator<Item = u16> {
    columns.scan(0, |last, column| {
        Some(column.wrapping_sub(std::mem::replace(last, column)))
    })
}

fn columns(gaps: impl Iterator<Item = u16>) -> impl Iterator<Item = u16> {
    gaps.scan(0, |last: &mut u16, gap| {
        *last = last.wrapping_add(gap);
        Some(*last)
    })
}

/// Checks that these could be the tiles of a map of this shape.
pub(super) fn check(shape: Shape, width: u16, tiles: &[Tile]) -> Result<()> {
    let (width, rows) = (usize::from(width), shape.rows.min(TILE_ROWS));
    require((2..=MAX_WIDTH).contains(&width), || {
        format!("tiles are 2 to {MAX_WIDTH} columns wide")
    })?;
    require((1..=MAX_TILES).contains(&tiles.len()), || {
        format!("a map takes 1 to {MAX_TILES} tiles")
    })?;
    for (index, tile) in tiles.iter().enumerate() {
        let rule = |rule: &str| format!("tile {index} {rule}");
        let mut sorted = tile.rows.clone();
        sorted.sort_unstable();
        require(sorted.len() == rows && rises(&sorted, shape.rows), || {
            rule(&format!("must list {rows} different reference points"))
        })?;
        let fits = tile.columns.len() < width && rises(&tile.columns, shape.columns);
        require(fits, || {
            rule(&format!(
                "must list under {width} of the map's columns, rising"
            ))
        })?;
        let (columns, weights): (Vec<_>, Vec<_>) = tile.weights.iter().copied().unzip();
        let in_range = weights.iter().all(|one| (1..=MAX_WEIGHT).contains(one));
        require(in_range && rises(&columns, shape.columns), || {
            rule("must have weights from 1 to 7, for rising columns of the map")
        })?;
    }
    Ok(())
}

fn rises(numbers: &[u16], end: usize) -> bool {
    numbers.is_sorted_by(|a, b| a < b) && numbers.iter().all(|&one| usize::from(one) < end)
}
