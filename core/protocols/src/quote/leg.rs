//! One part of a trip.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::require;

const MAX_TEXT_BYTES: usize = 255;
const MAX_MINUTES_OR_KM: f64 = 1e6;

/// A ride with one provider. A GBFS tariff needs `plan`, and a GTFS one `from` and `to`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Leg {
    /// The provider's name.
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
}

impl Leg {
    pub(super) fn check(&self) -> Result<()> {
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
