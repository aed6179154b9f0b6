//! The part of a map that devices get: everything but the signal strengths.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::identifiers::Columns;
use super::selection::Selection;
use super::{Fingerprint, MapVersion, Shape, Signals, signals};
use crate::Result;
use crate::error::require;

/// The most readings in a scan.
pub const MAX_SCAN_LENGTH: usize = 20_000;

/// What surveys, Android and iOS put in place of a strength that was not measured.
const NOT_HEARD: [f64; 3] = [100.0, 127.0, 0.0];

/// The readings of a scan of (identifier, dBm) that were measured, once the scan has been checked.
pub fn measured(scan: &[(String, f64)]) -> Result<impl Iterator<Item = &(String, f64)>> {
    require(scan.len() <= MAX_SCAN_LENGTH, || {
        format!("a scan takes at most {MAX_SCAN_LENGTH} readings")
    })?;
    let readings = scan.iter().filter(|(_, dbm)| !NOT_HEARD.contains(dbm));
    require(readings.clone().all(|(_, dbm)| *dbm < 0.0), || {
        "a signal strength must be a negative number of dBm".into()
    })?;
    Ok(readings)
}

/// A position in the survey's own frame.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// The first coordinate, or the longitude.
    pub x: f64,
    /// The second coordinate, or the latitude.
    pub y: f64,
    /// The floor as the survey writes it.
    pub floor: Option<String>,
    /// The building as the survey writes it.
    pub building: Option<String>,
}

/// A map's public part, as it is sent and stored.
#[derive(Clone, Serialize, Deserialize)]
pub struct Layout {
    /// The import that this came from.
    pub version: MapVersion,
    /// The k of the k nearest.
    pub neighbours: u8,
    /// An identifier per column.
    pub access_points: Vec<String>,
    /// A place per row.
    pub places: Vec<Place>,
}

/// Where a scan was taken.
#[derive(Clone, PartialEq)]
pub struct Fix {
    /// The neighbours' centroid, with the floor and building of most of them or else the nearest.
    pub place: Place,
    /// The nearest rows, nearest first.
    pub neighbours: Vec<usize>,
}

/// A layout that has been checked and indexed.
pub struct Venue {
    layout: Layout,
    shape: Shape,
    columns: Columns,
    selection: OnceLock<Arc<Selection>>,
}

impl Venue {
    /// Checks the layout's sizes, coordinates and identifiers.
    pub fn new(layout: Layout) -> Result<Self> {
        let (rows, columns) = (layout.places.len(), layout.access_points.len());
        let shape = Shape::new(rows, columns, layout.neighbours.into())?;
        for (row, place) in layout.places.iter().enumerate() {
            require(place.x.is_finite() && place.y.is_finite(), || {
                format!("reference point {row} has a coordinate that is not finite")
            })?;
        }
        let columns = Columns::new(&layout.access_points)?;
        Ok(Self {
            layout,
            shape,
            columns,
            selection: OnceLock::new(),
        })
    }

    /// The layout as it was given.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The venue's sizes.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// What a scan of (identifier, dBm) heard of the map.
    ///
    /// Unknown access points are ignored, and one that is listed twice counts at its strongest.
    pub fn signals(&self, scan: &[(String, f64)]) -> Result<Signals> {
        let mut readings = BTreeMap::new();
        for (name, dbm) in measured(scan)? {
            if let Some(column) = self.columns.find(name) {
                let strongest = readings.entry(column).or_insert(*dbm);
                *strongest = dbm.max(*strongest);
            }
        }
        Ok(signals(readings))
    }

    /// `neighbours` must be rows of the map, and at least one.
    pub(super) fn fix(&self, neighbours: Vec<usize>) -> Fix {
        let places = Vec::from_iter(neighbours.iter().map(|&row| &self.layout.places[row]));
        let mean = |of: fn(&Place) -> f64| {
            places.iter().map(|place| of(place)).sum::<f64>() / places.len() as f64
        };
        let vote = |of: fn(&Place) -> &Option<String>| {
            let votes = || places.iter().map(|place| of(place));
            let wins = |value: &_| 2 * votes().filter(|vote| vote == value).count() > places.len();
            votes().find(wins).unwrap_or(of(places[0])).clone()
        };
        let place = Place {
            x: mean(|place| place.x),
            y: mean(|place| place.y),
            floor: vote(|place| &place.floor),
            building: vote(|place| &place.building),
        };
        Fix { place, neighbours }
    }

    pub(super) fn selection(&self) -> &Selection {
        self.selection.get_or_init(|| Selection::of(self.shape))
    }

    /// A value per column.
    pub(super) fn dense(&self, fingerprint: &Fingerprint) -> zeroize::Zeroizing<Vec<u16>> {
        let mut values = zeroize::Zeroizing::new(vec![0; self.shape.columns]);
        for &(column, value) in fingerprint {
            values[usize::from(column)] = value.into();
        }
        values
    }
}
