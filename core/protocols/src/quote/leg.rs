//! One part of a trip.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::require;

const MAX_TEXT_BYTES: usize = 255;
const MAX_MINUTES_OR_KM: f64 = 1e6;
const MAX_PASSENGERS: i32 = 99;

/// How a traveller moves with no provider, and for nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// On foot.
    Walk,
    /// On their own bicycle or scooter.
    Bicycle,
    /// In their own car.
    Car,
}

/// A ride with one provider, or with a `mode`, the traveller's own way between rides. A GBFS tariff
/// needs `plan` or `vehicle_type`, and a GTFS one `from` and `to`.
///
/// Fields that release 1 lacks are left out unless they are used, so that other legs keep their bytes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Leg {
    /// The provider's name. It is empty if there is a `mode`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub provider: String,
    /// A pricing plan's id.
    pub plan: Option<String>,
    /// The first stop's id.
    pub from: Option<String>,
    /// The last stop's id.
    pub to: Option<String>,
    /// How long it takes.
    pub minutes: Option<f64>,
    /// How far it goes.
    pub km: Option<f64>,
    /// When it starts, in ISO 8601. With no offset, that is local to the stop. The default is now.
    pub depart: Option<String>,
    /// A route's id.
    pub route: Option<String>,
    /// A rider category's id.
    pub rider_category: Option<String>,
    /// A fare medium's id.
    pub fare_media: Option<String>,
    /// A discount code.
    pub code: Option<String>,
    /// How many ride together. The default is one.
    #[serde(skip_serializing_if = "is_alone")]
    pub passengers: Option<i32>,
    /// A GBFS vehicle type's id, or its form factor and propulsion, such as `bicycle/human`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vehicle_type: Option<String>,
    /// In place of a provider.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<Mode>,
}

fn is_alone(passengers: &Option<i32>) -> bool {
    passengers.is_none_or(|count| count == 1)
}

/// The legs that have a provider. The others never leave the device.
pub(super) fn rides(legs: &[Leg]) -> Vec<Leg> {
    Vec::from_iter(legs.iter().filter(|leg| leg.mode.is_none()).cloned())
}

impl Leg {
    pub(super) fn is_for_a_group(&self) -> bool {
        !is_alone(&self.passengers)
    }

    pub(super) fn check(&self) -> Result<()> {
        require(self.provider.is_empty() == self.mode.is_some(), || {
            "a leg needs either a `provider` or a `mode`, such as walk".into()
        })?;
        let is_count = |count: i32| (1..=MAX_PASSENGERS).contains(&count);
        require(self.passengers.is_none_or(is_count), || {
            format!("a leg may have 1 to {MAX_PASSENGERS} passengers")
        })?;
        let is_amount = |amount: &f64| (0.0..=MAX_MINUTES_OR_KM).contains(amount);
        require(
            [self.minutes, self.km].iter().flatten().all(is_amount),
            || format!("a leg's minutes and km must be from 0 to {MAX_MINUTES_OR_KM}"),
        )?;
        let texts = [
            &self.plan,
            &self.from,
            &self.to,
            &self.depart,
            &self.route,
            &self.rider_category,
            &self.fare_media,
            &self.code,
            &self.vehicle_type,
        ];
        require(
            texts
                .into_iter()
                .flatten()
                .all(|text| text.len() <= MAX_TEXT_BYTES),
            || format!("a leg's texts may have {MAX_TEXT_BYTES} bytes each"),
        )
    }
}
