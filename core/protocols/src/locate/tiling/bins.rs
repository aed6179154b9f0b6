//! Only the nearest row of a bin can be a neighbour, so rows that are alike go into different bins.

use crate::locate::tiled::{BIN_BITS, TILE_ROWS};

const BINS: usize = TILE_ROWS >> BIN_BITS;

/// Deals rows, which come most voted first, a round at a time. Each joins the bin, of those not yet
/// served in its round, whose members are least like it. Returns each bin's positions in `rows`.
pub(super) fn deal(rows: &[Vec<u8>]) -> Vec<Vec<usize>> {
    let mut bins = vec![Vec::<usize>::new(); BINS];
    for (position, row) in rows.iter().enumerate() {
        let likeness = |&member: &usize| {
            let terms = row.iter().zip(&rows[member]);
            let product: u32 = terms.map(|(&a, &b)| u32::from(a) * u32::from(b)).sum();
            u64::from(product).pow(4)
        };
        let open = bins.iter_mut().filter(|bin| bin.len() == position / BINS);
        let best = open.min_by_key(|bin| bin.iter().map(likeness).sum::<u64>());
        best.expect("a round has a bin for each row").push(position);
    }
    bins
}

#[test]
fn rows_that_are_alike_share_no_bin() {
    let row =
        |at: usize| Vec::from_iter((0..BINS).map(|column| 15 * u8::from(column == at % BINS)));
    for bin in deal(&Vec::from_iter((0..TILE_ROWS).map(row))) {
        let kinds = std::collections::HashSet::<_>::from_iter(bin.iter().map(|at| at % BINS));
        assert_eq!(kinds.len(), 4);
    }
}
