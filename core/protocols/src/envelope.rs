//! Keys that name a party: HPKE (RFC 9180) to seal to it, and Ed25519 for it to sign.
//!
//! An envelope is sealed to an X-Wing key, which joins ML-KEM-768 and X25519, so that it stays shut
//! while either holds. Release 1 has only X25519.

use std::sync::OnceLock;

use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use hpke::aead::ChaCha20Poly1305;
use hpke::kdf::HkdfSha256;
use hpke::kem::{X25519HkdfSha256 as X25519, XWing};
use hpke::rand_core::SeedableRng;
use hpke::{Deserializable, HpkeError, Kem, OpModeR, OpModeS, Serializable};
use rand_chacha::ChaCha20Rng;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use zeroize::Zeroizing;

use crate::{Error, Result, Seed, derive};

/// The length of an [`XWingKey`].
pub const X_WING_KEY_BYTES: usize = 1216;

const KEY_BYTES: usize = 32;
pub(crate) const SIGNATURE_BYTES: usize = 64;

/// The keys that an [`Identity`] has in every release. As text, each is hexadecimal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Address {
    /// An X25519 key.
    #[serde(with = "hex")]
    pub encryption_key: [u8; KEY_BYTES],
    /// An Ed25519 key.
    #[serde(with = "hex")]
    pub signing_key: [u8; KEY_BYTES],
}

/// A public X-Wing key. Its length is checked here, and its content when it is sealed to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "ByteBuf")]
pub struct XWingKey(ByteBuf);

impl XWingKey {
    /// Takes [`X_WING_KEY_BYTES`] bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        ByteBuf::from(bytes).try_into()
    }

    /// Its bytes.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }
}

impl TryFrom<ByteBuf> for XWingKey {
    type Error = Error;

    fn try_from(bytes: ByteBuf) -> Result<Self> {
        match bytes.len() {
            X_WING_KEY_BYTES => Ok(Self(bytes)),
            _ => Err(Error::Malformed),
        }
    }
}

