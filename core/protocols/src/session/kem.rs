//! The second half of a greeting: an ML-KEM-768 exchange, if both hellos offer one.
//!
//! It cannot ride in the hellos, as release 1 refuses one that is longer. The host sends a one-time
//! key through the channel, the guest answers, and both mix the secret into the channel's keys.

use ml_kem::{Ciphertext, Decapsulate, DecapsulationKey768, EncapsulationKey768};
use ml_kem::{KeyExport, KeyInit, MlKem768, TryKeyInit};
use zeroize::Zeroizing;

use crate::{Error, Result, Seed, derive};

/// The host, while it waits for the guest's answer.
pub struct Offer(Box<DecapsulationKey768>);

/// What both sides then have, for [`Channel::mix`](super::Channel::mix).
pub struct SharedSecret(pub(super) Zeroizing<Seed>);

impl Offer {
    /// The state and its message. The seed must serve this session only.
    pub fn new(seed: &Seed) -> (Self, Vec<u8>) {
        let mut key_seed = Zeroizing::new([0; 64]);
        key_seed[..32].copy_from_slice(&*derive(seed, "kem key"));
        key_seed[32..].copy_from_slice(&*derive(seed, "kem rejection"));
        let key = Box::new(DecapsulationKey768::new((&*key_seed).into()));
        let message = key.encapsulation_key().to_bytes().to_vec();
        (Self(key), message)
    }

    /// Takes the guest's [`answer`].
    pub fn finish(self, answer: &[u8]) -> Result<SharedSecret> {
        let ciphertext = Ciphertext::<MlKem768>::try_from(answer).map_err(|_| Error::Malformed)?;
        let secret = self.0.decapsulate(&ciphertext);
        Ok(SharedSecret(Zeroizing::new(secret.into())))
    }
}

/// The guest's secret, and its answer to the host's offer. The seed must serve this session only.
pub fn answer(offer: &[u8], seed: &Seed) -> Result<(SharedSecret, Vec<u8>)> {
    let key = EncapsulationKey768::new_from_slice(offer).map_err(|_| Error::Malformed)?;
    let (ciphertext, secret) = key.encapsulate_deterministic((&*derive(seed, "kem answer")).into());
    let secret = SharedSecret(Zeroizing::new(secret.into()));
    Ok((secret, ciphertext.to_vec()))
}
