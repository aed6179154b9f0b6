//! An encrypted probe, with a proof that it is well formed and that its values are small.
//!
//! C_i encrypts q_i = 128 − p_i, from 0 to 256, so that no exponent is negative and the server
//! needs no inverse. Round j of the proof commits to Enc(μ_j), and opens that times a random subset
//! of the C_i. Openings for two subsets that differ in i alone bound q_i, and each round has an
//! even chance of catching a C_i that has none.
//!
//! The bytes are the C_i, the commitments, the opened randomness, and then the opened sums z_j.

use veilway_bignum::{Modulus, Residues};
use veilway_integers::{Streams, decode_all, encode_all};

use crate::error::{check_count, check_length, check_vector};
use crate::{BOUND, CIPHERTEXT_BYTES, Error, PublicKey, Result, SecretKey, Words};

const ROUNDS: usize = 128;
const SUM_BYTES: usize = size_of::<u32>();

/// The bits of a q_i.
pub(crate) const SHIFTED_BITS: u32 = 9;

/// μ has this many more bits than the sum that it hides, so about 3% of proofs start again.
const HIDING_BITS: u32 = 12;

/// Subsets are multiplied out from tables, each of every subset of this many numbers.
const TABLE_WIDTH: usize = 4;

/// A probe whose proof has been checked.
pub struct Probe {
    pub(crate) ciphertexts: Residues,
}

/// The sums that a proof may open. Within it they are uniform, whatever the probe is.
struct Window {
    /// The largest sum of honest q_i.
    start: u128,
    /// μ and z are under 2^`bits`.
    bits: u32,
}

impl Window {
    fn new(values: usize) -> Self {
        let start = 2 * BOUND as u128 * values.next_power_of_two() as u128;
        Self {
            start,
            bits: start.ilog2() + HIDING_BITS,
        }
    }

    fn holds(&self, sums: &[u128]) -> bool {
        (sums.iter()).fold(true, |all, &z| {
            all & (z >= self.start) & (z >> self.bits == 0)
        })
    }
}

impl Probe {
    /// The length of a probe of this many values, with its proof.
    pub const fn bytes(values: usize) -> usize {
        (values + 2 * ROUNDS) * CIPHERTEXT_BYTES + ROUNDS * SUM_BYTES
    }

    /// Checks the output of [`SecretKey::prove`] for the same `context`.
    pub fn verify(
        key: &PublicKey,
        bytes: &[u8],
        values: usize,
        context: &[u8; 32],
    ) -> Result<Self> {
        check_count(values)?;
        check_length("probe", bytes, Self::bytes(values))?;
        let (statement, answers) = bytes.split_at((values + ROUNDS) * CIPHERTEXT_BYTES);
        let (ciphertexts, commitments) = statement.split_at(values * CIPHERTEXT_BYTES);
        let (openings, sums) = answers.split_at(ROUNDS * CIPHERTEXT_BYTES);

        // With zeros on both sides, every equation would hold.
        let (ciphertexts, mut products) = (key.units(ciphertexts)?, key.units(commitments)?);
        key.units(openings)?;
        let sum = |&bytes| u128::from(u32::from_be_bytes(bytes));
        let (sums, window) = (
            Vec::from_iter(sums.as_chunks().0.iter().map(sum)),
            Window::new(values),
        );
        if !window.holds(&sums) {
            return Err(Error::WrongProof);
        }
        let challenge = challenge(key, context, statement, values);
        multiply_subsets(&key.ring, &mut products, &ciphertexts, &challenge);
        let openings = decode_all(openings, CIPHERTEXT_BYTES);
        let opened = key.encrypt_in(&key.ring, &sums, window.bits, &openings);
        let holds = key.ring.export(&opened) == key.ring.export(&products);
        holds
            .then_some(Self { ciphertexts })
            .ok_or(Error::WrongProof)
    }
}

impl SecretKey {
    /// Encrypts `probe`, with a proof that holds for `context` alone. The seed must serve this
    /// call alone.
    pub fn prove(&self, probe: &[i16], context: &[u8; 32], seed: &[u8; 32]) -> Result<Vec<u8>> {
        let (shifted, window) = (shift(probe)?, Window::new(probe.len()));
        let mut attempts = (0..)
            .map(|attempt| self.attempt(&shifted, SHIFTED_BITS, context, (seed, attempt), |_| ()));
        let found = attempts.find(|(_, sums)| window.holds(sums));
        Ok(found.expect("the attempts have no end").0)
    }

