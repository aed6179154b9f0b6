//! Makes a map's tiles. The same rows give the same tiles. None of this takes constant time.

mod bins;
mod clusters;
mod disclosure;
mod index;
mod jitter;

use std::collections::HashMap;

use rayon::prelude::*;
use veilway_rlwe::Plan;

use super::encoding::shorten;
use super::tiled::{self, MAX_TILES, MAX_WEIGHT, MAX_WIDTH, TILE_ROWS, Tile, Tiles};
use super::{Fingerprint, Shape, Signals};
use crate::error::require;
use crate::{Result, wire};
use clusters::Rows;
pub use disclosure::locate_by_directory;
use index::{Index, Sparse, largest, unit};
use jitter::{Jittered, VOTES, jitter};

/// With more signals than this, a short enough vector could round to nothing.
const MAX_SIGNALS: usize = 900;

const MAX_STARTS: usize = 8;

/// Rows' elements times clusters times starts. A map that would pass it gets fewer starts.
const CLUSTERING_WORK: usize = 1_000_000_000;

/// A map's rows, ready to be cut into tiles in several ways.
pub struct Tiler {
    signals: Vec<Signals>,
    vectors: Vec<Sparse>,
    units: Rows,
    jittered: Vec<Jittered>,
    seed: u128,
    /// By the number of clusters that was asked for.
    drafts: HashMap<usize, Vec<Draft>>,
}

/// A tile, before it has columns.
struct Draft {
    weights: Vec<(u16, u8)>,
    /// Rows and their votes, most voted first.
    rows: Vec<(usize, f32)>,
}

impl Tiler {
    /// Takes each row's signals, in a map with this many columns.
    pub fn new(rows: Vec<Signals>, columns: usize) -> Result<Self> {
        Shape::new(rows.len(), columns, 1)?;
        let is_heard = |&(column, power): &(u16, f64)| usize::from(column) < columns && power > 0.0;
        let mut signals = rows;
        signals.iter_mut().for_each(|row| row.retain(is_heard));
        let vectors = Vec::from_iter(signals.iter().map(|row| widen(&whole_vector(row))));
        require(vectors.iter().all(|vector| !vector.is_empty()), || {
            "each reference point must hear an access point".into()
        })?;
        let digest = blake3::hash(&wire::encode(&vectors));
        let seed = u128::from_le_bytes(digest.as_bytes().as_chunks().0[0]);
        let units = Vec::from_iter(vectors.iter().map(unit));
        Ok(Self {
            jittered: match signals.len() > TILE_ROWS {
                true => jitter(&signals, &vectors, columns, seed),
                false => Vec::new(),
            },
            units: Rows {
                index: Index::new(&units, columns),
                vectors: units,
                columns,
            },
            signals,
            vectors,
            seed,
            drafts: HashMap::new(),
        })
    }

    /// Up to `count` tiles, up to `width` wide. There are fewer where a cluster is too small, and
    /// where so many would make a fix too noisy.
    pub fn tiles(&mut self, count: usize, width: usize) -> Tiles {
        let most = MAX_TILES.min(self.signals.len().div_ceil(8));
        let (mut count, width) = (count.clamp(1, most), width.clamp(2, MAX_WIDTH));
        loop {
            if !self.drafts.contains_key(&count) {
                self.drafts.insert(count, self.draft(count));
            }
            let drafts = self.drafts[&count].par_iter();
            let (tiles, values): (Vec<_>, _) = drafts.map(|one| self.finish(one, width)).unzip();
            let widest = tiles.iter().map(|tile| tile.columns.len()).max();
            let tiles = Tiles {
                width: 1 + widest.unwrap_or(1) as u16,
                tiles,
                values,
            };
            if Plan::best(&tiles.matrix()).is_some() {
                return tiles;
            }
            count = count * 3 / 4;
        }
    }

