//! The host's smartcard as the dealer. Its applet is in `mobile-sdk/applet`.
//!
//! The card gives the host a sequence's seed and corrections. It gives out the guest's seed once,
//! under a key agreed between its own P-256 key and the guest's one-time one, and then forgets it.

use p256::elliptic_curve::sec1::ToSec1Point;
use p256::{PublicKey, SecretKey};
use sha2::{Digest, Sha256};
use veilway_gmw::dealer::SequenceSeed;
use zeroize::Zeroizing;

use crate::{Error, Result, Seed, derive};

/// The length of a public key, uncompressed.
pub const KEY_BYTES: usize = 65;
/// The length of the reply to [`release`].
pub const SEALED_BYTES: usize = 48;
/// The triples in the reply to [`NEXT`], at a bit each.
pub const TRIPLES_PER_BLOCK: usize = 1024;

/// Selects the applet.
pub const SELECT: &[u8] = b"\x00\xa4\x04\x00\x08\xf0Veilway";
/// Gets the card's public key.
pub const PUBLIC_KEY: &[u8] = &[0x80, 1, 0, 0, 0];
/// Gets the next block of corrections.
pub const NEXT: &[u8] = &[0x80, 3, 0, 0, 0];

/// Starts a sequence of `size` triples, and gets the host's seed.
pub fn begin(size: usize) -> Vec<u8> {
    vec![0x80, 2, size.ilog2() as u8, 0, 0]
}

/// Ends it, and gets the guest's seed, sealed to its key.
pub fn release(guest_key: &[u8; KEY_BYTES]) -> Vec<u8> {
    [&[0x80, 4, 0, 0, KEY_BYTES as u8], &guest_key[..], &[0]].concat()
}

/// The guest's one-time key.
pub struct GuestKey(SecretKey);

impl GuestKey {
    /// The key that `seed` determines.
    pub fn new(seed: &Seed) -> Self {
        let mut keys = (0..).filter_map(|attempt| {
            SecretKey::from_slice(&*derive(seed, &format!("card {attempt}"))).ok()
        });
        Self(keys.next().expect("the attempts have no end"))
    }

    /// What the host passes to the card.
    pub fn public(&self) -> Vec<u8> {
        self.0.public_key().to_sec1_point(false).as_bytes().into()
    }

    /// The seed of a sequence of `size`, if the card with this key sealed it.
    ///
    /// `sealed` is a nonce, the seed under a pad, and a tag.
    pub fn open(
        &self,
        card_key: &[u8],
        size: usize,
        sealed: &[u8; SEALED_BYTES],
    ) -> Result<SequenceSeed> {
        let card_key = PublicKey::from_sec1_bytes(card_key).map_err(|_| Error::Malformed)?;
        let shared = p256::ecdh::diffie_hellman(self.0.to_nonzero_scalar(), card_key.as_affine());
        let hash = |purpose: u8, bytes: &[u8]| -> Zeroizing<[u8; 32]> {
            let hasher = Sha256::new()
                .chain_update(shared.raw_secret_bytes())
                .chain_update([purpose, size.ilog2() as u8]);
            Zeroizing::new(hasher.chain_update(bytes).finalize().into())
        };
        let (pad, tag) = (hash(0, &sealed[..16]), hash(1, &sealed[..32]));
        if veilway_blocks::Block::from(tag.as_chunks().0[0]) != sealed.as_chunks().0[2].into() {
            return Err(Error::BrokenSeal);
        }
        Ok(std::array::from_fn(|at| sealed[16 + at] ^ pad[at]))
    }
}
