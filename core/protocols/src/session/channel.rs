//! The end-to-end channel. A message opens only in its own direction, session and position.

use aes_gcm::aead::Aead;
use aes_gcm::{Aes256Gcm, KeyInit};
use curve25519_dalek::MontgomeryPoint;
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use super::{Invitation, Role};
use crate::{Error, Result, Seed, derive, sealing, wire};

/// What each side tells the other first.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Hello {
    /// What a dealer must seal its seeds to.
    pub identity_key: [u8; 32],
    /// The padded size of its input, where the terms leave that open.
    pub size: u32,
}

/// Waits for the other side's hello.
pub struct Greeting {
    role: Role,
    shared: Zeroizing<Seed>,
    ephemeral: Zeroizing<Seed>,
    sent: Vec<u8>,
}

/// Keys for both directions. A link that leaks later does not give them.
pub struct Channel {
    ciphers: [Aes256Gcm; 2],
}

impl Greeting {
    /// The state and its message. The seed must serve this session only.
    pub fn new(invitation: &Invitation, role: Role, hello: Hello, seed: &Seed) -> (Self, Vec<u8>) {
        let shared = Zeroizing::new(blake3::derive_key(
            "veilway session 1",
            &Zeroizing::new(wire::encode(invitation)),
        ));
        let ephemeral = derive(seed, "key exchange");
        let public = MontgomeryPoint::mul_base_clamped(*ephemeral).to_bytes();
        let sent = sealing::seal(
            &key(&shared, "hello", role),
            &wire::encode(&(public, hello)),
        );
        (
            Self {
                role,
                shared,
                ephemeral,
                sent: sent.clone(),
            },
            sent,
        )
    }

    /// Takes the other side's message.
    pub fn finish(self, received: &[u8]) -> Result<(Channel, Hello)> {
        let (public, hello) = wire::decode(&sealing::open(
            &key(&self.shared, "hello", self.role.other()),
            received,
        )?)?;
        let mut transcript = [&self.sent[..], received];
        transcript.rotate_left(self.role as usize);
        let mut hasher = Zeroizing::new(blake3::Hasher::new_keyed(&self.shared));
        hasher.update(
            Zeroizing::new(MontgomeryPoint(public).mul_clamped(*self.ephemeral)).as_bytes(),
        );
        let master = Zeroizing::new(hasher.update(&wire::encode(&transcript)).finalize().into());
        let cipher = |role| Aes256Gcm::new((&*key(&master, "messages", role)).into());
        Ok((
            Channel {
                ciphers: [self.role, self.role.other()].map(cipher),
            },
            hello,
        ))
    }
}

impl Channel {
    /// Seals the message for a round. No round may be given two.
    pub fn seal(&self, round: u32, message: &[u8]) -> Vec<u8> {
        self.ciphers[0]
            .encrypt(&nonce(round).into(), message)
            .expect("no message nears 64 GB")
    }

    /// Opens the other side's message for that round.
    pub fn open(&self, round: u32, sealed: &[u8]) -> Result<Vec<u8>> {
        self.ciphers[1]
            .decrypt(&nonce(round).into(), sealed)
            .map_err(|_| Error::BrokenSeal)
    }
}

fn key(shared: &Seed, purpose: &str, role: Role) -> Zeroizing<Seed> {
    derive(shared, &format!("{purpose} from {}", role as u8))
}

fn nonce(round: u32) -> [u8; 12] {
    u128::from(round).to_le_bytes().as_chunks().0[0]
}
