//! Signal strengths as short integer vectors. This part does not take constant time.

use std::collections::BTreeMap;

pub(super) const MAX_VALUE: u8 = 15;
pub(super) const MAX_SQUARED_LENGTH: u32 = 2047;

pub(super) const LENGTH: f64 = 30.0;
pub(super) const LENGTH_STEP: f64 = 0.25;
const WEAKEST_DBM: f64 = -105.0;
const RANGE_DB: f64 = 75.0;

/// The non-zero elements of a vector, as (column, value) by rising column.
pub type Fingerprint = Vec<(u16, u8)>;

/// The power of each access point that was heard, as (column, power) by rising column.
pub type Signals = Vec<(u16, f64)>;

/// The fingerprint of the (column, dBm) readings taken at one place, from one scan or many.
pub fn encode(readings: impl IntoIterator<Item = (u16, f64)>) -> Fingerprint {
    fingerprint(&signals(readings))
}

/// The signals of (column, dBm) readings.
pub fn signals(readings: impl IntoIterator<Item = (u16, f64)>) -> Signals {
    let power = |dbm: f64| ((dbm - WEAKEST_DBM) / RANGE_DB).clamp(0.0, 1.0).powf(1.5);
    add_up((readings.into_iter()).map(|(column, dbm)| (column, power(dbm))))
}

/// Adds the powers in each column. As vectors get a fixed length, a sum serves as an average.
pub fn add_up(powers: impl IntoIterator<Item = (u16, f64)>) -> Signals {
    let mut sums = BTreeMap::<u16, f64>::new();
    for (column, power) in powers {
        *sums.entry(column).or_default() += power;
    }
    sums.into_iter().collect()
}

/// All the power that was heard. A fingerprint has a fixed length, and so hides that it is weak.
pub fn strength(signals: &Signals) -> f64 {
    signals.iter().map(|&(_, power)| power).sum()
}

/// The vector that the exact protocols compare.
pub fn fingerprint(signals: &Signals) -> Fingerprint {
    shorten(signals, MAX_SQUARED_LENGTH)
}

/// The fingerprint at the longest length that keeps its squared length within `bound`.
pub(super) fn shorten(signals: &Signals, bound: u32) -> Fingerprint {
    let norm = norm(signals.iter().map(|&(_, power)| power));
    // Rounding many weak signals up can overshoot the bound that distances rely on.
    let mut length = LENGTH;
    loop {
        let elements =
            (signals.iter()).map(|&(column, power)| (column, round(power / norm * length)));
        let fingerprint: Fingerprint = elements.filter(|&(_, value)| value > 0).collect();
        if squared_length(&fingerprint) <= bound {
            return fingerprint;
        }
        length -= LENGTH_STEP;
    }
}

pub(super) fn norm(powers: impl Iterator<Item = f64>) -> f64 {
    powers.map(|power| power * power).sum::<f64>().sqrt()
}

/// The nearest value, with ties to even.
pub(super) fn round(scaled: f64) -> u8 {
    // Past 2^52 a float has no fraction. This spares CPUs with no rounding instruction a call.
    const WHOLE: f64 = (1u64 << 52) as f64;
    ((scaled + WHOLE - WHOLE) as u8).min(MAX_VALUE)
}

pub(super) fn squared_length(fingerprint: &Fingerprint) -> u32 {
    fingerprint
        .iter()
        .map(|&(_, value)| u32::from(value).pow(2))
        .sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strengths_are_powered_scaled_and_clipped() {
        // The powers are 1, 1/8, 1/27 and 0, whose length is 1.0085.
        let readings = [
            (7, -20.0),
            (2, -86.25),
            (9, -105.0 + 75.0 / 9.0),
            (4, -110.0),
        ];
        assert_eq!(encode(readings), [(2, 4), (7, 15), (9, 1)]);
        assert_eq!(encode([(4, -105.0)]), []);
    }

    #[test]
    fn no_number_of_equal_signals_exceeds_the_bound() {
        for count in (1..3700).step_by(13) {
            let fingerprint = encode((0..count).map(|column| (column, -60.0)));
            assert!(
                squared_length(&fingerprint) <= MAX_SQUARED_LENGTH,
                "{count}"
            );
        }
    }
}
