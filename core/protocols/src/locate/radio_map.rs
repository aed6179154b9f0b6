//! The operator's map: a layout and a fingerprint per reference point.

use super::encoding::{MAX_SQUARED_LENGTH, MAX_VALUE, squared_length};
use super::{Fingerprint, Fix, Layout, Venue};
use crate::Result;
use crate::error::require;

/// A map whose every distance is known to fit the circuit.
pub struct RadioMap {
    venue: Venue,
    rows: Vec<Fingerprint>,
}

impl RadioMap {
    /// Checks that `rows` holds a fingerprint per place, as [`super::encode`] would make them.
    pub fn new(layout: Layout, rows: Vec<Fingerprint>) -> Result<Self> {
        let venue = Venue::new(layout)?;
        let shape = venue.shape();
        require(rows.len() == shape.rows, || {
            "each reference point needs a fingerprint".into()
        })?;
        for (index, row) in rows.iter().enumerate() {
            let rule = |rule| format!("reference point {index} {rule}");
            let rises = row.is_sorted_by(|left, right| left.0 < right.0);
            let fits = row
                .last()
                .is_some_and(|last| usize::from(last.0) < shape.columns);
            require(rises && fits, || {
                rule("must list one or more of the map's columns, rising")
            })?;
            let in_range = row.iter().all(|(_, value)| (1..=MAX_VALUE).contains(value));
            require(in_range, || rule("has a value outside 1 to 15"))?;
            let is_short = squared_length(row) <= MAX_SQUARED_LENGTH;
            require(is_short, || rule("has a squared length above 2047"))?;
        }
        Ok(Self { venue, rows })
    }

    /// The public part.
    pub fn venue(&self) -> &Venue {
        &self.venue
    }

    /// The secret part.
    pub fn rows(&self) -> &[Fingerprint] {
        &self.rows
    }

    /// The fix that the protocol would give, computed in the clear, to measure a map's accuracy.
    /// There is none for an empty fingerprint.
    pub fn locate_plain(&self, fingerprint: &Fingerprint) -> Option<Fix> {
        let (vector, length) = (self.venue.dense(fingerprint), squared_length(fingerprint));
        let mut ranking = Vec::from_iter(self.distances(&vector, length as u16).zip(0..));
        ranking.sort_unstable();
        let nearest = ranking.iter().take(self.venue.shape().neighbours);
        (!fingerprint.is_empty()).then(|| self.venue.fix(nearest.map(|pair| pair.1).collect()))
    }

    /// ‖V_i‖² − 2·V_i·`vector` + `length` for each row, modulo 2^16.
    pub(super) fn distances(&self, vector: &[u16], length: u16) -> impl Iterator<Item = u16> {
        self.rows.iter().map(move |row| {
            row.iter().fold(length, |sum, &(column, value)| {
                let (value, twice) = (u16::from(value), vector[usize::from(column)] << 1);
                sum.wrapping_add(value.wrapping_mul(value.wrapping_sub(twice)))
            })
        })
    }
}
