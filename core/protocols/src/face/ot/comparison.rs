//! The circuit that tells whether the device's share of the score lies in a range, mod p.
//!
//! Its inputs are that share, both ends of the range, and whether the range wraps. The ends follow
//! from the platform's share, so as constants they would give the score away.

use std::sync::LazyLock;

use veilway_circuits::{Builder, Circuit};
use veilway_ot::field::Element;
use zeroize::Zeroizing;

use crate::face::model::SQUARED_LENGTH;

/// More than any score of a probe of full length and a template of bytes.
const RANGE: i32 = 1 << 20;

pub(super) const PLATFORM_BITS: usize = 2 * Element::BITS + 1;

pub(super) static CIRCUIT: LazyLock<Circuit> = LazyLock::new(|| {
    let mut builder = Builder::new();
    let [share, low, high] = [(); 3].map(|()| builder.input_word(Element::BITS));
    let wraps = builder.input();
    let from_low = !builder.less_than(&share, &low);
    let past_high = builder.less_than(&high, &share);
    let between = builder.xor(from_low, past_high);
    let accepted = builder.xor(between, wraps);
    builder.finish(&[accepted])
});

/// Accepts ⟨x, t⟩ ≥ 128² − `threshold`/2, which for two full lengths is a squared distance within
/// `threshold`. The bound is at least 1, or a probe of zeros would open every template.
pub(super) fn platform_input(share: Element, threshold: u16) -> Zeroizing<Vec<bool>> {
    let least_score = (SQUARED_LENGTH - i32::from(threshold / 2)).max(1);
    let low = Element::from(least_score) - share;
    let high = low + RANGE.into();
    let mut input = Zeroizing::new(Vec::with_capacity(PLATFORM_BITS));
    input.extend(low.bits().chain(high.bits()));
    input.push(high.is_under(low));
    input
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_accepts_exactly_the_scores_in_range_wherever_the_range_wraps() {
        for (threshold, least) in [(18_000, 7_384), (18_001, 7_384), (32_767, 1), (65_535, 1)] {
            let wrapping = [-1, 0, 1, RANGE / 2, RANGE - 1, RANGE, RANGE + 1];
            let shares = wrapping.map(|past| Element::from(least + past));
            for share in [&shares[..], &[Element::reduce(1 << 60)]].concat() {
                let edges = [-1, 0, 1, RANGE, RANGE + 1].map(|past| least + past);
                for score in [&edges[..], &[-370_728, 0, 370_728]].concat() {
                    let mut input = Vec::from_iter((Element::from(score) - share).bits());
                    input.extend(platform_input(share, threshold).iter());
                    let expected = (least..=least + RANGE).contains(&score);
                    assert_eq!(CIRCUIT.evaluate_plain(&input), [expected], "{score}");
                }
            }
        }
    }
}
