//! What a venue has beside its map, and what that adds to a fix. Every device gets all of it.

mod earth;
mod floors;
mod radius;
mod zones;

use serde::Deserialize;
use veilway_protocols::locate::{self, Fix, Place, Signals};

use super::Located;
use crate::Result;
use earth::Frame;
pub use earth::Units;
pub use floors::{Bounds, Floor, Site};
use radius::Radius;
pub(super) use zones::Outline;
pub use zones::Zone;

/// The platform's JSON. The default stands for a platform that sends none.
#[derive(Default, Deserialize)]
pub(crate) struct Description {
    pub version: Option<String>,
    pub units: Option<Units>,
    /// The digest of all plans, if there are any.
    pub plans: Option<String>,
    radius: Option<Radius>,
    floors: Vec<Annotations>,
}

/// What the operator has added to one floor.
#[derive(Deserialize)]
struct Annotations {
    floor: Option<String>,
    building: Option<String>,
    frame: Option<Frame>,
    zones_on_earth: bool,
    zones: Vec<Outline>,
}

impl Description {
    pub fn parse(json: &[u8]) -> Result<Self> {
        Ok(serde_json::from_slice(json).map_err(|_| veilway_protocols::Error::Malformed)?)
    }

    /// The radius of a fix that these signals gave, if the map has been calibrated.
    pub fn accuracy(&self, venue: &locate::Venue, fix: &Fix, signals: &Signals) -> Option<f64> {
        let squares = fix.neighbours.iter().map(|&row| {
            let [east, north] = self.metres(&fix.place, &venue.layout().places[row]);
            east * east + north * north
        });
        let spread = (squares.sum::<f64>() / fix.neighbours.len() as f64).sqrt();
        Some(self.radius.as_ref()?.of(spread, locate::strength(signals)))
    }

    /// Adds a fix's place on Earth, and its zones.
    pub fn describe(&self, fix: Fix, stocked: bool, accuracy: Option<f64>) -> Located {
        let (degrees, depths) = (self.degrees(&fix.place), self.depths(&fix.place));
        let holding = depths.into_iter().filter(|&(_, depth)| depth >= 0.0);
        Located {
            zones: holding.map(|(outline, _)| outline.zone()).collect(),
            longitude: degrees.map(|[longitude, _]| longitude),
            latitude: degrees.map(|[_, latitude]| latitude),
            entered: Vec::new(),
            left: Vec::new(),
            fix,
            stocked,
            accuracy,
        }
    }

    /// Each zone of a place's floor, with the metres by which the place is inside it.
    pub(super) fn depths(&self, place: &Place) -> Vec<(&Outline, f64)> {
        let Some(floor) = self.floor(place) else {
            return Vec::new();
        };
        let (point, scale) = match (floor.zones_on_earth, self.degrees(place)) {
            (true, Some(degrees)) => (degrees, Units::Degrees.scale(degrees[1])),
            (true, None) => return Vec::new(),
            (false, _) => ([place.x, place.y], self.scale(place)),
        };
        Vec::from_iter((floor.zones.iter()).map(|zone| (zone, zone.depth(point, scale))))
    }

    /// The metres in a unit of x and of y, near a place.
    pub fn scale(&self, place: &Place) -> [f64; 2] {
        self.units.unwrap_or(Units::Metres).scale(place.y)
    }

    /// Along x and y.
    pub fn metres(&self, from: &Place, to: &Place) -> [f64; 2] {
        let scale = self.scale(from);
        [(to.x - from.x) * scale[0], (to.y - from.y) * scale[1]]
    }

    /// Longitude and latitude.
    fn degrees(&self, place: &Place) -> Option<[f64; 2]> {
        if self.units == Some(Units::Degrees) {
            return Some([place.x, place.y]);
        }
        Some(self.floor(place)?.frame.as_ref()?.degrees(place.x, place.y))
    }

    fn floor(&self, place: &Place) -> Option<&Annotations> {
        (self.floors.iter()).find(|one| one.floor == place.floor && one.building == place.building)
    }
}
