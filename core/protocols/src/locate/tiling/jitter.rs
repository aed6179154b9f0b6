//! Made-up scans near each row, which show what rows a tile will be asked for.

use rayon::prelude::*;

use super::index::{Index, Sparse, largest, squared_length};
use super::{whole_vector, widen};
use crate::locate::draws::Draws;
use crate::locate::{Fingerprint, Signals};

const SCANS_PER_ROW: usize = 12;
const DROPPED: f64 = 0.33;
const SPREAD: f64 = 0.4;

/// What a scan gives each of its nearest rows.
pub(super) const VOTES: [f32; 5] = [5.0, 4.0, 3.0, 1.0, 1.0];

pub(super) struct Jittered {
    pub scan: Fingerprint,
    pub nearest: Vec<usize>,
}

/// `vectors` are the rows' own, and `columns` is the map's number.
pub(super) fn jitter(
    rows: &[Signals],
    vectors: &[Sparse],
    columns: usize,
    seed: u128,
) -> Vec<Jittered> {
    let index = Index::new(vectors, columns);
    let lengths = Vec::from_iter(vectors.iter().map(squared_length));
    let scan_near = |row: &Signals, draws: &mut Draws| {
        let vary = |&(column, power): &(u16, f64)| {
            let is_heard = draws.uniform() >= DROPPED;
            is_heard.then(|| (column, power * (SPREAD * draws.normal()).exp()))
        };
        let mut scan = whole_vector(&row.iter().filter_map(vary).collect());
        scan.shrink_to_fit();
        let mut nearness = index.products(&widen(&scan));
        for (product, length) in nearness.iter_mut().zip(&lengths) {
            *product = 2.0 * *product - length;
        }
        let nearest = largest(&nearness, VOTES.len());
        (!scan.is_empty()).then_some(Jittered { scan, nearest })
    };
    let scans = rows.par_iter().enumerate().flat_map_iter(|(number, row)| {
        let mut draws = Draws::new(seed ^ (number as u128 + 1) << 64);
        (0..SCANS_PER_ROW).filter_map(move |_| scan_near(row, &mut draws))
    });
    scans.collect()
}
