//! A Kalman filter for someone on foot, whose velocity wanders and slowly fades.

/// The deviation of the velocity along each axis, in metres a second.
const SPEED: f64 = 1.1;

/// The seconds over which a velocity is forgotten.
const MEMORY: f64 = 40.0;

/// A fix pulls no harder than one that is this many deviations away.
const PULL: f64 = 2.0;

/// A circle of this many deviations holds 68% of a round normal distribution.
const DEVIATIONS_IN_RADIUS: f64 = 1.51;

/// Lengths are in metres. Both axes have the same covariance.
pub(super) struct Filter {
    velocity: [f64; 2],
    position_variance: f64,
    covariance: f64,
    velocity_variance: f64,
    /// The fixes' radii, averaged as their positions are.
    radius: f64,
}

impl Filter {
    pub fn new(radius: f64) -> Self {
        Self {
            velocity: [0.0; 2],
            position_variance: variance(radius),
            covariance: 0.0,
            velocity_variance: SPEED * SPEED,
            radius,
        }
    }

    /// Takes a fix at `offset` from the dot, `seconds` after the last. Gives the dot's move.
    pub fn update(&mut self, offset: [f64; 2], radius: f64, seconds: f64) -> [f64; 2] {
        let drift = self.predict(seconds);
        let total = self.position_variance + variance(radius);
        let surprise = [0, 1].map(|axis| offset[axis] - drift[axis]);
        let share = (PULL * total.sqrt() / surprise[0].hypot(surprise[1])).min(1.0);
        let (gain, velocity_gain) = (self.position_variance / total, self.covariance / total);
        self.velocity =
            [0, 1].map(|axis| self.velocity[axis] + velocity_gain * share * surprise[axis]);
        self.velocity_variance -= velocity_gain * self.covariance;
        self.covariance *= 1.0 - gain;
        self.position_variance *= 1.0 - gain;
        self.radius += gain * (radius - self.radius);
        [0, 1].map(|axis| drift[axis] + gain * share * surprise[axis])
    }

    /// Fixes that follow each other err alike, so averaging them does not shrink the radius.
    pub fn radius(&self) -> f64 {
        (self.radius).max(DEVIATIONS_IN_RADIUS * self.position_variance.sqrt())
    }

    /// The integrated Ornstein-Uhlenbeck process. Gives how far the velocity alone leads.
    fn predict(&mut self, seconds: f64) -> [f64; 2] {
        let kept = (-seconds / MEMORY).exp();
        let (reach, noise) = (MEMORY * (1.0 - kept), SPEED * SPEED);
        let wander = 2.0 * seconds / MEMORY - 3.0 + 4.0 * kept - kept * kept;
        self.position_variance += reach * (2.0 * self.covariance + reach * self.velocity_variance)
            + noise * MEMORY * MEMORY * wander.max(0.0);
        self.covariance = kept * (self.covariance + reach * self.velocity_variance)
            + noise * reach * (1.0 - kept);
        self.velocity_variance = kept * kept * (self.velocity_variance - noise) + noise;
        let drift = self.velocity.map(|speed| speed * reach);
        self.velocity = self.velocity.map(|speed| speed * kept);
        drift
    }
}

fn variance(radius: f64) -> f64 {
    (radius / DEVIATIONS_IN_RADIUS).powi(2).max(0.01)
}
