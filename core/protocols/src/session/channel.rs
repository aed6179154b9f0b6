//! The end-to-end channel. A message opens only in its own direction, session and position.

use aes_gcm::aead::Aead;
use aes_gcm::{Aes256Gcm, KeyInit};
use curve25519_dalek::MontgomeryPoint;
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use super::kem::SharedSecret;
use super::{Invitation, Role};
use crate::{Error, Result, Seed, derive, sealing, wire};

/// Marks the last byte of a hello's X25519 key if it offers ML-KEM. Release 1 never sets that bit,
/// and ignores it, as RFC 7748 requires. Both hellos go into the channel's keys with their marks.
const KEM_MARK: u8 = 0x80;

/// What each side tells the other first.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Hello {
    /// What a dealer knows this side by, and for release 1 seals its seeds to.
    pub identity_key: [u8; 32],
    /// The padded size of its input, where the terms leave that open.
    pub size: u32,
    /// Whether it offers the [`kem`](super::kem) exchange.
    #[serde(skip)]
    pub is_post_quantum: bool,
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
    role: Role,
    /// What the next keys follow from. It does not give the present ones.
    chain: Zeroizing<Seed>,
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
        let mut public = MontgomeryPoint::mul_base_clamped(*ephemeral).to_bytes();
        if hello.is_post_quantum {
            public[31] |= KEM_MARK;
        }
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
        let (public, mut hello): ([u8; 32], Hello) = wire::decode(&sealing::open(
            &key(&self.shared, "hello", self.role.other()),
            received,
        )?)?;
        hello.is_post_quantum = public[31] & KEM_MARK != 0;
        let mut transcript = [&self.sent[..], received];
        transcript.rotate_left(self.role as usize);
        let mut hasher = Zeroizing::new(blake3::Hasher::new_keyed(&self.shared));
        hasher.update(
            Zeroizing::new(MontgomeryPoint(public).mul_clamped(*self.ephemeral)).as_bytes(),
        );
        let master = Zeroizing::new(hasher.update(&wire::encode(&transcript)).finalize().into());
        Ok((Channel::new(self.role, &master), hello))
    }
}

impl Channel {
    fn new(role: Role, master: &Seed) -> Self {
        let cipher = |role| Aes256Gcm::new((&*key(master, "messages", role)).into());
        Self {
            role,
            chain: derive(master, "chain"),
            ciphers: [role, role.other()].map(cipher),
        }
    }

    /// Changes to keys that take both exchanges' secrets.
    pub fn mix(&mut self, secret: SharedSecret) {
        let master = Zeroizing::new(blake3::keyed_hash(&self.chain, &*secret.0).into());
        *self = Self::new(self.role, &master);
    }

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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::session::{Ask, SessionTerms, Source};

    /// Both sides offer ML-KEM, and `meddle` gets each hello with its key.
    fn greet(meddle: impl Fn(&Seed, Vec<u8>) -> Vec<u8>) -> [(Channel, Hello); 2] {
        let invitation = Invitation {
            session: [1; 16],
            secret: [2; 32].into(),
            terms: SessionTerms {
                ask: Ask::Circuit([3; 32]),
                triples: Source::Ot,
            },
        };
        let hello = Hello {
            identity_key: [0; 32],
            size: 0,
            is_post_quantum: true,
        };
        let [(host, to_guest), (guest, to_host)] = [Role::Host, Role::Guest].map(|role| {
            let (greeting, sent) = Greeting::new(&invitation, role, hello, &[role as u8; 32]);
            let passed_on = meddle(&key(&greeting.shared, "hello", role), sent);
            (greeting, passed_on)
        });
        [host.finish(&to_host), guest.finish(&to_guest)].map(Result::unwrap)
    }

    #[test]
    fn the_offers_are_bound_into_the_channels_keys() {
        let [(host, guests), (guest, hosts)] = greet(|_, sealed| sealed);
        assert!(hosts.is_post_quantum && guests.is_post_quantum);
        assert!(guest.open(1, &host.seal(1, b"share")).is_ok());

        let [(host, guests), (guest, hosts)] = greet(|key, sealed| {
            let mut hello = sealing::open(key, &sealed).unwrap();
            hello[32] &= !KEM_MARK;
            sealing::seal(key, &hello)
        });
        assert!(!hosts.is_post_quantum && !guests.is_post_quantum);
        assert_eq!(
            guest.open(1, &host.seal(1, b"share")),
            Err(Error::BrokenSeal)
        );
    }

    #[test]
    fn the_mixed_keys_take_both_secrets() {
        let secret = |byte| SharedSecret([byte; 32].into());
        let sealed = |master, kem| {
            let mut channel = Channel::new(Role::Host, &[master; 32]);
            channel.mix(secret(kem));
            channel.seal(3, b"share")
        };
        assert!(sealed(1, 1) != sealed(1, 2) && sealed(1, 1) != sealed(2, 1));
    }
}
