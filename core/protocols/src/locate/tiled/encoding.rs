//! Rows and scans, as a tile sees them: in its columns alone.

use zeroize::Zeroizing;

use crate::locate::encoding::{LENGTH, LENGTH_STEP, norm, round};

pub(crate) const MAX_SQUARED_LENGTH: u32 = 960;

/// The scan's value in a tile's last column, where each row has an eighth of what its squared
/// length falls short by. The product of the two then ranks rows by distance.
pub(super) const LENGTH_FACTOR: u8 = 4;

/// The values of up to 255 powers. The steps are the same whatever they are.
///
/// Rounding adds at most √255/2 to a length, so the 31st step down is always short enough.
pub(crate) fn encode(powers: &[f64]) -> Zeroizing<Vec<u8>> {
    let norm = norm(powers.iter().copied()).max(f64::MIN_POSITIVE);
    let values = |steps: u32| {
        let length = LENGTH - LENGTH_STEP * f64::from(steps);
        powers.iter().map(move |power| round(power / norm * length))
    };
    let mut steps = 0;
    for stride in [16, 8, 4, 2, 1] {
        let is_too_long = squared_length(values(steps + stride - 1)) > MAX_SQUARED_LENGTH;
        steps += stride * u32::from(is_too_long);
    }
    Zeroizing::new(values(steps).collect())
}

pub(super) fn squared_length(values: impl Iterator<Item = u8>) -> u32 {
    values.map(|value| u32::from(value).pow(2)).sum()
}

/// A row's value in the last column. An empty row would be nearer than most to any scan, so it is
/// given the full length.
pub(super) fn shortfall(row: &[u8]) -> u8 {
    match squared_length(row.iter().copied()) {
        0 => 0,
        length => ((MAX_SQUARED_LENGTH - length + 4) / 8) as u8,
    }
}

#[test]
fn it_equals_lowering_the_length_step_by_step() {
    use crate::locate::encoding::shorten;
    for count in 0..=255 {
        for spread in [0.0, 0.01, 0.3] {
            let powers = Vec::from_iter((0..count).map(|at| 1.0 + spread * f64::from(at % 23)));
            let mut found = Vec::from_iter((0..).zip(encode(&powers).to_vec()));
            found.retain(|&(_, value)| value > 0);
            let signals = (0..).zip(powers).collect();
            assert_eq!(found, shorten(&signals, MAX_SQUARED_LENGTH));
        }
    }
    assert_eq!(*encode(&[0.0; 3]), [0; 3]);
}
