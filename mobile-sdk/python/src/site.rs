//! A venue's floors and their plans.

use pyo3::prelude::*;
use veilway_client::{self as client, Units};

/// Left, bottom, right and top.
type Bounds = (f64, f64, f64, f64);

/// Each floor is its label, its building and its bounds.
#[pyclass(frozen, get_all)]
pub struct Site {
    units: Option<&'static str>,
    bounds: Bounds,
    floors: Vec<(Option<String>, Option<String>, Bounds)>,
}

#[pyclass(frozen, get_all)]
pub struct Plan {
    floor: Option<String>,
    building: Option<String>,
    bounds: Bounds,
    media_type: String,
    picture: Vec<u8>,
}

impl From<client::Site> for Site {
    fn from(site: client::Site) -> Self {
        Self {
            units: site.units.map(|units| match units {
                Units::Metres => "metres",
                Units::Degrees => "degrees",
            }),
            bounds: edges(site.bounds),
            floors: (site.floors.into_iter())
                .map(|one| (one.floor, one.building, edges(one.bounds)))
                .collect(),
        }
    }
}

impl From<client::Plan> for Plan {
    fn from(plan: client::Plan) -> Self {
        Self {
            floor: plan.floor,
            building: plan.building,
            bounds: edges(plan.bounds),
            media_type: plan.media_type,
            picture: plan.picture,
        }
    }
}

fn edges(bounds: client::Bounds) -> Bounds {
    (bounds.left, bounds.bottom, bounds.right, bounds.top)
}
