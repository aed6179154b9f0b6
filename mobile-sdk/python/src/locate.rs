//! Indoor positioning.

use pyo3::prelude::*;
use veilway_client::{Located, Zone};

use crate::errors::guarded;
use crate::operation::Operation;
use crate::site::{Plan, Site};

#[pyclass(frozen)]
pub struct Venue(pub veilway_client::Venue);

#[pyclass(frozen)]
pub struct Tracker(veilway_client::Tracker);

/// Each zone is its name, and its properties as JSON.
#[pyclass(frozen, get_all)]
pub struct Fix {
    x: f64,
    y: f64,
    floor: Option<String>,
    building: Option<String>,
    neighbours: Vec<usize>,
    stocked: bool,
    accuracy: Option<f64>,
    latitude: Option<f64>,
    longitude: Option<f64>,
    zones: Vec<(String, String)>,
    entered: Vec<(String, String)>,
    left: Vec<(String, String)>,
}

#[pymethods]
impl Venue {
    fn locate(&self, scan: Vec<(String, f64)>) -> Operation {
        Operation::new(self.0.locate(scan), Fix::from)
    }

    fn track(&self) -> Tracker {
        Tracker(self.0.track())
    }

    fn site(&self) -> Operation {
        Operation::new(self.0.site(), Site::from)
    }

    fn plans(&self) -> Operation {
        Operation::new(self.0.plans(), |plans| {
            plans.into_iter().map(Plan::from).collect::<Vec<_>>()
        })
    }

    fn prepare(&self, fixes: i64, batch: i64) -> Operation {
        self.0.prepare(fixes, batch).into()
    }

    fn stock(&self, py: Python) -> PyResult<usize> {
        guarded(py, || self.0.stock())
    }
}

#[pymethods]
impl Tracker {
    fn update(&self, scan: Vec<(String, f64)>, at: Option<f64>) -> Operation {
        Operation::new(self.0.update(scan, at), Fix::from)
    }
}

impl From<Located> for Fix {
    fn from(located: Located) -> Self {
        let pairs = |zones: Vec<Zone>| {
            (zones.into_iter())
                .map(|zone| (zone.name, zone.properties))
                .collect()
        };
        let place = located.fix.place;
        Self {
            x: place.x,
            y: place.y,
            floor: place.floor,
            building: place.building,
            neighbours: located.fix.neighbours,
            stocked: located.stocked,
            accuracy: located.accuracy,
            latitude: located.latitude,
            longitude: located.longitude,
            zones: pairs(located.zones),
            entered: pairs(located.entered),
            left: pairs(located.left),
        }
    }
}
