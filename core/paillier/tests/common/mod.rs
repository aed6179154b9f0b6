//! Seeded inputs shared by the integration tests.

use std::sync::LazyLock;

use num_bigint::BigUint;
use veilway_paillier::SecretKey;

pub static KEY: LazyLock<SecretKey> = LazyLock::new(|| SecretKey::generate(&[1; 32]));

/// Paillier as the textbook has it, on an unrelated big-number library.
pub struct Oracle {
    pub p: BigUint,
    pub q: BigUint,
    pub n: BigUint,
    pub n_squared: BigUint,
}

pub static ORACLE: LazyLock<Oracle> = LazyLock::new(|| {
    let [p, q] = integers(&KEY.to_bytes(), 192).try_into().unwrap();
    let n = &p * &q;
    Oracle {
        n_squared: &n * &n,
        p,
        q,
        n,
    }
});

impl Oracle {
    /// An encryption with randomness 1.
    pub fn encrypt(&self, plaintext: &BigUint) -> BigUint {
        (plaintext * &self.n + 1u32) % &self.n_squared
    }

    pub fn decrypt(&self, ciphertext: &BigUint) -> BigUint {
        let phi = (&self.p - 1u32) * (&self.q - 1u32);
        (ciphertext.modpow(&phi, &self.n_squared) / &self.n) * phi.modinv(&self.n).unwrap()
            % &self.n
    }
}

pub fn integers(bytes: &[u8], width: usize) -> Vec<BigUint> {
    bytes.chunks(width).map(BigUint::from_bytes_be).collect()
}

pub fn bytes(value: &BigUint, width: usize) -> Vec<u8> {
    let digits = value.to_bytes_be();
    [vec![0; width - digits.len()], digits].concat()
}
