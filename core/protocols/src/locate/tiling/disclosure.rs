//! What a directory gives away: a coarse map, on which anyone can locate a scan with no fix.

use super::index::{Index, Sparse, largest, unit};
use super::widen;
use crate::locate::tiled::Directory;
use crate::locate::{Place, Signals, Venue, add_up};

/// Of several simple estimators, this one with about so many neighbours did best on real surveys.
const NEIGHBOURS: usize = 12;

/// Takes each row for the sum of its tiles' weights, and each scan to the middle of the nearest.
/// A map that has no weights gives nothing.
pub fn locate_by_directory(
    venue: &Venue,
    directory: &Directory,
    scans: &[Signals],
) -> Vec<Option<Place>> {
    let mut rows = vec![Signals::new(); venue.shape().rows];
    for tile in &directory.tiles {
        let weights = unit(&widen(&tile.weights)).into_iter();
        let weights = Vec::from_iter(weights.map(|(column, weight)| (column, weight.into())));
        for &row in &tile.rows {
            let row = &mut rows[usize::from(row)];
            *row = add_up(row.iter().chain(&weights).copied());
        }
    }
    let guesses = Vec::from_iter(rows.iter().map(|row| unit(&narrow(row))));
    let index = Index::new(&guesses, venue.shape().columns);
    let locate = |scan| {
        let products = index.products(&narrow(scan));
        let nearest = largest(&products, NEIGHBOURS);
        (products[nearest[0]] > 0.0).then(|| venue.fix(nearest).place)
    };
    scans.iter().map(locate).collect()
}

fn narrow(signals: &Signals) -> Sparse {
    Vec::from_iter(signals.iter().map(|&(at, power)| (at, power as f32)))
}
