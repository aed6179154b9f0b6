//! Metres and degrees, on WGS 84.

use serde::Deserialize;

const EQUATORIAL_RADIUS: f64 = 6_378_137.0;
const FLATTENING: f64 = 1.0 / 298.257_223_563;
const SQUARED_ECCENTRICITY: f64 = FLATTENING * (2.0 - FLATTENING);

/// On the mean sphere, as import measures errors.
const METRES_PER_DEGREE: f64 = 6_371_008.8 * std::f64::consts::PI / 180.0;

/// Those of a survey's x and y.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Units {
    /// Metres, in a frame of the surveyor's.
    Metres,
    /// Longitude and latitude.
    Degrees,
}

impl Units {
    /// The metres in a unit of x and of y, at this y.
    pub(super) fn scale(self, y: f64) -> [f64; 2] {
        match self {
            Self::Metres => [1.0, 1.0],
            Self::Degrees => [METRES_PER_DEGREE * y.to_radians().cos(), METRES_PER_DEGREE],
        }
    }
}

/// Takes a floor's x and y to the plane that touches the Earth at a longitude and latitude.
#[derive(Deserialize)]
pub(super) struct Frame {
    longitude: f64,
    latitude: f64,
    /// The factors of x, y and 1 that give metres east.
    east: [f64; 3],
    north: [f64; 3],
}

impl Frame {
    /// Longitude and latitude.
    pub fn degrees(&self, x: f64, y: f64) -> [f64; 2] {
        let [east, north] = [self.east, self.north].map(|[a, b, c]| a * x + b * y + c);
        let (sin, cos) = self.latitude.to_radians().sin_cos();
        let normal = EQUATORIAL_RADIUS / (1.0 - SQUARED_ECCENTRICITY * sin * sin).sqrt();
        // From the Earth's centre, in the plane of the origin's meridian.
        let outward = normal * cos - north * sin;
        let polar = normal * (1.0 - SQUARED_ECCENTRICITY) * sin + north * cos;
        // This is exact at height 0. The plane is 8 cm above that at 1 km, which moves it 0.3 mm.
        let latitude = polar.atan2((1.0 - SQUARED_ECCENTRICITY) * outward.hypot(east));
        let longitude = self.longitude + east.atan2(outward).to_degrees();
        [
            (longitude + 180.0).rem_euclid(360.0) - 180.0,
            latitude.to_degrees(),
        ]
    }
}
