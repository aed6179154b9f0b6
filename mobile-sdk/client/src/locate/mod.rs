//! Positioning in one venue.

mod map;
mod plans;
mod recorder;
mod scan;
mod session;
mod site;
mod stock;
#[cfg(test)]
mod tests;
mod tiled;
mod tracker;

use std::collections::HashMap;

use veilway_protocols::locate::Fix;
use veilway_protocols::locate::stock::FULL_BATCH;

use crate::{Client, Error, Operation, Result, checks};
pub(crate) use map::Map;
pub use plans::Plan;
pub use recorder::{Recorder, Survey};
use session::Session;
pub use site::{Bounds, Floor, Site, Units, Zone};
use stock::Stock;
pub use tracker::Tracker;

/// The most fixes that a venue's stock holds. Each takes about 2 KB per reference point.
pub const MAX_STOCK: usize = 1000;

/// A fix, how it was made, and what the venue's site says about it.
#[derive(Clone)]
pub struct Located {
    /// The position.
    pub fix: Fix,
    /// Whether it came from stock.
    pub stocked: bool,
    /// The radius in metres that holds the truth 68% of the time, if import calibrated the map.
    pub accuracy: Option<f64>,
    /// On WGS 84, if the floor has control points or the survey is in degrees.
    pub latitude: Option<f64>,
    /// As `latitude`.
    pub longitude: Option<f64>,
    /// Those that hold the position, smallest first.
    pub zones: Vec<Zone>,
    /// The zones that a tracker has found entered since its last fix.
    pub entered: Vec<Zone>,
    /// The zones that it has found left.
    pub left: Vec<Zone>,
}

/// One of the operator's venues.
#[derive(Clone)]
pub struct Venue {
    client: Client,
    name: String,
    cover_traffic: Option<bool>,
}

impl Client {
    /// The venue called `name`. Nothing is sent until it is used.
    pub fn venue(&self, name: &str) -> Result<Venue> {
        checks::name("venue", name)?;
        Ok(Venue {
            client: self.clone(),
            name: name.into(),
            cover_traffic: None,
        })
    }
}

impl Venue {
    /// Sets whether a scan that hears nothing sends what any other would, before it fails. With
    /// none, it does where the venue has tiles.
    pub fn with_cover_traffic(self, cover_traffic: Option<bool>) -> Self {
        Self {
            cover_traffic,
            ..self
        }
    }

    /// Finds where a scan of (identifier, dBm) was taken: from stock if there is any, else by the
    /// venue's tiles, else by the direct protocol.
    pub fn locate(&self, scan: Vec<(String, f64)>) -> Operation<Located> {
        let cover_traffic = self.cover_traffic;
        self.start(|session| async move { Ok(session.locate(&scan, cover_traffic).await?.0) })
    }

    /// The venue's floors, bounds and units.
    pub fn site(&self) -> Operation<Site> {
        self.start(|session| async move {
            let map = session.current_map().await?;
            Ok(Site::new(map.site.units, &map.venue.layout().places))
        })
    }

    /// The plans of all floors that have one. They are fetched together, and kept until they change.
    pub fn plans(&self) -> Operation<Vec<Plan>> {
        self.start(|session| async move { session.plans().await })
    }

    /// Tops the stock up to `fixes`, and returns its size.
    ///
    /// Shares are made `batch` at a time. Spare ones are small, and are kept for the next call.
    pub fn prepare(&self, fixes: i64, batch: i64) -> Operation<usize> {
        self.start(|session| async move {
            match (usize::try_from(fixes), u8::try_from(batch)) {
                (Ok(fixes @ ..=MAX_STOCK), Ok(batch @ 1..=FULL_BATCH)) => {
                    session.prepare(fixes, batch).await
                }
                _ => Err(Error::InvalidInput(format!(
                    "a stock holds 0 to {MAX_STOCK} fixes, and a batch 1 to {FULL_BATCH}"
                ))),
            }
        })
    }

    /// The fixes in stock, as far as the device knows.
    pub fn stock(&self) -> Result<usize> {
        Stock::new(&self.client, &self.name).size()
    }

    fn start<T: Send + 'static, F>(&self, run: impl FnOnce(Session) -> F) -> Operation<T>
    where
        F: Future<Output = Result<T>> + Send + 'static,
    {
        self.client.start(|platform| {
            run(Session {
                platform,
                stock: Stock::new(&self.client, &self.name),
                path: format!("/v1/venues/{}", self.name),
            })
        })
    }
}

/// A scan from beacons' (identifier, dBm), each heard many times: the mean of what was measured.
pub fn average_readings(readings: Vec<(String, f64)>) -> HashMap<String, f64> {
    let mut heard = HashMap::<String, Vec<f64>>::new();
    for (identifier, dbm) in readings.into_iter().filter(|&(_, dbm)| dbm < 0.0) {
        heard.entry(identifier).or_default().push(dbm);
    }
    let mean = |levels: Vec<f64>| levels.iter().sum::<f64>() / levels.len() as f64;
    (heard.into_iter())
        .map(|(identifier, levels)| (identifier, mean(levels)))
        .collect()
}
