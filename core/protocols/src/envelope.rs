//! Keys that name a party: HPKE (RFC 9180) to seal to it, and Ed25519 for it to sign.

use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use hpke::aead::ChaCha20Poly1305;
use hpke::kdf::HkdfSha256;
use hpke::kem::X25519HkdfSha256 as X25519;
use hpke::rand_core::SeedableRng;
use hpke::{Deserializable, Kem, OpModeR, OpModeS, Serializable};
use rand_chacha::ChaCha20Rng;
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use crate::{Error, Result, Seed, derive};

const KEY_BYTES: usize = 32;
const SIGNATURE_BYTES: usize = 64;

/// The public half of an [`Identity`]. As text, each key is hexadecimal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Address {
    /// An X25519 key.
    #[serde(with = "hex")]
    pub encryption_key: [u8; KEY_BYTES],
    /// An Ed25519 key.
    #[serde(with = "hex")]
    pub signing_key: [u8; KEY_BYTES],
}

/// A party's two secret keys.
pub struct Identity {
    decryption: <X25519 as Kem>::PrivateKey,
    signing: SigningKey,
    /// The public keys.
    pub address: Address,
}

impl Identity {
    /// The keys that `seed` determines.
    pub fn new(seed: &Seed) -> Self {
        let (decryption, public) = X25519::derive_keypair(&*derive(seed, "decryption key"));
        let signing = SigningKey::from_bytes(&derive(seed, "signing key"));
        let address = Address {
            encryption_key: public.to_bytes().into(),
            signing_key: signing.verifying_key().to_bytes(),
        };
        Self {
            decryption,
            signing,
            address,
        }
    }

    /// What [`seal`] was given, for the same `context`.
    pub fn open(&self, context: &[u8], sealed: &[u8]) -> Result<Zeroizing<Vec<u8>>> {
        let open = || {
            let (key, ciphertext) = sealed.split_at_checked(KEY_BYTES)?;
            let key = Deserializable::from_bytes(key).ok()?;
            let mode = &OpModeR::Base;
            hpke::single_shot_open::<ChaCha20Poly1305, HkdfSha256, X25519>(
                mode,
                &self.decryption,
                &key,
                context,
                ciphertext,
                &[],
            )
            .ok()
        };
        open().map(Zeroizing::new).ok_or(Error::BrokenSeal)
    }

    /// A signature of `context` and `message`, and then the message.
    pub fn sign(&self, context: &[u8], message: &[u8]) -> Vec<u8> {
        [
            &self.signing.sign(&statement(context, message)).to_bytes(),
            message,
        ]
        .concat()
    }
}

/// Seals to the holder of an encryption key. The seed must serve this call alone.
pub fn seal(
    key: &[u8; KEY_BYTES],
    context: &[u8],
    plaintext: &[u8],
    seed: &Seed,
) -> Result<Vec<u8>> {
    let seal = || {
        let (key, mut rng) = (
            Deserializable::from_bytes(key)?,
            ChaCha20Rng::from_seed(*seed),
        );
        hpke::single_shot_seal_with_rng::<ChaCha20Poly1305, HkdfSha256, X25519>(
            &OpModeS::Base,
            &key,
            context,
            plaintext,
            &[],
            &mut rng,
        )
    };
    let (key, ciphertext) =
        seal().map_err(|_| Error::Invalid("the encryption key is unusable".into()))?;
    Ok([&key.to_bytes()[..], &ciphertext].concat())
}

/// The message in what [`Identity::sign`] gave, for the same `context`.
pub fn verify<'a>(key: &[u8; KEY_BYTES], context: &[u8], signed: &'a [u8]) -> Result<&'a [u8]> {
    let (signature, message) = signed
        .split_first_chunk::<SIGNATURE_BYTES>()
        .ok_or(Error::WrongSignature)?;
    let check = |key: VerifyingKey| {
        key.verify_strict(
            &statement(context, message),
            &Signature::from_bytes(signature),
        )
    };
    VerifyingKey::from_bytes(key)
        .and_then(check)
        .map(|()| message)
        .map_err(|_| Error::WrongSignature)
}

fn statement(context: &[u8], message: &[u8]) -> [u8; 32] {
    let mut hasher = blake3::Hasher::new_keyed(&blake3::derive_key("veilway signature 1", context));
    hasher.update(message).finalize().into()
}
