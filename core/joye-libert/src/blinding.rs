//! The server's answer to a probe, and the device's reading of it.
//!
//! **The distance**, by Catalano and Fiore. β_i·C_i encrypts d_i = b_i + 128 − p_i, so that
//! t_i − p_i = d_i + a_i − 128. The server sends z_i = r·d_i + ρ_i, encrypted. With
//! u_i = r·(a_i − 128) − ρ_i it also sends α = Enc(Σ u_i² + 2·u_i·z_i + offset). The device adds
//! Σ z_i² to that, and has r²·‖t − p‖² + offset.
//!
//! **The norm** is linear in what the device knows, so it takes one decryption and not one per
//! value. The server sends z_i = r·q_i + ρ_i under fresh r and ρ, and an α that cancels Σ ρ_i·q_i.
//! The device adds Σ q_i·z_i under the encryption, and has r·‖p‖² + offset.
//!
//! Either way the z_i are uniform and independent, so decrypting them tells a device nothing.

use veilway_bignum::{BoxedUint, Modulus, Residues};
use veilway_integers::{Streams, decode_all};
use zeroize::{Zeroize, Zeroizing};

use crate::error::check_length;
use crate::probe::{SHIFTED_BITS, shift};
use crate::{
    BOUND, CIPHERTEXT_BYTES, PLAINTEXT_BITS, Probe, PublicKey, Result, SecretKey, Template, Words,
};

const SHIFT: u128 = BOUND as u128;

/// The powers that share one run of squarings.
const TERMS: usize = 16;

/// A score s reaches the device as `multiplier`·s + `offset`, modulo 2^128.
pub struct Mask {
    /// An odd number.
    pub multiplier: u128,
    /// A uniform number.
    pub offset: u128,
}

impl Drop for Mask {
    fn drop(&mut self) {
        self.multiplier.zeroize();
        self.offset.zeroize();
    }
}

/// The secrets of one answer. Two answers under one blinding reveal its multipliers.
pub struct Blinding {
    distance: Half,
    norm: Half,
}

impl Blinding {
    /// The blinding that `seed` determines, for vectors of this many values.
    pub fn new(seed: &[u8; 32], values: usize) -> Self {
        Self {
            distance: Half::new(seed, 0, values),
            norm: Half::new(seed, 1, values),
        }
    }

    /// The masks of the distance and of the norm.
    pub fn masks(&self) -> [Mask; 2] {
        let (distance, norm) = (&self.distance, &self.norm);
        [
            Mask {
                multiplier: distance.r.wrapping_mul(*distance.r),
                offset: *distance.offset,
            },
            Mask {
                multiplier: *norm.r,
                offset: *norm.offset,
            },
        ]
    }

    /// Each Enc(ρ_i), which is the part of an answer that can be made before the probe comes.
    pub fn randomisers(&self, key: &PublicKey) -> Zeroizing<Vec<u8>> {
        let encrypt = |half: &Half| {
            let randomness = key.randomness(&half.streams, half.rho.len());
            Zeroizing::new(key.bytes(&key.encrypt_in(
                &key.ring,
                &half.rho,
                PLAINTEXT_BITS,
                &randomness,
            )))
        };
        Zeroizing::new([&encrypt(&self.distance)[..], &encrypt(&self.norm)].concat())
    }

    /// Each Z_i and then α, for the distance and then for the norm.
    ///
    /// `ready` is this blinding's [`Self::randomisers`], or is empty. The answer is the same.
    ///
    /// # Panics
    /// Unless the template, the probe and the blinding have the same number of values.
    pub fn answer(
        &self,
        key: &PublicKey,
        template: &Template,
        probe: &Probe,
        ready: &[u8],
    ) -> Vec<u8> {
        let (distance, norm) = (&self.distance, &self.norm);
        assert_eq!(
            template.a.len(),
            distance.rho.len(),
            "vectors of one length"
        );
        let (for_distance, for_norm) = ready.split_at(ready.len() / 2);

        let mut differences = template.beta.clone();
        key.ring.mul(&mut differences, &probe.ciphertexts);
        let z = distance.blind(key, &differences, for_distance);
        let u = template.a.iter().zip(&*distance.rho);
        let u = u.map(|(a, &rho)| {
            distance
                .r
                .wrapping_mul(a.wrapping_sub(SHIFT))
                .wrapping_sub(rho)
        });
        let u = Words::new(u.collect());
        let alpha = distance.alpha(key, sum_of_squares(&u), &z, |at| u[at] << 1);

        // ‖p‖² = Σ q_i² − 2·128·Σ q_i + n·128².
        let constant = norm.r.wrapping_mul(u.len() as u128 * SHIFT * SHIFT);
        let weight = |at: usize| {
            norm.r
                .wrapping_mul(2 * SHIFT)
                .wrapping_add(norm.rho[at])
                .wrapping_neg()
        };
        let norm_alpha = norm.alpha(key, constant, &probe.ciphertexts, weight);
        let norm_z = norm.blind(key, &probe.ciphertexts, for_norm);
        [z, alpha, norm_z, norm_alpha]
            .iter()
            .flat_map(|batch| key.bytes(batch))
            .collect()
    }
}

