//! The steadied position: which fixes move it, change its floor, or start it afresh.

use veilway_protocols::locate::Place;

use super::filter::Filter;
use crate::locate::site::{Bounds, Description};

/// After this many seconds with no fix, the past says nothing. Android may scan only every 30.
const GAP: f64 = 45.0;

/// Metres a second that nobody on foot exceeds.
const RUNNING: f64 = 3.0;

/// What stands for a fix's radius, in metres, if the venue gives none.
const USUAL_RADIUS: f64 = 9.0;

/// A fix whose radius is this many times the dot's does not count against the dot.
const VAGUE: f64 = 2.5;

pub(super) struct Dot {
    pub place: Place,
    filter: Filter,
    /// The time of the last fix that moved it.
    at: f64,
    /// The last fix, if that disagreed with the dot.
    stray: Option<Place>,
}

impl Dot {
    pub fn new(place: Place, accuracy: Option<f64>, at: f64) -> Self {
        Self {
            place,
            filter: Filter::new(accuracy.unwrap_or(USUAL_RADIUS)),
            at,
            stray: None,
        }
    }

    pub fn radius(&self) -> f64 {
        self.filter.radius()
    }

    /// One fix on another floor or out of reach changes nothing. A second one that agrees wins.
    pub fn follow(&mut self, fix: Place, accuracy: Option<f64>, at: f64, site: &Description) {
        let (radius, seconds) = (accuracy.unwrap_or(USUAL_RADIUS), (at - self.at).max(0.0));
        let reach = 2.0 * (radius + self.radius()) + RUNNING * seconds;
        let agrees = |other: &Place| {
            let [east, north] = site.metres(other, &fix);
            let is_same_floor = (&other.floor, &other.building) == (&fix.floor, &fix.building);
            is_same_floor && east.hypot(north) <= reach
        };
        if seconds > GAP {
            *self = Self::new(fix, accuracy, at);
        } else if agrees(&self.place) {
            let offset = site.metres(&self.place, &fix);
            let [east, north] = self.filter.update(offset, radius, seconds);
            let scale = site.scale(&self.place);
            self.place.x += east / scale[0];
            self.place.y += north / scale[1];
            (self.at, self.stray) = (at, None);
        } else if radius < VAGUE * self.radius() {
            let is_dot_vague = self.radius() > VAGUE * radius;
            if is_dot_vague || self.stray.as_ref().is_some_and(agrees) {
                *self = Self::new(fix, accuracy, at);
            } else {
                self.stray = Some(fix);
            }
        }
    }

    /// Its velocity could carry it off the map.
    pub fn keep_within(&mut self, bounds: Bounds) {
        self.place.x = self.place.x.clamp(bounds.left, bounds.right);
        self.place.y = self.place.y.clamp(bounds.bottom, bounds.top);
    }
}
