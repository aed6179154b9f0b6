//! A venue's floors and their plans.

use veilway_client::{Bounds, Floor, Plan, Site, Units};

use crate::failure::Result;
use crate::operation::{Operation, pending};

pending!(PendingSite, Site);
pending!(PendingPlans, Vec<Plan>);

#[uniffi::export]
impl Operation {
    fn site(&self, venue: &str) -> Result<PendingSite> {
        self.start(|client| Ok(client.venue(venue)?.site()))
            .map(PendingSite)
    }

    fn plans(&self, venue: &str) -> Result<PendingPlans> {
        self.start(|client| Ok(client.venue(venue)?.plans()))
            .map(PendingPlans)
    }
}

#[uniffi::remote(Record)]
pub struct Bounds {
    left: f64,
    bottom: f64,
    right: f64,
    top: f64,
}

#[uniffi::remote(Enum)]
pub enum Units {
    Metres,
    Degrees,
}

#[uniffi::remote(Record)]
pub struct Floor {
    floor: Option<String>,
    building: Option<String>,
    bounds: Bounds,
}

#[uniffi::remote(Record)]
pub struct Site {
    units: Option<Units>,
    bounds: Bounds,
    floors: Vec<Floor>,
}

#[uniffi::remote(Record)]
pub struct Plan {
    floor: Option<String>,
    building: Option<String>,
    bounds: Bounds,
    media_type: String,
    picture: Vec<u8>,
}
