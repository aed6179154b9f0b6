//! From c0 + c1·s to the first slots. Slot i is the message at the root of one's 3^i-th power.

use std::f64::consts::PI;

use crate::{Ciphertext, Polynomial, Scheme};
use veilway_ntt::reverse;

/// `phase` is modulo the first prime.
pub(crate) fn decode(ciphertext: &Ciphertext, mut phase: Polynomial, count: usize) -> Vec<i64> {
    let parameters = ciphertext.parameters;
    let (degree, q) = (parameters.degree, parameters.transforms()[0].modulus);
    let wrap = 2 * degree - 1;
    let exponents =
        std::iter::successors(Some(1), |exponent| Some((exponent * 3) & wrap)).take(count);

    if parameters.scheme == Scheme::Ckks {
        // So few slots are wanted that a sum for each beats a Fourier transform.
        let cosines =
            Vec::from_iter((0..=wrap).map(|step| (PI * step as f64 / degree as f64).cos()));
        let slot = |exponent: usize| {
            let term = |(at, &word): (usize, &u64)| {
                q.centre(word) as f64 * cosines[(at * exponent) & wrap]
            };
            (phase.iter().enumerate().map(term).sum::<f64>() / ciphertext.scale).round() as i64
        };
        return exponents.map(slot).collect();
    }

    let transform = parameters.plain_transform();
    let t = transform.modulus;
    // For BFV, t·x = q·m + r with r small, so m is −r/q modulo t.
    let (before, after) = match parameters.scheme {
        Scheme::Bfv => (t.value, t.sub(0, t.invert(q.value))),
        _ => (1, t.invert(ciphertext.correction)),
    };
    let (before, after) = (q.factor(before), t.factor(after));
    for word in phase.iter_mut() {
        *word = t.scale(t.reduce_signed(q.centre(q.scale(*word, before))), after);
    }
    transform.forward(&mut phase);
    exponents
        .map(|exponent| phase[reverse(exponent / 2, degree)] as i64)
        .collect()
}
