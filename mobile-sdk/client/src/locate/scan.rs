//! What a tracker and a recorder ask of each scan and its time.

use std::sync::LazyLock;
use std::time::Instant;

use veilway_protocols::locate::{identifier, measured};

use crate::{Error, Result};

/// A scan in the one form that all its spellings and orders have.
pub(super) fn canonical(scan: &[(String, f64)]) -> Result<Vec<(String, f64)>> {
    let readings = measured(scan).map_err(Error::invalid_input)?;
    let mut readings = Vec::from_iter(readings.map(|(name, dbm)| (identifier(name), *dbm)));
    readings.sort_by(|one, other| one.0.cmp(&other.0).then(other.1.total_cmp(&one.1)));
    readings.dedup_by(|weaker, stronger| weaker.0 == stronger.0);
    Ok(readings)
}

/// The app's time, or else the seconds on a clock that never goes back.
pub(super) fn seconds(at: Option<f64>) -> Result<f64> {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    match at {
        None => Ok(START.elapsed().as_secs_f64()),
        Some(at) if at.is_finite() => Ok(at),
        Some(_) => Err(Error::InvalidInput(
            "a time must be a finite number of seconds".into(),
        )),
    }
}
