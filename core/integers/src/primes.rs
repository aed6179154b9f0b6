//! Trial division, and the search for a key's primes.

use std::sync::LazyLock;

use crypto_bigint::BoxedUint;
use veilway_bignum::{Backend, Modulus};
use zeroize::Zeroizing;

use crate::{Secret, Secrets, Stream, decode, decode_all};

/// The length of each of a key's two primes.
pub const PRIME_BYTES: usize = 192;

/// Beyond this, dividing a candidate costs more than the powers that it saves.
const SIEVE_BOUND: u32 = 1 << 14;

/// Candidates are random, so four rounds would already leave an error under 2^-128 at this size
/// (Damgård, Landrock and Pomerance). Eight fill the widest register.
const MILLER_RABIN_ROUNDS: usize = 8;

/// Each odd prime under 2^16, with −1/prime modulo 2^32.
static SMALL_PRIMES: LazyLock<Vec<(u32, u32)>> = LazyLock::new(|| {
    let mut composite = vec![false; 1 << 16];
    let mut primes = Vec::new();
    for odd in (3..1u32 << 16).step_by(2) {
        if !composite[odd as usize] {
            composite
                .iter_mut()
                .step_by(odd as usize)
                .for_each(|multiple| *multiple = true);
            let newton = |x: u32, _| x.wrapping_mul(2u32.wrapping_sub(odd.wrapping_mul(x)));
            primes.push((odd, (0..4).fold(odd, newton).wrapping_neg()));
        }
    }
    primes
});

/// Whether an odd prime under `bound` (at most 2^16) divides the big-endian `number`, whose length
/// must be a multiple of four. When none does, the time says nothing else about the number.
pub fn has_small_factor(number: &[u8], bound: u32) -> bool {
    let mut primes = SMALL_PRIMES.iter().take_while(|(prime, _)| *prime < bound);
    primes.any(|&(prime, inverse)| {
        // Montgomery steps, since division instructions take a time that depends on their operands.
        // The result is at most the prime, and congruent to the number over a power of two.
        let residue = number.as_chunks().0.iter().rev().fold(0, |residue, word| {
            let sum = residue + u64::from(u32::from_be_bytes(*word));
            (sum + u64::from((sum as u32).wrapping_mul(inverse)) * u64::from(prime)) >> 32
        });
        residue == 0 || residue == u64::from(prime)
    })
}

/// A uniform prime that is 1 plus an odd multiple of 2^`twos`, and has its top two bits set, so
/// that two make 3072 bits. With `twos` = 1, it is 3 modulo 4.
///
/// Every candidate is drawn afresh, so the time spent on the others says nothing of the last.
pub fn generate(mut stream: Stream, twos: u32) -> Secret {
    let mut bytes = Zeroizing::new([0; PRIME_BYTES]);
    loop {
        stream.fill(&mut *bytes);
        bytes[0] |= 0b1100_0000;
        for bit in 0..=twos {
            let (byte, shift) = (&mut bytes[PRIME_BYTES - 1 - bit as usize / 8], bit % 8);
            *byte = *byte & !(1 << shift) | u8::from(bit == 0 || bit == twos) << shift;
        }
        if has_small_factor(&*bytes, SIEVE_BOUND) {
            continue;
        }
        let candidate = Secret::new(decode(&*bytes));
        let mut passes =
            |backend, rounds| miller_rabin(backend, &candidate, twos, rounds, &mut stream);
        if passes(Backend::PORTABLE, 1) && passes(Backend::active(), MILLER_RABIN_ROUNDS) {
            return candidate;
        }
    }
}

/// Tests a candidate that is 1 + d·2^`twos`, for an odd d. A base a passes if a^d is 1, or if it
/// reaches −1 in fewer than `twos` squarings.
pub fn miller_rabin(
    backend: Backend,
    candidate: &BoxedUint,
    twos: u32,
    rounds: usize,
    stream: &mut Stream,
) -> bool {
    let modulus = Modulus::new_on(backend, candidate).expect("the candidate is odd");
    // Reducing a double-length draw is uniform enough, and unlike rejection takes a fixed time.
    let mut bytes = Zeroizing::new(vec![0; rounds * 2 * PRIME_BYTES]);
    stream.fill(&mut bytes);
    let mut powers = modulus.import(&decode_all(&bytes, 2 * PRIME_BYTES));
    modulus.pow(&mut powers, &Secret::new(candidate.shr(twos)));

    let minus_one = Secret::new(candidate.wrapping_sub(BoxedUint::one()));
    let signs = Secrets::new(vec![
        BoxedUint::zero(),
        BoxedUint::one(),
        (*minus_one).clone(),
    ]);
    let mut passed = vec![false; rounds];
    for squarings in 0..twos {
        for (passed, &sign) in passed.iter_mut().zip(&*modulus.positions(&powers, &signs)) {
            *passed |= (sign == 2) | (sign == 1) & (squarings == 0);
        }
        modulus.square(&mut powers, 1);
    }
    !passed.contains(&false)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Streams;

    #[test]
    fn primes_pass_and_carmichael_numbers_do_not() {
        let mut stream = Streams::new("test", &[]).at(0);
        for (number, is_prime) in [
            (65_537, true),
            (97, true),
            (103, true),
            (561, false),
            (1729, false),
            (41_041, false),
        ] {
            let twos = (number - 1u32).trailing_zeros();
            let verdict = miller_rabin(Backend::active(), &number.into(), twos, 3, &mut stream);
            assert_eq!(verdict, is_prime, "{number}");
        }
    }
}
