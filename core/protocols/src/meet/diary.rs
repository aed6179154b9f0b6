//! From a person's events to their inputs.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use super::circuit::BITS;
use super::{Area, MeetingTerms};
use crate::Result;
use crate::error::require;

const MAX_EVENTS: usize = 200_000;
/// The grid that places are moved to. A cell is at most 222 m across.
const CELLS_PER_DEGREE: f64 = 500.0;
const METRES_PER_DEGREE: f64 = 111_195.0;

/// A latitude and a longitude.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place(pub f64, pub f64);

/// A time that is taken, in Unix seconds.
#[derive(Clone, Debug, Deserialize)]
pub struct Event {
    /// Its start.
    pub start: i64,
    /// Its end, which is free again.
    pub end: i64,
    /// With none, it is at home.
    pub place: Option<Place>,
}

/// One person's events.
#[derive(Deserialize)]
pub struct Diary {
    /// In any order.
    pub events: Vec<Event>,
    /// Where each day starts and ends. It is needed if the terms have an area.
    pub home: Option<Place>,
}

pub(super) struct Slot {
    pub start: i64,
    pub end: i64,
    pub day: Range<i64>,
}

impl Place {
    fn on_grid(self) -> Self {
        let [north, east] =
            [self.0, self.1].map(|degrees| (degrees * CELLS_PER_DEGREE).round() / CELLS_PER_DEGREE);
        Self(north, east)
    }

    pub(super) fn is_sound(self) -> bool {
        self.0.abs() <= 90.0 && self.1.abs() <= 180.0
    }
}

impl Diary {
    /// The input to the circuit of these terms.
    pub fn input(&self, terms: &MeetingTerms) -> Result<Zeroizing<Vec<bool>>> {
        let is_sound =
            |event: &Event| event.start <= event.end && event.place.is_none_or(Place::is_sound);
        require(
            self.events.len() <= MAX_EVENTS && self.events.iter().all(is_sound),
            || {
                format!(
                    "give up to {MAX_EVENTS} events, each ending after its start, with a latitude and a longitude or no place"
                )
            },
        )?;
        let home = self.home.filter(|home| home.is_sound());
        require(terms.area.is_none() || home.is_some(), || {
            "these terms need a home's latitude and longitude".into()
        })?;

        let mut events = Vec::from_iter(self.events.iter().filter(|event| event.start < event.end));
        events.sort_by_key(|event| event.start);
        let (mut events, mut last) = (events.into_iter().peekable(), None::<&Event>);
        let mut input = Zeroizing::new(Vec::new());
        for slot in terms.slots() {
            while let Some(event) = events.next_if(|event| event.start < slot.end) {
                last = last.filter(|last| last.end > event.end).or(Some(event));
            }
            let is_free = last.is_none_or(|last| last.end <= slot.start);
            let (Some(area), Some(home)) = (terms.area, home) else {
                input.push(is_free);
                continue;
            };
            // Before a day's first event and after its last, there is time enough to be anywhere.
            let before = last
                .filter(|event| event.end >= slot.day.start)
                .map(|event| (event, slot.start.saturating_sub(event.end)));
            let after = events
                .peek()
                .filter(|event| event.start <= slot.day.end)
                .map(|&event| (event, event.start - slot.end));
            let ends = [before, after].map(|end| match end {
                Some((event, seconds)) => (event.place.unwrap_or(home), seconds as f64),
                None => (home, f64::INFINITY),
            });
            area.push(&mut input, ends, is_free);
        }
        Ok(input)
    }
}

impl Area {
    /// For the last place and the next: whether a meeting can be near it, where it is, and how far
    /// from it one can be and still come from the last and reach the next.
    fn push(&self, input: &mut Vec<bool>, ends: [(Place, f64); 2], is_free: bool) {
        let (top, size) = (f64::from(u16::MAX), self.metres(self.north_east));
        let unit = size[0].max(size[1]).max(1.0) / top;
        let points = ends.map(|(place, _)| self.metres(place));
        let ranges = ends.map(|(_, seconds)| seconds * f64::from(self.km_per_hour) / 3.6);
        let apart = (points[0][0] - points[1][0]).abs() + (points[0][1] - points[1][1]).abs();
        for (end, point) in points.iter().enumerate() {
            let reach = ranges[end].min(ranges[1 - end] - apart);
            let is_inside = point
                .iter()
                .zip(size)
                .all(|(at, size)| (0.0..=size).contains(at));
            input.push(is_free && is_inside && reach >= 0.0);
            for value in [
                (point[0] / unit).round(),
                (point[1] / unit).round(),
                reach / unit,
            ] {
                input.extend((0..BITS).map(|bit| value as u16 >> bit & 1 == 1));
            }
        }
    }

    /// North and east of the south-west corner, on the grid.
    fn metres(&self, place: Place) -> [f64; 2] {
        let (place, corner) = (place.on_grid(), self.south_west.on_grid());
        let narrowing = ((self.south_west.0 + self.north_east.0) / 2.0)
            .to_radians()
            .cos();
        [place.0 - corner.0, (place.1 - corner.1) * narrowing]
            .map(|degrees| degrees * METRES_PER_DEGREE)
    }
}
