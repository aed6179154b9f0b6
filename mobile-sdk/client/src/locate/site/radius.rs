//! The radius that holds the truth 68% of the time, as import has calibrated it.

use serde::Deserialize;

#[derive(Deserialize)]
pub(super) struct Radius {
    base: f64,
    /// What each metre of the neighbours' spread adds.
    slope: f64,
    /// The least radius of a weak scan, as (strength, metres) by rising strength.
    weak: Vec<(f64, f64)>,
}

impl Radius {
    pub fn of(&self, spread: f64, strength: f64) -> f64 {
        (self.base + self.slope * spread).max(self.least(strength))
    }

    fn least(&self, strength: f64) -> f64 {
        match self.weak.iter().position(|knot| strength < knot.0) {
            None => 0.0,
            Some(0) => self.weak[0].1,
            Some(at) => {
                let ((from, low), (to, high)) = (self.weak[at - 1], self.weak[at]);
                low + (high - low) * (strength - from) / (to - from)
            }
        }
    }
}

#[test]
fn a_weak_scan_widens_the_radius() {
    let radius = Radius {
        base: 4.0,
        slope: 0.5,
        weak: vec![(1.0, 50.0), (3.0, 10.0)],
    };
    let found = [0.1, 2.0, 3.0].map(|strength| radius.of(6.0, strength));
    assert_eq!(found, [50.0, 30.0, 7.0]);
}