    fn draft(&self, count: usize) -> Vec<Draft> {
        if self.signals.len() <= TILE_ROWS {
            let rows = (0..self.signals.len()).map(|row| (row, 1.0)).collect();
            let weights = Vec::new();
            return vec![Draft { weights, rows }];
        }
        let work = count * self.vectors.iter().map(Vec::len).sum::<usize>();
        let starts = (CLUSTERING_WORK / work).clamp(1, MAX_STARTS);
        let centres = self.units.cluster(count, starts as u32, self.seed);
        let weights = Vec::from_iter(centres.iter().map(weights));

        let directions = Vec::from_iter(weights.iter().map(|weights| unit(&widen(weights))));
        let router = Index::new(&directions, self.units.columns);
        let routes = self
            .jittered
            .par_iter()
            .map(|one| router.best(&widen(&one.scan)).0);
        let mut votes = Vec::from_iter(centres.iter().map(|one| self.units.index.products(one)));
        for (tile, jittered) in routes.collect::<Vec<_>>().into_iter().zip(&self.jittered) {
            for (&row, vote) in jittered.nearest.iter().zip(VOTES) {
                votes[tile][row] += vote;
            }
        }
        let draft = |(weights, votes): (_, Vec<f32>)| {
            let rows = largest(&votes, TILE_ROWS).into_iter();
            let rows = rows.map(|row| (row, votes[row])).collect();
            Draft { weights, rows }
        };
        weights.into_iter().zip(votes).map(draft).collect()
    }

    /// Picks a tile's columns, encodes its rows in those alone, and puts the rows in their order.
    fn finish(&self, draft: &Draft, width: usize) -> (Tile, Vec<Vec<u8>>) {
        let mut scores = vec![0.0; self.units.columns];
        for &(row, votes) in &draft.rows {
            for &(column, value) in &self.vectors[row] {
                scores[usize::from(column)] += votes * value * value;
            }
        }
        let columns = largest(&scores, width - 1).into_iter();
        let mut columns =
            Vec::from_iter(columns.filter(|&at| scores[at] > 0.0).map(|at| at as u16));
        columns.sort_unstable();

        let encode = |&(row, _): &(usize, f32)| {
            let signals = &self.signals[row];
            let power = |column: &u16| match signals.binary_search_by_key(column, |one| one.0) {
                Ok(at) => signals[at].1,
                Err(_) => 0.0,
            };
            tiled::encode(&Vec::from_iter(columns.iter().map(power))).to_vec()
        };
        let values = Vec::from_iter(draft.rows.iter().map(encode));
        let mut bins = match self.signals.len() > TILE_ROWS {
            true => bins::deal(&values),
            false => vec![(0..values.len()).collect()],
        };
        let number = |&position: &usize| draft.rows[position].0 as u16;
        bins.iter_mut().for_each(|bin| bin.sort_by_key(number));
        bins.sort_by_key(|bin| number(&bin[0]));
        let order = bins.concat();
        let tile = Tile {
            rows: order.iter().map(number).collect(),
            columns,
            weights: draft.weights.clone(),
        };
        (tile, order.iter().map(|&at| values[at].clone()).collect())
    }
}

/// A row or a scan, encoded in all the map's columns.
fn whole_vector(signals: &Signals) -> Fingerprint {
    let mut strongest = signals.clone();
    if strongest.len() > MAX_SIGNALS {
        strongest.sort_by(|a, b| b.1.total_cmp(&a.1));
        strongest.truncate(MAX_SIGNALS);
        strongest.sort_by_key(|&(column, _)| column);
    }
    shorten(&strongest, tiled::MAX_SQUARED_LENGTH)
}

fn weights(centre: &Sparse) -> Vec<(u16, u8)> {
    let scale = f32::from(MAX_WEIGHT) / centre.iter().map(|one| one.1).fold(0.0, f32::max);
    let weights = centre
        .iter()
        .map(|&(at, value)| (at, (value * scale).round() as u8));
    weights.filter(|&(_, weight)| weight > 0).collect()
}

fn widen(values: &[(u16, u8)]) -> Sparse {
    Vec::from_iter(values.iter().map(|&(at, value)| (at, value.into())))
}
