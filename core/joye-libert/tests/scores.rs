//! Encryption against an unrelated big-number library, and scores against plain arithmetic.

use std::sync::LazyLock;

use num_bigint::BigUint;
use veilway_integers::Streams;
use veilway_joye_libert::{Blinding, Error, Probe, PublicKey, SecretKey, Template};

static KEY: LazyLock<SecretKey> = LazyLock::new(|| SecretKey::generate(&[1; 32]));

fn words(count: usize) -> Vec<u128> {
    let mut stream = Streams::new("test", &[&count.to_be_bytes()]).at(0);
    (0..count).map(|_| stream.word()).collect()
}

/// Decryption as Joye and Libert give it, a bit at a time.
fn decrypt_plainly(ciphertext: &[u8]) -> u128 {
    let key = KEY.to_bytes();
    let [p, y, c] = [&key[..192], &key[384..], ciphertext].map(BigUint::from_bytes_be);
    let [d, power] = [y, c].map(|x| x.modpow(&(&p >> 128), &p));
    (0..128).fold(0, |known: u128, bit| {
        let rest = &power * d.modpow(&known.wrapping_neg().into(), &p);
        let is_set = rest.modpow(&(1u128 << (127 - bit)).into(), &p) != 1u32.into();
        known | u128::from(is_set) << bit
    })
}

#[test]
fn the_key_has_its_form_and_survives_storage() {
    let bytes = KEY.to_bytes();
    let [p, q, y] = [&bytes[..192], &bytes[192..384], &bytes[384..]].map(BigUint::from_bytes_be);
    assert_eq!((&p * &q).bits(), 3072);
    for (prime, twos) in [(p, 128), (q, 1)] {
        assert_eq!((&prime - 1u32).trailing_zeros(), Some(twos));
        assert_eq!(y.modpow(&(&prime >> 1), &prime), &prime - 1u32);
    }
    assert_eq!(SecretKey::from_bytes(&bytes).unwrap().to_bytes(), bytes);
    let mut damaged = bytes.to_vec();
    damaged[100] ^= 1;
    assert_eq!(
        SecretKey::from_bytes(&damaged).err(),
        Some(Error::InvalidKey)
    );
}

#[test]
fn unusable_public_keys_are_refused() {
    let good = KEY.public_key().to_bytes();
    let with = |at: usize, bytes: &[u8]| {
        let mut key = good.clone();
        key[at..][..bytes.len()].copy_from_slice(bytes);
        PublicKey::from_bytes(&key).err()
    };
    for (at, bytes) in [
        (0, &[0x7f][..]),
        (383, &[2]),
        (384, &[0; 384]),
        (384, &[255; 384]),
    ] {
        assert_eq!(with(at, bytes), Some(Error::InvalidKey));
    }
}

#[test]
fn decryption_matches_the_textbook() {
    let mut plaintexts = vec![0, 1, 15, 16, 1 << 127, u128::MAX];
    plaintexts.extend(words(13));
    let ciphertexts = KEY.public_key().encrypt(&plaintexts, &[2; 32]);
    assert_eq!(*KEY.decrypt(&ciphertexts), plaintexts);
    for (ciphertext, &plaintext) in ciphertexts.chunks(384).zip(&plaintexts).step_by(5) {
        assert_eq!(decrypt_plainly(ciphertext), plaintext);
    }
}

#[test]
fn scores_are_the_masked_distance_and_norm() {
    let key = KEY.public_key();
    let draw = |count| Vec::from_iter(words(count).iter().map(|word| (word % 257) as i16 - 128));
    let pairs = [
        (vec![128; 5], vec![-128; 5]),
        (vec![-128; 1], vec![128; 1]),
        (draw(38)[1..].to_vec(), draw(37)),
        (draw(513)[1..].to_vec(), draw(512)),
    ];
    for (t, p) in pairs {
        let template = Template::encrypt(key, &t, &[3; 32]).unwrap();
        let template = Template::from_bytes(key, &template, t.len()).unwrap();
        let probe = KEY.prove(&p, &[4; 32], &[5; 32]).unwrap();
        let probe = Probe::verify(key, &probe, p.len(), &[4; 32]).unwrap();
        let blinding = Blinding::new(&[6; 32], p.len());
        let answer = blinding.answer(key, &template, &probe, &[]);
        assert!(answer == blinding.answer(key, &template, &probe, &blinding.randomisers(key)));

        let square = |value: i16| i32::from(value).pow(2) as u128;
        let distance: u128 = t.iter().zip(&p).map(|(t, p)| square(t - p)).sum();
        let plain = [distance, p.iter().copied().map(square).sum()];
        let masked = (blinding.masks().into_iter().zip(plain)).map(|(mask, score)| {
            mask.multiplier
                .wrapping_mul(score)
                .wrapping_add(mask.offset)
        });
        assert_eq!(KEY.scores(&p, &answer).unwrap()[..], Vec::from_iter(masked));
    }
}

/// A sum under the window would show that the probe's values are small, so its proof starts again.
#[test]
fn every_proof_verifies_though_some_start_again() {
    // About one proof in thirty does, as those from seeds 68 and 75 do.
    for seed in 68..=75 {
        let probe = KEY.prove(&[128], &[0; 32], &[seed; 32]).unwrap();
        assert!(Probe::verify(KEY.public_key(), &probe, 1, &[0; 32]).is_ok());
        for &sum in probe[probe.len() - 512..].as_chunks().0 {
            assert!((256..1 << 20).contains(&u32::from_be_bytes(sum)));
        }
    }
    assert_eq!(
        KEY.prove(&[129], &[0; 32], &[0; 32]),
        Err(Error::InvalidVector)
    );
}
