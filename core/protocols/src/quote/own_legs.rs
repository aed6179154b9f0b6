//! What the legs with no provider add to an itinerary's totals.

use super::price::Quote;
use super::{Leg, Mode};

/// A figure is None if a leg does not give its part.
pub(super) struct OwnLegs {
    seconds: Option<u64>,
    metres: Option<u64>,
    has_car: bool,
}

impl OwnLegs {
    pub fn of(legs: &[Leg]) -> Self {
        let own = || legs.iter().filter(|leg| leg.mode.is_some());
        let total = |amount: fn(&Leg) -> Option<f64>, factor: f64| {
            let sum: Option<f64> = own().map(amount).sum();
            sum.map(|sum| (sum * factor).round() as u64)
        };
        Self {
            seconds: total(|leg| leg.minutes, 60.0),
            metres: total(|leg| leg.km, 1_000.0),
            has_car: own().any(|leg| leg.mode == Some(Mode::Car)),
        }
    }

    /// Nobody here knows what the traveller's car emits.
    pub fn add_to(&self, rides: Quote) -> Quote {
        Quote {
            seconds: rides.seconds.zip(self.seconds).map(|(a, b)| a + b),
            metres: rides.metres.zip(self.metres).map(|(a, b)| a + b),
            co2_grams: rides.co2_grams.filter(|_| !self.has_car),
            ..rides
        }
    }
}
