//! Named areas of a floor, and how far inside one a point is.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::value::RawValue;

type Point = [f64; 2];

/// A named area of a floor.
#[derive(Clone, Debug, PartialEq)]
pub struct Zone {
    /// Several zones may have the same.
    pub name: String,
    /// Those of its GeoJSON feature, as a JSON object.
    pub properties: String,
}

impl Zone {
    /// Each property: a string as it is, and any other value as JSON.
    pub fn property_texts(&self) -> HashMap<String, String> {
        let values: HashMap<String, &RawValue> =
            serde_json::from_str(&self.properties).unwrap_or_default();
        let text = |json: &str| serde_json::from_str(json).unwrap_or_else(|_| json.into());
        (values.into_iter())
            .map(|(name, value)| (name, text(value.get())))
            .collect()
    }
}

/// A zone with its shape.
#[derive(Deserialize)]
pub(crate) struct Outline {
    name: String,
    properties: Box<RawValue>,
    /// Each is closed rings: its edge, and then its holes.
    polygons: Vec<Vec<Vec<Point>>>,
}

impl Outline {
    pub fn zone(&self) -> Zone {
        Zone {
            name: self.name.clone(),
            properties: self.properties.get().into(),
        }
    }

    /// Tells a zone from others of its name, and outlasts a change to those.
    pub fn identity(&self) -> (Zone, Option<Point>) {
        let corner = self.polygons.iter().flatten().flatten().next();
        (self.zone(), corner.copied())
    }

    /// The metres to the nearest edge, which are negative outside. `scale` has the metres in a unit.
    pub fn depth(&self, point: Point, scale: [f64; 2]) -> f64 {
        let relative = |corner: Point| [0, 1].map(|at| (corner[at] - point[at]) * scale[at]);
        let depth_in_ring = |ring: &Vec<Point>| {
            let (mut is_inside, mut nearest) = (false, f64::INFINITY);
            for edge in ring.windows(2) {
                let (from, to) = (relative(edge[0]), relative(edge[1]));
                is_inside ^= crosses_positive_x(from, to);
                nearest = nearest.min(squared_distance(from, to));
            }
            nearest.sqrt() * if is_inside { 1.0 } else { -1.0 }
        };
        let depth_in_polygon = |rings: &Vec<Vec<Point>>| {
            let mut depths = rings.iter().map(depth_in_ring);
            let edge = depths.next().unwrap_or(f64::NEG_INFINITY);
            depths.fold(edge, |depth, hole| depth.min(-hole))
        };
        (self.polygons.iter().map(depth_in_polygon)).fold(f64::NEG_INFINITY, f64::max)
    }
}

fn crosses_positive_x(from: Point, to: Point) -> bool {
    let spans = (from[1] > 0.0) != (to[1] > 0.0);
    spans && from[0] + (to[0] - from[0]) * from[1] / (from[1] - to[1]) > 0.0
}

/// From the origin to a segment.
fn squared_distance(from: Point, to: Point) -> f64 {
    let step = [to[0] - from[0], to[1] - from[1]];
    let length = (step[0] * step[0] + step[1] * step[1]).max(f64::MIN_POSITIVE);
    let along = (-(from[0] * step[0] + from[1] * step[1]) / length).clamp(0.0, 1.0);
    (from[0] + along * step[0]).powi(2) + (from[1] + along * step[1]).powi(2)
}
