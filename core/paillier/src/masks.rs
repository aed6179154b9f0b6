//! The server's masks: encryptions of values R that are uniform modulo n.
//!
//! A mask must cover the whole plaintext. A device can encrypt any number, not only well-formed
//! slots, and would read V from whatever bits a shorter mask left bare.

use std::ops::Range;

use crypto_bigint::BoxedUint;
use veilway_bignum::{Modulus, Residues};
use veilway_integers::{Secrets, Streams, decode_all, encode_all};

use crate::{MODULUS_BYTES, PublicKey};

/// Enc(R_i) for each index, [`crate::CIPHERTEXT_BYTES`] each.
///
/// Mask i depends only on the seed, the key and i, so ranges can be computed separately. A mask
/// must serve one reply only: the difference of two replies under it is unmasked.
pub fn encrypt_masks(key: &PublicKey, mask_seed: &[u8; 32], indices: Range<usize>) -> Vec<u8> {
    let streams = Streams::new(
        "veilway paillier 1 mask randomness",
        &[mask_seed, &key.to_bytes()],
    );
    let randomness = indices.clone().map(|index| streams.at(index).below(&key.n));
    let ring = key.ciphertext_ring();
    let mut masks = raise(key, &ring, &Secrets::new(randomness.collect()));
    let values = Secrets::new(mask_values(key, mask_seed, indices).collect());
    ring.mul(&mut masks, &ring.import(&key.generator_powers(&values)));
    encode_all(&ring.export(&masks))
}

/// r^n modulo n² for each base r, which is nearly all the work of a mask. For benchmarks.
///
/// # Panics
/// Unless each base is [`MODULUS_BYTES`] long.
pub fn nth_powers(key: &PublicKey, bases: &[u8]) -> Vec<u8> {
    assert!(
        bases.len().is_multiple_of(MODULUS_BYTES),
        "each base must be as long as the modulus"
    );
    let ring = key.ciphertext_ring();
    encode_all(&ring.export(&raise(key, &ring, &decode_all(bases, MODULUS_BYTES))))
}

/// R_i for each index.
pub(crate) fn mask_values(
    key: &PublicKey,
    mask_seed: &[u8; 32],
    indices: Range<usize>,
) -> impl Iterator<Item = BoxedUint> {
    let streams = Streams::new(
        "veilway paillier 1 mask value",
        &[mask_seed, &key.to_bytes()],
    );
    indices.map(move |index| streams.at(index).below(&key.n))
}

fn raise(key: &PublicKey, ring: &Modulus, bases: &[BoxedUint]) -> Residues {
    let mut batch = ring.import(bases);
    ring.pow_public(&mut batch, &key.n);
    batch
}
