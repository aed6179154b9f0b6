//! Devices that send keys and ciphertexts of their own making.

mod common;

use common::{KEY, ORACLE, bytes, integers};
use num_bigint::BigUint;
use veilway_paillier::{
    CIPHERTEXT_BYTES, Error, MODULUS_BYTES, PROOF_BYTES, Packing, PublicKey, SecretKey,
    encrypt_masks,
};

fn verify(modulus: &BigUint, proof: &[u8]) -> Result<(), Error> {
    PublicKey::from_bytes(&bytes(modulus, MODULUS_BYTES))?.verify(proof)
}

/// The server's reply for a matrix of one row and one column.
fn reply(element: u8, ciphertext: &BigUint, mask_seed: u8) -> Result<BigUint, Error> {
    let (key, request) = (KEY.public_key(), bytes(ciphertext, CIPHERTEXT_BYTES));
    let masks = encrypt_masks(key, &[mask_seed; 32], 0..1);
    let reply = Packing::new(1, 1, 1)?.multiply(key, &[vec![(0, element)]], &request, || masks)?;
    Ok(BigUint::from_bytes_be(&reply))
}

#[test]
fn an_honest_key_is_accepted_and_survives_storage() {
    assert_eq!(verify(&ORACLE.n, &KEY.prove()), Ok(()));
    let mut stored = KEY.to_bytes();
    assert_eq!(
        SecretKey::from_bytes(&stored).unwrap().public_key(),
        KEY.public_key()
    );
    stored[100] ^= 4;
    assert_eq!(
        SecretKey::from_bytes(&stored).err(),
        Some(Error::InvalidSecretKey)
    );
}

#[test]
fn bad_moduli_are_refused() {
    let (n, proof) = (&ORACLE.n, KEY.prove());
    assert_eq!(
        verify(&(n >> 1 | BigUint::from(1u32)), &proof),
        Err(Error::InvalidModulus)
    );
    assert_eq!(verify(&(n + 1u32), &proof), Err(Error::InvalidModulus));
    for small in [3u32, 65521] {
        let multiple = ((n / small) | BigUint::from(1u32)) * small;
        assert_eq!(verify(&multiple, &proof), Err(Error::SmallFactor));
    }
    // p divides both p² and φ(p²), so its challenges have no roots.
    for proof in [proof, vec![0; PROOF_BYTES]] {
        assert_eq!(verify(&ORACLE.p.pow(2), &proof), Err(Error::InvalidProof));
    }
}

#[test]
fn every_root_of_the_proof_is_checked() {
    for root in 0..PROOF_BYTES / MODULUS_BYTES {
        let mut proof = KEY.prove();
        proof[root * MODULUS_BYTES + 200] ^= 1;
        assert_eq!(verify(&ORACLE.n, &proof), Err(Error::InvalidProof));
    }
}

#[test]
fn ciphertexts_that_are_not_units_are_refused() {
    for ciphertext in [&BigUint::ZERO, &ORACLE.p, &ORACLE.q, &ORACLE.n] {
        assert_eq!(reply(1, ciphertext, 0), Err(Error::CiphertextNotUnit));
    }
    assert_eq!(
        reply(1, &(&ORACLE.n_squared + 1u32), 0),
        Err(Error::CiphertextOutOfRange)
    );
}

#[test]
fn encryption_is_the_textbook_one() {
    let request = Packing::new(1, 2, 2)
        .unwrap()
        .encrypt(&KEY, &[vec![5, 0], vec![7, 0]], &[2; 32]);
    let ciphertexts = integers(&request, CIPHERTEXT_BYTES);
    assert_eq!(
        ORACLE.decrypt(&ciphertexts[0]),
        (BigUint::from(7u32) << 71) + 5u32
    );
    assert_eq!(ORACLE.decrypt(&ciphertexts[1]), BigUint::ZERO);
    assert_ne!(ciphertexts[1], BigUint::from(1u32));
}

/// A plaintext of 2^shift puts V's element at bit `shift` of the reply, outside every slot. Under a
/// mask per slot it would be read off there each time, and not one time in sixteen.
#[test]
fn an_oversized_plaintext_learns_nothing() {
    const ELEMENT: u8 = 11;
    let mut hits = 0;
    let shifts = [30, 66, 500, 1500, 3000, 3060].repeat(6);
    for (mask_seed, &shift) in (0..).zip(&shifts) {
        let probe = ORACLE.encrypt(&(BigUint::from(1u32) << shift));
        let reply = reply(ELEMENT, &probe, mask_seed).unwrap();
        hits += usize::from((ORACLE.decrypt(&reply) >> shift) % 16u32 == ELEMENT.into());
        // The probe's randomness is 1, so a mask without its r^n would leave 1 here.
        assert!((reply % &ORACLE.n).bits() > 3000);
    }
    assert!(
        hits < 6,
        "{hits} of {} probes read the element",
        shifts.len()
    );
}
