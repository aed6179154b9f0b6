//! How a matrix is cut into polynomials, and what that costs in bytes and in noise.

use crate::rounding::packed_bytes;
use crate::{DEGREE, QUERY_BITS, TICKET_BITS};

/// The most rows in a matrix.
pub const MAX_ROWS: usize = 48;

/// The most that a group's squared entries may add up to. Its noise is then eight standard
/// deviations from wrapping a share.
const MAX_GROUP_SQUARES: u64 = 1_700_000;

/// A matrix's sizes, which both sides know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Plan {
    pub(crate) rows: usize,
    pub(crate) columns: usize,
    pub(crate) group_rows: usize,
}

impl Plan {
    /// Nothing, if no matrix of these sizes could have such groups.
    pub fn new(rows: usize, columns: usize, group_rows: usize) -> Option<Self> {
        let with = |group_rows| Self {
            rows,
            columns,
            group_rows,
        };
        let fits = rows <= MAX_ROWS && columns > 0 && (1..=rows).contains(&group_rows);
        (fits && with(group_rows).bytes() <= with(1).bytes()).then(|| with(group_rows))
    }

    /// The plan with the fewest bytes whose noise is within the bound, if there is one.
    ///
    /// Devices keep a map's plan while workers work it out again, so this must never change.
    pub fn best(entries: &[Vec<u8>]) -> Option<Self> {
        let (squares, columns) = (squares(entries), entries.first()?.len());
        (1..=entries.len())
            .filter_map(|group_rows| Self::new(entries.len(), columns, group_rows))
            .filter(|plan| plan.group_squares(&squares).max() <= Some(MAX_GROUP_SQUARES))
            .min_by_key(|plan| plan.bytes())
    }

    /// The variance of the noise on each row's product, before its shares are rounded.
    pub fn variances(self, entries: &[Vec<u8>]) -> Vec<f64> {
        let groups = Vec::from_iter(self.group_squares(&squares(entries)));
        let variance = |row: usize| 0.9 + groups[row / self.group_rows] as f64 / 256_000.0;
        (0..self.rows).map(variance).collect()
    }

    /// The rows that share a polynomial.
    pub fn group_rows(self) -> usize {
        self.group_rows
    }

    /// The length of a ticket.
    pub fn ticket_bytes(self) -> usize {
        self.groups() * packed_bytes(TICKET_BITS)
    }

    /// The length of a query.
    pub fn query_bytes(self) -> usize {
        (1 + self.blocks()) * packed_bytes(QUERY_BITS)
    }

    pub(crate) fn groups(self) -> usize {
        self.rows.div_ceil(self.group_rows)
    }

    pub(crate) fn block_columns(self) -> usize {
        DEGREE / self.group_rows
    }

    pub(crate) fn blocks(self) -> usize {
        self.columns.div_ceil(self.block_columns())
    }

    fn bytes(self) -> usize {
        self.ticket_bytes() + self.query_bytes()
    }

    fn group_squares(self, squares: &[u64]) -> impl Iterator<Item = u64> {
        (squares.chunks(self.group_rows)).map(|group| group.iter().sum())
    }
}

fn squares(entries: &[Vec<u8>]) -> Vec<u64> {
    let square = |&entry: &u8| u64::from(entry).pow(2);
    Vec::from_iter(entries.iter().map(|row| row.iter().map(square).sum()))
}
