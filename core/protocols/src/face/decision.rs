//! The circuit that unmasks both scores and decides.
//!
//! Its inputs are the device's two masked scores, then for each its offset, its multiplier and the
//! multiplier's inverse modulo 2^16, and then the threshold.

use std::sync::LazyLock;

use veilway_circuits::{Builder, Circuit, Wire};
use veilway_joye_libert::Mask;
use zeroize::Zeroizing;

use super::NORM;

const MASKED_BITS: usize = u128::BITS as usize;
const SCORE_BITS: usize = u16::BITS as usize;

pub(super) const DEVICE_BITS: usize = 2 * MASKED_BITS;
pub(super) const PLATFORM_BITS: usize = 2 * (2 * MASKED_BITS + SCORE_BITS) + SCORE_BITS;

type Bits = Zeroizing<Vec<bool>>;

/// Outputs whether distance < threshold, and the norm is within [`NORM`].
pub(super) static CIRCUIT: LazyLock<Circuit> = LazyLock::new(|| {
    let mut builder = Builder::new();
    let masked = [(); 2].map(|()| builder.input_word(MASKED_BITS));
    let [(distance, is_distance), (norm, is_norm)] = masked.map(|word| unmask(&mut builder, &word));
    let threshold = builder.input_word(SCORE_BITS);
    let constant = |value: u16| Vec::from_iter(bits(value.into(), SCORE_BITS).map(Wire::constant));
    let conditions = [
        is_distance,
        is_norm,
        builder.less_than(&distance, &threshold),
        !builder.less_than(&norm, &constant(*NORM.start())),
        !builder.less_than(&constant(*NORM.end()), &norm),
    ];
    let accepted = builder.all(&conditions);
    builder.finish(&[accepted])
});

/// A score's low 16 bits, and whether they give back all 128 masked ones. They do not if the score
/// is larger, or if the device has shifted it without knowing the multiplier.
fn unmask(builder: &mut Builder, masked: &[Wire]) -> (Vec<Wire>, Wire) {
    let [offset, multiplier, inverse] =
        [MASKED_BITS, MASKED_BITS, SCORE_BITS].map(|width| builder.input_word(width));
    let multiple = builder.subtract(masked, &offset);
    let score = builder.multiply(&multiple[..SCORE_BITS], &inverse);
    let again = builder.multiply(&multiplier, &score);
    (score, builder.equals(&again, &multiple))
}

pub(super) fn device_input(scores: &[u128; 2]) -> Bits {
    let mut input = Bits::new(Vec::with_capacity(DEVICE_BITS));
    input.extend(scores.iter().flat_map(|&score| bits(score, MASKED_BITS)));
    input
}

pub(super) fn platform_input(masks: &[Mask; 2], threshold: u16) -> Bits {
    let mut input = Bits::new(Vec::with_capacity(PLATFORM_BITS));
    for mask in masks {
        // An odd number is its own inverse modulo 8, and each Newton step doubles the right bits.
        let odd = mask.multiplier as u16;
        let inverse = (0..3).fold(odd, |x, _| {
            x.wrapping_mul(2u16.wrapping_sub(odd.wrapping_mul(x)))
        });
        input.extend(bits(mask.offset, MASKED_BITS));
        input.extend(bits(mask.multiplier, MASKED_BITS));
        input.extend(bits(inverse.into(), SCORE_BITS));
    }
    input.extend(bits(threshold.into(), SCORE_BITS));
    input
}

fn bits(value: u128, width: usize) -> impl Iterator<Item = bool> {
    (0..width).map(move |bit| value >> bit & 1 == 1)
}

#[cfg(test)]
mod tests {
    use veilway_joye_libert::Blinding;

    use super::*;

    #[test]
    fn it_accepts_exactly_the_near_probes_of_full_length() {
        let distances = [
            0,
            17_999,
            18_000,
            65_535,
            65_536,
            65_537,
            1 << 68,
            u128::MAX,
        ];
        let norms = [
            0,
            15_728,
            15_729,
            17_039,
            17_040,
            16_384 + (1 << 16),
            16_384 + (1 << 127),
        ];
        for (seed, distance) in (0..).zip(distances) {
            let masks = Blinding::new(&[seed; 32], 1).masks();
            for norm in norms {
                let masked = [(&masks[0], distance), (&masks[1], norm)].map(|(mask, score)| {
                    mask.multiplier
                        .wrapping_mul(score)
                        .wrapping_add(mask.offset)
                });
                let input = [&device_input(&masked)[..], &platform_input(&masks, 18_000)].concat();
                let expected = distance < 18_000 && (15_729..=17_039).contains(&norm);
                assert_eq!(
                    CIRCUIT.evaluate_plain(&input),
                    [expected],
                    "{distance} {norm}"
                );
            }
        }
    }
}
