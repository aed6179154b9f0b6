//! Base OTs from ML-KEM-768, to run beside those on the curve.
//!
//! The chooser makes a key for its choice. The other key has the same matrix seed, and the two
//! vectors add up to a hash, so the chooser can know only one's secret. It sends key 0, which looks
//! uniform either way. The other side derives key 1, and encapsulates to both.

use ml_kem::{Decapsulate, DecapsulationKey768, EncapsulationKey768, KeyExport};
use subtle::{Choice, ConditionallySelectable};
use zeroize::Zeroizing;

use crate::base::stream;
use crate::{COLUMNS, Error};

const MODULUS: u32 = 3329;
const VECTOR_BYTES: usize = 1152;
const KEY_BYTES: usize = VECTOR_BYTES + 32;
const CIPHERTEXT_BYTES: usize = 1088;

pub(super) const OFFER_BYTES: usize = COLUMNS * KEY_BYTES;
pub(super) const ANSWER_BYTES: usize = COLUMNS * 2 * CIPHERTEXT_BYTES;

type Key = [u8; KEY_BYTES];

/// One shared secret per base OT.
pub(super) type Secrets = Zeroizing<Vec<[u8; 32]>>;

/// Key 0 of each base OT.
pub(super) fn offer(name: &[u8; 16], seed: &[u8; 32], choice: impl Fn(usize) -> bool) -> Vec<u8> {
    let keys = own_keys(seed).enumerate().flat_map(|(index, own)| {
        let own = Zeroizing::new(Key::from(own.encapsulation_key().to_bytes()));
        let other = Zeroizing::new(other_key(name, index, &own));
        select(&own, &other, choice(index))
    });
    keys.collect()
}

/// Both ciphertexts of each base OT, and each side's secrets. `offer` has [`OFFER_BYTES`].
pub(super) fn answer(
    name: &[u8; 16],
    seed: &[u8; 32],
    offer: &[u8],
) -> Result<(Vec<u8>, [Secrets; 2]), Error> {
    let mut randomness = stream("veilway ot v1 kem answer", seed);
    let mut answer = Vec::with_capacity(ANSWER_BYTES);
    let mut secrets = [(); 2].map(|()| Secrets::new(Vec::with_capacity(COLUMNS)));
    for (index, zero) in offer.as_chunks().0.iter().enumerate() {
        for (key, secrets) in [*zero, other_key(name, index, zero)]
            .iter()
            .zip(&mut secrets)
        {
            let key = EncapsulationKey768::new(key.into()).map_err(|_| Error::InvalidKey)?;
            let mut message = Zeroizing::new([0; 32]);
            randomness.fill(&mut *message);
            let (ciphertext, secret) = key.encapsulate_deterministic((&*message).into());
            answer.extend_from_slice(&ciphertext);
            secrets.push(secret.into());
        }
    }
    Ok((answer, secrets))
}

/// The chosen secrets. A bad ciphertext gives an unrelated one, and no error to tell its side by.
pub(super) fn accept(seed: &[u8; 32], choice: impl Fn(usize) -> bool, answer: &[u8]) -> Secrets {
    let (pairs, _) = answer.as_chunks::<CIPHERTEXT_BYTES>().0.as_chunks();
    let pairs = own_keys(seed).zip(pairs).enumerate();
    let secrets = pairs.map(|(index, (own, [zero, one]))| {
        let chosen = Zeroizing::new(select(zero, one, choice(index)));
        own.decapsulate((&*chosen).into()).into()
    });
    Secrets::new(secrets.collect())
}

fn own_keys(seed: &[u8; 32]) -> impl Iterator<Item = DecapsulationKey768> {
    let mut randomness = stream("veilway ot v1 kem offer", seed);
    (0..COLUMNS).map(move |_| {
        let mut seed = Zeroizing::new([0; 64]);
        randomness.fill(&mut *seed);
        DecapsulationKey768::from_seed((*seed).into())
    })
}

/// A key is 768 numbers of 12 bits, and then its matrix seed (FIPS 203, algorithm 13).
fn other_key(name: &[u8; 16], index: usize, key: &Key) -> Key {
    let public = [&name[..], &[index as u8], &key[VECTOR_BYTES..]].concat();
    let mut sums = stream("veilway ot v1 kem sum", &public);
    let mut draws = [[0; 8]; 2 * VECTOR_BYTES / 3];
    sums.fill(draws.as_flattened_mut());
    let complement = |draw: [u8; 8], number: u32| {
        let sum = ((u128::from(u64::from_le_bytes(draw)) * u128::from(MODULUS)) >> 64) as u32;
        (sum + 2 * MODULUS - number) % MODULUS
    };
    let mut other = *key;
    let (triples, _) = other[..VECTOR_BYTES].as_chunks_mut();
    for ([a, b, c], &[low, high]) in triples.iter_mut().zip(draws.as_chunks().0) {
        let pair = u32::from_le_bytes([*a, *b, *c, 0]);
        let pair = complement(low, pair & 0xfff) | complement(high, pair >> 12) << 12;
        [*a, *b, *c, _] = pair.to_le_bytes();
    }
    other
}

fn select<const N: usize>(if_clear: &[u8; N], if_set: &[u8; N], choice: bool) -> [u8; N] {
    let choice = Choice::from(u8::from(choice));
    std::array::from_fn(|at| u8::conditional_select(&if_clear[at], &if_set[at], choice))
}

/// Joins a base OT's secret to its key from the curve, so that the result holds while either does.
pub(super) fn mix(
    keys: &mut [[u8; 32]],
    secrets: &Secrets,
    transcript: &blake3::Hash,
    side: impl Fn(usize) -> bool,
) {
    for (index, (key, secret)) in keys.iter_mut().zip(secrets.iter()).enumerate() {
        let mut hasher = Zeroizing::new(blake3::Hasher::new_keyed(transcript.as_bytes()));
        hasher.update(&[index as u8, u8::from(side(index))]);
        *key = hasher.update(secret).update(key).finalize().into();
    }
}

/// The offer is left out: each secret already depends on its key.
pub(super) fn transcript(name: &[u8; 16], answer: &[u8]) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new_derive_key("veilway ot v1 kem transcript");
    hasher.update(name).update(answer).finalize()
}

#[test]
fn the_chooser_gets_the_chosen_secret_and_not_the_other() {
    let (name, choice) = (&[1; 16], |index: usize| index.is_multiple_of(3));
    let (answer, secrets) = answer(name, &[3; 32], &offer(name, &[2; 32], choice)).unwrap();
    let chosen = accept(&[2; 32], choice, &answer);
    let others = accept(&[2; 32], |index| !choice(index), &answer);
    assert_eq!(chosen.len(), COLUMNS);
    for index in 0..COLUMNS {
        let side = usize::from(choice(index));
        assert_eq!(chosen[index], secrets[side][index]);
        assert_ne!(others[index], secrets[1 - side][index]);
    }
}
