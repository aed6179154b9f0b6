//! A venue's floors, as its reference points show them.

use std::collections::BTreeMap;

use serde::Deserialize;
use veilway_protocols::locate::Place;

use super::Units;

/// A box in the survey's frame.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Bounds {
    /// The x of its left edge.
    pub left: f64,
    /// The y of its bottom edge.
    pub bottom: f64,
    /// The x of its right edge.
    pub right: f64,
    /// The y of its top edge.
    pub top: f64,
}

/// One surveyed floor.
pub struct Floor {
    /// As a fix has it.
    pub floor: Option<String>,
    /// As a fix has it.
    pub building: Option<String>,
    /// Those of its reference points.
    pub bounds: Bounds,
}

/// What a venue tells an app about itself.
pub struct Site {
    /// A platform of release 1 does not say.
    pub units: Option<Units>,
    /// Those of all reference points, so every fix is within them.
    pub bounds: Bounds,
    /// By building, and then by the number in the floor's label.
    pub floors: Vec<Floor>,
}

impl Bounds {
    const EMPTY: Self = Self {
        left: f64::INFINITY,
        bottom: f64::INFINITY,
        right: f64::NEG_INFINITY,
        top: f64::NEG_INFINITY,
    };

    fn with(self, place: &Place) -> Self {
        Self {
            left: self.left.min(place.x),
            bottom: self.bottom.min(place.y),
            right: self.right.max(place.x),
            top: self.top.max(place.y),
        }
    }
}

impl Site {
    pub(crate) fn new(units: Option<Units>, places: &[Place]) -> Self {
        let mut floors = BTreeMap::new();
        for place in places {
            let bounds = floors.entry((&place.building, &place.floor));
            let bounds = bounds.or_insert(Bounds::EMPTY);
            *bounds = bounds.with(place);
        }
        let mut floors = Vec::from_iter(floors.into_iter().map(|(labels, bounds)| Floor {
            building: labels.0.clone(),
            floor: labels.1.clone(),
            bounds,
        }));
        floors.sort_by(|one, other| {
            let by_number = number(&one.floor).total_cmp(&number(&other.floor));
            one.building.cmp(&other.building).then(by_number)
        });
        Self {
            units,
            bounds: Self::bounds_of(places),
            floors,
        }
    }

    pub(crate) fn bounds_of(places: &[Place]) -> Bounds {
        places.iter().fold(Bounds::EMPTY, Bounds::with)
    }
}

/// So that F10 follows F9, and −2 precedes −1.
fn number(label: &Option<String>) -> f64 {
    let label = label.as_deref().unwrap_or_default();
    let digits = label.trim_matches(|c: char| c.is_alphabetic() || c.is_whitespace());
    digits.parse().unwrap_or(0.0)
}