/// The key that an envelope is sealed to.
#[derive(Clone, Copy, Debug)]
pub enum Recipient<'a> {
    /// That of an [`Address`], which a quantum computer breaks.
    X25519(&'a [u8; KEY_BYTES]),
    /// The envelope is 1,088 bytes longer.
    XWing(&'a XWingKey),
}

impl<'a> Recipient<'a> {
    /// The X-Wing key, if there is one.
    pub fn best(x25519: &'a [u8; KEY_BYTES], x_wing: Option<&'a XWingKey>) -> Self {
        x_wing.map_or(Self::X25519(x25519), Self::XWing)
    }
}

/// A party's secret keys.
pub struct Identity {
    x25519: <X25519 as Kem>::PrivateKey,
    x_wing_seed: Zeroizing<Seed>,
    /// Made at first use, as a dealer only signs.
    x_wing: OnceLock<Box<<XWing as Kem>::PrivateKey>>,
    signing: SigningKey,
    /// The public keys, apart from [`Self::x_wing_key`].
    pub address: Address,
}

impl Identity {
    /// The keys that `seed` determines. Each has a hash of it to itself, so that one which is
    /// broken shows no other.
    pub fn new(seed: &Seed) -> Self {
        let (x25519, public) = X25519::derive_keypair(&*derive(seed, "decryption key"));
        let signing = SigningKey::from_bytes(&derive(seed, "signing key"));
        let address = Address {
            encryption_key: public.to_bytes().into(),
            signing_key: signing.verifying_key().to_bytes(),
        };
        Self {
            x25519,
            x_wing_seed: derive(seed, "x-wing key"),
            x_wing: OnceLock::new(),
            signing,
            address,
        }
    }

    /// Its public X-Wing key.
    pub fn x_wing_key(&self) -> XWingKey {
        XWingKey(XWing::sk_to_pk(self.x_wing()).to_bytes().to_vec().into())
    }

    /// What [`seal`] was given, for the same `context` and either of its keys.
    pub fn open(&self, context: &[u8], sealed: &[u8]) -> Result<Zeroizing<Vec<u8>>> {
        self.open_x_wing(context, sealed)
            .or_else(|_| open_with::<X25519>(&self.x25519, context, sealed))
    }

    /// The same, for a sender that is known to have its X-Wing key.
    pub fn open_x_wing(&self, context: &[u8], sealed: &[u8]) -> Result<Zeroizing<Vec<u8>>> {
        open_with::<XWing>(self.x_wing(), context, sealed)
    }

    /// A signature of `context` and `message`, and then the message.
    pub fn sign(&self, context: &[u8], message: &[u8]) -> Vec<u8> {
        [
            &self.signing.sign(&statement(context, message)).to_bytes(),
            message,
        ]
        .concat()
    }

    fn x_wing(&self) -> &<XWing as Kem>::PrivateKey {
        (self.x_wing).get_or_init(|| Box::new(XWing::derive_keypair(&*self.x_wing_seed).0))
    }
}

/// Seals to the holder of a key. The seed must serve this call alone.
pub fn seal(to: Recipient, context: &[u8], plaintext: &[u8], seed: &Seed) -> Result<Vec<u8>> {
    match to {
        Recipient::X25519(key) => seal_with::<X25519>(key, context, plaintext, seed),
        Recipient::XWing(key) => seal_with::<XWing>(key.as_bytes(), context, plaintext, seed),
    }
    .map_err(|_| Error::Invalid("the encryption key is unusable".into()))
}

/// The message in what [`Identity::sign`] gave, for the same `context`.
pub fn verify<'a>(key: &[u8; KEY_BYTES], context: &[u8], signed: &'a [u8]) -> Result<&'a [u8]> {
    let (signature, message) = signed
        .split_first_chunk::<SIGNATURE_BYTES>()
        .ok_or(Error::WrongSignature)?;
    is_signed(key, &statement(context, message), signature)
        .then_some(message)
        .ok_or(Error::WrongSignature)
}

/// Whether the holder of an Ed25519 key has signed these very bytes.
pub(crate) fn is_signed(key: &[u8; KEY_BYTES], statement: &[u8], signature: &[u8]) -> bool {
    let verify = || {
        VerifyingKey::from_bytes(key)?.verify_strict(statement, &Signature::from_slice(signature)?)
    };
    verify().is_ok()
}

fn seal_with<K: Kem>(
    key: &[u8],
    context: &[u8],
    plaintext: &[u8],
    seed: &Seed,
) -> std::result::Result<Vec<u8>, HpkeError> {
    let (encapsulated, ciphertext) =
        hpke::single_shot_seal_with_rng::<ChaCha20Poly1305, HkdfSha256, K>(
            &OpModeS::Base,
            &Deserializable::from_bytes(key)?,
            context,
            plaintext,
            &[],
            &mut ChaCha20Rng::from_seed(*seed),
        )?;
    Ok([&encapsulated.to_bytes()[..], &ciphertext].concat())
}

fn open_with<K: Kem>(
    key: &K::PrivateKey,
    context: &[u8],
    sealed: &[u8],
) -> Result<Zeroizing<Vec<u8>>> {
    let open = || {
        let (encapsulated, ciphertext) = sealed.split_at_checked(K::EncappedKey::size())?;
        hpke::single_shot_open::<ChaCha20Poly1305, HkdfSha256, K>(
            &OpModeR::Base,
            key,
            &Deserializable::from_bytes(encapsulated).ok()?,
            context,
            ciphertext,
            &[],
        )
        .ok()
    };
    open().map(Zeroizing::new).ok_or(Error::BrokenSeal)
}

fn statement(context: &[u8], message: &[u8]) -> [u8; 32] {
    let mut hasher = blake3::Hasher::new_keyed(&blake3::derive_key("veilway signature 1", context));
    hasher.update(message).finalize().into()
}
