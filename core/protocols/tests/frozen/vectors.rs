//! The crates that give ML-KEM-768 and X-Wing, against published test vectors. A long value is
//! given by its SHA-256.

use std::convert::Infallible;

use hpke::aead::ChaCha20Poly1305;
use hpke::kdf::HkdfSha256;
use hpke::kem::XWing;
use hpke::rand_core::{TryCryptoRng, TryRng, utils};
use hpke::{Deserializable, Kem, OpModeR, OpModeS, Serializable};
use ml_kem::{Decapsulate, DecapsulationKey768, KeyExport, KeyInit};
use sha2::{Digest, Sha256};

/// Gives a vector's randomness, and no more.
struct Given(Vec<u8>);

impl TryRng for Given {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        utils::next_word_via_fill(self)
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        utils::next_word_via_fill(self)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        bytes.copy_from_slice(self.0.drain(..bytes.len()).as_slice());
        Ok(())
    }
}

impl TryCryptoRng for Given {}

fn bytes(halves: &[&str]) -> Vec<u8> {
    hex::decode(halves.concat()).unwrap()
}

fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// Case 1 of Wycheproof's `mlkem_768_keygen_seed_test` for FIPS 203, at commit dac1dd4.
#[test]
fn ml_kem_makes_the_key_of_fips_203() {
    let seed = bytes(&[
        "7c9935a0b07694aa0c6d10e4db6b1add2fd81a25ccb148032dcd739936737f2d",
        "8626ed79d451140800e03b59b956f8210e556067407d13dc90fa9e8b872bfb8f",
    ]);
    let key = DecapsulationKey768::new_from_slice(&seed).unwrap();
    assert_eq!(
        sha256(&key.encapsulation_key().to_bytes()),
        "86adbca81f4fee893e2fb58fb98aa2fe188f501fed268d7f4056f8c05c4e53c4"
    );
}

/// The vector of KEM 0x0041 in draft-ietf-hpke-pq, at commit 74dafaa. That KEM is FIPS 203's as is.
#[test]
fn ml_kem_encapsulates_as_the_hpke_draft_does() {
    let seed = bytes(&[
        "e3408aae322a3628a4d641c2690d4eb212fd66f369782f2dd22fa293476c6995",
        "7716be20e83920cd26a7710110a34ac3d5da7d90efdc9759812f5cf1a47e85bf",
    ]);
    let message = bytes(&["4b3d28ac17e3aadfe767671928e6c0d26c346d4c7dfcf1db0994d131fd76aaba"]);
    let key = DecapsulationKey768::new_from_slice(&seed).unwrap();
    let public = key.encapsulation_key();
    let (ciphertext, secret) = public.encapsulate_deterministic(message[..].try_into().unwrap());
    assert_eq!(
        [
            sha256(&public.to_bytes()),
            sha256(&ciphertext),
            hex::encode(secret)
        ],
        [
            "cf9788b0adde41745ceb639c4a4ca6e58803207fd9861c3c662737b13184d413",
            "687a88e2affee63efc5ca550ea5498beb0f1b717572c5b498231f17e7b14e68b",
            "4f808592f5b6325b866e7d90e48bead8ec36ae17247cf3a1370d46c582dad42e",
        ]
    );
    assert_eq!(key.decapsulate(&ciphertext), secret);
}

/// The first vector of draft-connolly-cfrg-xwing-kem, as the crate `x-wing` 0.1.1 ships it.
#[test]
fn x_wing_encapsulates_as_its_draft_does() {
    let seed = bytes(&["7f9c2ba4e88f827d616045507605853ed73b8093f6efbc88eb1a6eacfa66ef26"]);
    let mut randomness = Given(bytes(&[
        "3cb1eea988004b93103cfb0aeefd2a686e01fa4a58e8a3639ca8a1e3f9ae57e2",
        "35b8cc873c23dc62b8d260169afa2f75ab916a58d974918835d25e6a435085b2",
    ]));
    let public = XWing::sk_to_pk(&Deserializable::from_bytes(&seed).unwrap());
    let (secret, ciphertext) = XWing::encap_with_rng(&public, None, &mut randomness).unwrap();
    assert_eq!(
        [
            sha256(&public.to_bytes()),
            sha256(&ciphertext.to_bytes()),
            hex::encode(secret.0)
        ],
        [
            "2e816deebcd76c5c80d0cd2d174478871658e8e2ff42bc9d4a6e486372e856bb",
            "17cd532d657e44c897ca6583e548a5424fc70bf54f99515a4d2bcf99e3469f33",
            "d2df0522128f09dd8e2c92b1e905c793d8f57a54c3da25861f10bf4ca613e384",
        ]
    );
}

/// The vector of the envelopes' own suite in draft-ietf-hpke-pq, at commit 74dafaa: KEM 0x647a,
/// KDF 1 and AEAD 3. The draft's info and plaintext are themselves hexadecimal text.
#[test]
fn hpke_seals_with_x_wing_as_its_draft_does() {
    let seed = bytes(&["b86e76a59fabfc87b30cd7b1f7aaa28a834eb64e7a261c197b9a842893fbce56"]);
    let mut randomness = Given(bytes(&[
        "2a1c0a3745fe8a48fb62034d300f54dfe1974a5b2e169e580a8789cb1cf5fd19",
        "0fc00f3fd899594e01a8b15334b9f3fa03d8de44da86e19f5776850fb689e6c8",
    ]));
    let [info, plaintext] = ["Ode on a Grecian Urn", "Beauty is truth, truth beauty"]
        .map(|text| hex::encode(text).into_bytes());
    let (key, public) = XWing::derive_keypair(&seed);
    let (encapsulated, ciphertext) =
        hpke::single_shot_seal_with_rng::<ChaCha20Poly1305, HkdfSha256, XWing>(
            &OpModeS::Base,
            &public,
            &info,
            &plaintext,
            b"Count-0",
            &mut randomness,
        )
        .unwrap();
    assert_eq!(
        [sha256(&public.to_bytes()), sha256(&encapsulated.to_bytes())],
        [
            "ad8aaf3f00d8a39bfeec2947a7d5dde68be08bba19bd301a348a45dc5fcc8341",
            "95c0a5fca31ea59f29bbc66255ad6637b5a476b3212886af11afdc8930aeb772",
        ]
    );
    let expected = bytes(&[
        "c5c591f99092d5e38df0a52699af249c66f8275a863423c076de8147a53e65cc584041c963",
        "b77a7e59ea93841b1339b5efda8909b71f74bb0073ad62e899de310c1566dea2fd29eba377",
    ]);
    assert_eq!(ciphertext, expected);
    let opened = hpke::single_shot_open::<ChaCha20Poly1305, HkdfSha256, XWing>(
        &OpModeR::Base,
        &key,
        &encapsulated,
        &info,
        &expected,
        b"Count-0",
    );
    assert_eq!(opened, Ok(plaintext));
}