impl SecretKey {
    /// The masked distance and the masked norm, from the answer to this key's `probe`.
    pub fn scores(&self, probe: &[i16], answer: &[u8]) -> Result<Zeroizing<[u128; 2]>> {
        let (shifted, values) = (shift(probe)?, probe.len());
        check_length("answer", answer, 2 * (values + 1) * CIPHERTEXT_BYTES)?;
        let mut numbers = Zeroizing::new(decode_all(answer, CIPHERTEXT_BYTES));
        let (ring, norm) = (self.modulo_p(), numbers.split_off(values + 1));
        let mut sum = weigh(ring, &ring.import(&norm), values, SHIFTED_BITS, |at| {
            shifted[at]
        });
        ring.mul(&mut sum, &ring.import(&norm[values..]));
        numbers.extend_from_slice(&ring.export(&sum));

        let plaintexts = self.decrypt_numbers(&numbers);
        let distance = sum_of_squares(&plaintexts[..values]).wrapping_add(plaintexts[values]);
        Ok(Zeroizing::new([distance, plaintexts[values + 1]]))
    }
}

/// The secrets for one of the two scores.
struct Half {
    r: Zeroizing<u128>,
    offset: Zeroizing<u128>,
    rho: Words,
    /// Stream i is the randomness of Z_i, and the next is that of α.
    streams: Streams,
}

impl Half {
    fn new(seed: &[u8; 32], which: u8, values: usize) -> Self {
        let mut stream = Streams::new("veilway joye-libert 1 blinding", &[seed, &[which]]).at(0);
        Self {
            r: Zeroizing::new(stream.word() | 1),
            offset: Zeroizing::new(stream.word()),
            rho: Words::new((0..values).map(|_| stream.word()).collect()),
            streams: Streams::new("veilway joye-libert 1 randomisers", &[seed, &[which]]),
        }
    }

    /// Z_i = base_i^r·Enc(ρ_i). With nothing ready, the two share their squarings.
    fn blind(&self, key: &PublicKey, bases: &Residues, ready: &[u8]) -> Residues {
        let (ring, count, y) = (&key.ring, self.rho.len(), key.generator(&key.ring));
        let term = |at, index| match index {
            0 => (bases, at, *self.r),
            _ => (&y, 0, self.rho[at]),
        };
        if ready.len() != count * CIPHERTEXT_BYTES {
            let mut z = ring.import(&key.randomness(&self.streams, count));
            ring.pow_product(&mut z, PLAINTEXT_BITS, 2, term);
            return z;
        }
        let mut z = ring.ones(count);
        ring.pow_product(&mut z, PLAINTEXT_BITS, 1, term);
        let ready: Zeroizing<Vec<BoxedUint>> = decode_all(ready, CIPHERTEXT_BYTES).into();
        ring.mul(&mut z, &ring.import(&ready));
        z
    }

    /// Enc(`constant` + offset)·Π base_i^weight(i).
    fn alpha(
        &self,
        key: &PublicKey,
        constant: u128,
        bases: &Residues,
        weight: impl Fn(usize) -> u128 + Sync,
    ) -> Residues {
        let (ring, count) = (&key.ring, self.rho.len());
        let plaintext = Zeroizing::new([constant.wrapping_add(*self.offset)]);
        let randomness = Zeroizing::new([self.streams.at(count).below(&key.n)]);
        let mut alpha = key.encrypt_in(ring, &*plaintext, PLAINTEXT_BITS, &*randomness);
        ring.mul(
            &mut alpha,
            &weigh(ring, bases, count, PLAINTEXT_BITS, weight),
        );
        alpha
    }
}

/// Π base_i^weight(i) over the first `count` bases, for secret weights of `bits` bits.
fn weigh(
    ring: &Modulus,
    bases: &Residues,
    count: usize,
    bits: u32,
    weight: impl Fn(usize) -> u128 + Sync,
) -> Residues {
    let mut partial = ring.ones(count.div_ceil(TERMS));
    ring.pow_product(&mut partial, bits, TERMS, |part, index| {
        match part * TERMS + index {
            at if at < count => (bases, at, weight(at)),
            _ => (bases, 0, 0),
        }
    });
    ring.product(&partial)
}

fn sum_of_squares(words: &[u128]) -> u128 {
    (words.iter()).fold(0, |sum, word| sum.wrapping_add(word.wrapping_mul(*word)))
}
