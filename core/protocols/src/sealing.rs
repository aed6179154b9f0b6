//! Authenticated encryption of state that is kept somewhere less trusted.

use aes_gcm::aead::Aead;
use aes_gcm::{Aes256Gcm, KeyInit};
use zeroize::Zeroizing;

use crate::{Error, Result, Seed, derive};

const NONCE_BYTES: usize = 12;

/// How much longer sealed bytes are than their plaintext.
pub const OVERHEAD: usize = NONCE_BYTES + 16;

/// AES-256-GCM with a nonce derived from the plaintext, so a repeated step repeats its bytes.
pub fn seal(key: &Seed, plaintext: &[u8]) -> Vec<u8> {
    let digest = blake3::keyed_hash(&derive(key, "seal nonce"), plaintext);
    let nonce: [u8; NONCE_BYTES] = digest.as_bytes().as_chunks().0[0];
    let ciphertext = cipher(key).encrypt(&nonce.into(), plaintext);
    [&nonce[..], &ciphertext.expect("nothing sealed nears 64 GB")].concat()
}

/// The plaintext that [`seal`] was given.
pub fn open(key: &Seed, sealed: &[u8]) -> Result<Zeroizing<Vec<u8>>> {
    let (nonce, ciphertext) = sealed
        .split_first_chunk::<NONCE_BYTES>()
        .ok_or(Error::BrokenSeal)?;
    let plaintext = cipher(key).decrypt(nonce.into(), ciphertext);
    plaintext.map(Zeroizing::new).map_err(|_| Error::BrokenSeal)
}

fn cipher(key: &Seed) -> Aes256Gcm {
    Aes256Gcm::new((&*derive(key, "seal key")).into())
}
