//! Trial division, and the search for a key's primes.

use std::sync::LazyLock;

use crypto_bigint::{BoxedUint, CtEq};
use veilway_bignum::{Backend, Modulus};
use zeroize::Zeroizing;

use crate::MODULUS_BYTES;
use crate::integer::{Secret, decode};
use crate::stream::Stream;

pub(crate) const PRIME_BYTES: usize = MODULUS_BYTES / 2;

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
pub(crate) fn has_small_factor(number: &[u8], bound: u32) -> bool {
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

/// A uniform prime that is 3 modulo 4 and has its top two bits set, so that two make 3072 bits.
///
/// Every candidate is drawn afresh, so the time spent on the others says nothing of the last.
pub(crate) fn generate(mut stream: Stream) -> Secret {
    let mut bytes = Zeroizing::new([0; PRIME_BYTES]);
    loop {
        stream.fill(&mut *bytes);
        bytes[0] |= 0b1100_0000;
        bytes[PRIME_BYTES - 1] |= 0b11;
        if has_small_factor(&*bytes, SIEVE_BOUND) {
            continue;
        }
        let candidate = Secret::new(decode(&*bytes));
        if miller_rabin(Backend::PORTABLE, &candidate, 1, &mut stream)
            && miller_rabin(
                Backend::active(),
                &candidate,
                MILLER_RABIN_ROUNDS,
                &mut stream,
            )
        {
            return candidate;
        }
    }
}

/// For a candidate c that is 3 modulo 4, a round is just the check that a^((c − 1) / 2) = ±1.
pub(crate) fn miller_rabin(
    backend: Backend,
    candidate: &BoxedUint,
    rounds: usize,
    stream: &mut Stream,
) -> bool {
    let modulus = Modulus::new_on(backend, candidate).expect("the candidate is odd");
    // Reducing a double-length draw is uniform enough, and unlike rejection takes a fixed time.
    let mut bytes = Zeroizing::new(vec![0; rounds * MODULUS_BYTES]);
    stream.fill(&mut bytes);
    let mut powers = modulus.import(&crate::integer::decode_all(&bytes, MODULUS_BYTES));
    modulus.pow(&mut powers, &Secret::new(candidate.shr(1)));
    let minus_one = Secret::new(candidate.wrapping_sub(BoxedUint::one()));
    let is_sign = |power: &BoxedUint| (power.is_one() | power.ct_eq(&*minus_one)).to_bool();
    modulus.export(&powers).iter().all(is_sign)
}