    /// The best proof that a cheating device has, for any values modulo 2^128. `alter` sees the
    /// ciphertexts before the challenge is drawn from them.
    #[cfg(feature = "cheating")]
    pub fn prove_unchecked(
        &self,
        probe: &[u128],
        context: &[u8; 32],
        seed: &[u8; 32],
        alter: impl FnOnce(&mut [u8]),
    ) -> Vec<u8> {
        let shifted = Vec::from_iter(probe.iter().map(|&p| (BOUND as u128).wrapping_sub(p)));
        self.attempt(&shifted, u128::BITS, context, (seed, 0), alter)
            .0
    }

    /// A probe with its proof, and the sums that it opens.
    fn attempt(
        &self,
        shifted: &[u128],
        bits: u32,
        context: &[u8; 32],
        (seed, attempt): (&[u8; 32], u32),
        alter: impl FnOnce(&mut [u8]),
    ) -> (Vec<u8>, Words) {
        let (key, window) = (&self.public, Window::new(shifted.len()));
        let streams = Streams::new(
            "veilway joye-libert 1 proof",
            &[seed, &attempt.to_be_bytes()],
        );
        let randomness = key.randomness(&streams, shifted.len() + ROUNDS);
        let mut stream = streams.at(randomness.len());
        let mu = Words::new(
            (0..ROUNDS)
                .map(|_| stream.word() % (1 << window.bits))
                .collect(),
        );
        let (of_probe, of_mu) = randomness.split_at(shifted.len());

        let mut bytes =
            encode_all(&self.by_factor(|ring| key.encrypt_in(ring, shifted, bits, of_probe)));
        alter(&mut bytes);
        bytes.extend(encode_all(
            &self.by_factor(|ring| key.encrypt_in(ring, &mu, window.bits, of_mu)),
        ));

        let challenge = challenge(key, context, &bytes, shifted.len());
        bytes.extend(encode_all(&self.by_factor(|ring| {
            let mut openings = ring.import(of_mu);
            multiply_subsets(ring, &mut openings, &ring.import(of_probe), &challenge);
            openings
        })));
        let mut sums = mu;
        for (sum, subset) in sums.iter_mut().zip(&challenge) {
            for (value, _) in shifted.iter().zip(subset).filter(|(_, chosen)| **chosen) {
                *sum = sum.wrapping_add(*value);
            }
        }
        bytes.extend(sums.iter().flat_map(|&sum| (sum as u32).to_be_bytes()));
        (bytes, sums)
    }
}

/// The q_i of a probe.
pub(crate) fn shift(probe: &[i16]) -> Result<Words> {
    check_vector(probe)?;
    Ok(Words::new(
        probe.iter().map(|&p| (BOUND - p) as u128).collect(),
    ))
}

/// For each round, which ciphertexts it takes.
fn challenge(
    key: &PublicKey,
    context: &[u8; 32],
    statement: &[u8],
    values: usize,
) -> Vec<Vec<bool>> {
    let inputs = [context, &key.to_bytes()[..], statement];
    let streams = Streams::new("veilway joye-libert 1 challenge", &inputs);
    Vec::from_iter((0..ROUNDS).map(|round| {
        let mut bytes = vec![0; values];
        streams.at(round).fill(&mut bytes);
        bytes.iter().map(|byte| byte & 1 == 1).collect()
    }))
}

/// Multiplies number j of `batch` by the `factors` that are in subset j.
fn multiply_subsets(
    ring: &Modulus,
    batch: &mut Residues,
    factors: &Residues,
    subsets: &[Vec<bool>],
) {
    let count = subsets[0].len();
    let members = |position: usize| {
        let first = (position >> TABLE_WIDTH) * TABLE_WIDTH;
        let chosen = (0..TABLE_WIDTH).filter(move |bit| position >> bit & 1 == 1);
        Vec::from_iter(chosen.map(|bit| first + bit).filter(|&at| at < count))
    };
    let length = count.div_ceil(TABLE_WIDTH) << TABLE_WIDTH;
    let mut tables = ring.ones(length);
    ring.mul_selected(
        &mut tables,
        factors,
        &Vec::from_iter((0..length).map(members)),
    );

    let position = |(table, bits): (usize, &[bool])| {
        let pattern = bits
            .iter()
            .rfold(0, |high, &bit| high << 1 | usize::from(bit));
        (pattern != 0).then_some(table << TABLE_WIDTH | pattern)
    };
    let positions = |subset: &Vec<bool>| {
        subset
            .chunks(TABLE_WIDTH)
            .enumerate()
            .filter_map(position)
            .collect()
    };
    ring.mul_selected(
        batch,
        &tables,
        &Vec::from_iter(subsets.iter().map(positions)),
    );
}

#[test]
fn the_window_is_what_every_probe_can_reach() {
    let holds = [32_767, 32_768, (1 << 27) - 1, 1 << 27].map(|z| Window::new(128).holds(&[z]));
    assert_eq!(holds, [false, true, true, false]);
}
