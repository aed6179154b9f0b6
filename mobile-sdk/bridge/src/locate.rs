//! Indoor positioning.

use std::collections::HashMap;

use veilway_client::Located;

use crate::Device;
use crate::failure::{Result, guard};
use crate::operation::{Operation, pending};

#[derive(uniffi::Record)]
pub struct Fix {
    x: f64,
    y: f64,
    floor: Option<String>,
    building: Option<String>,
    neighbours: Vec<i32>,
    stocked: bool,
    accuracy: Option<f64>,
    latitude: Option<f64>,
    longitude: Option<f64>,
    zones: Vec<Zone>,
    entered: Vec<Zone>,
    left: Vec<Zone>,
}

#[derive(uniffi::Record)]
pub struct Zone {
    name: String,
    properties: HashMap<String, String>,
}

#[derive(uniffi::Object)]
pub struct Tracker(veilway_client::Tracker);

#[derive(uniffi::Record)]
pub struct Reading {
    identifier: String,
    dbm: f64,
}

pending!(PendingFix, Located => Fix, Fix::from);
pending!(PendingOptionalFix, Option<Located> => Option<Fix>, |found| found.map(Fix::from));
pending!(PendingStock, usize => i32, |fixes| fixes as i32);

#[uniffi::export]
impl Operation {
    fn locate(
        &self,
        venue: &str,
        scan: HashMap<String, f64>,
        cover_traffic: Option<bool>,
    ) -> Result<PendingFix> {
        self.start(|client| {
            let venue = client.venue(venue)?.with_cover_traffic(cover_traffic);
            Ok(venue.locate(scan.into_iter().collect()))
        })
        .map(PendingFix)
    }

    fn update(
        &self,
        tracker: &Tracker,
        scan: HashMap<String, f64>,
        at: Option<f64>,
    ) -> Result<PendingFix> {
        self.start(|_| Ok(tracker.0.update(scan.into_iter().collect(), at)))
            .map(PendingFix)
    }

    fn update_or_skip(
        &self,
        tracker: &Tracker,
        scan: HashMap<String, f64>,
    ) -> Result<PendingOptionalFix> {
        self.start(|_| Ok(tracker.0.update_or_skip(scan.into_iter().collect())))
            .map(PendingOptionalFix)
    }

    fn prepare(&self, venue: &str, fixes: i64, batch: i64) -> Result<PendingStock> {
        self.start(|client| Ok(client.venue(venue)?.prepare(fixes, batch)))
            .map(PendingStock)
    }
}

#[uniffi::export]
impl Device {
    fn track(&self, venue: &str, cover_traffic: Option<bool>) -> Result<Tracker> {
        let venue = guard(|| self.0.venue(venue))?;
        Ok(Tracker(venue.with_cover_traffic(cover_traffic).track()))
    }

    fn stock(&self, venue: &str) -> Result<i32> {
        guard(|| Ok(self.0.venue(venue)?.stock()? as i32))
    }
}

#[uniffi::export]
fn average_readings(readings: Vec<Reading>) -> HashMap<String, f64> {
    let pairs = readings.into_iter().map(|one| (one.identifier, one.dbm));
    veilway_client::average_readings(pairs.collect())
}

impl From<Located> for Fix {
    fn from(located: Located) -> Self {
        let fix = located.fix;
        Self {
            x: fix.place.x,
            y: fix.place.y,
            floor: fix.place.floor,
            building: fix.place.building,
            neighbours: fix.neighbours.iter().map(|&row| row as i32).collect(),
            stocked: located.stocked,
            accuracy: located.accuracy,
            latitude: located.latitude,
            longitude: located.longitude,
            zones: located.zones.into_iter().map(Zone::from).collect(),
            entered: located.entered.into_iter().map(Zone::from).collect(),
            left: located.left.into_iter().map(Zone::from).collect(),
        }
    }
}

impl From<veilway_client::Zone> for Zone {
    fn from(zone: veilway_client::Zone) -> Self {
        Self {
            properties: zone.property_texts(),
            name: zone.name,
        }
    }
}
