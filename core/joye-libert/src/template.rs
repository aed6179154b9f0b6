//! A vector as Catalano-Fiore pairs (a_i, β_i) = (t_i − b_i, Enc(b_i)), for uniform b_i.

use veilway_bignum::Residues;
use veilway_integers::Streams;

use crate::error::{check_count, check_length, check_vector};
use crate::{CIPHERTEXT_BYTES, PublicKey, Result, Words};

const WORD_BYTES: usize = size_of::<u128>();

/// An encrypted template. Together with the secret key, it gives away t.
pub struct Template {
    pub(crate) a: Vec<u128>,
    pub(crate) beta: Residues,
}

impl Template {
    /// Every a_i, and then every β_i. The seed must serve this call alone.
    pub fn encrypt(key: &PublicKey, vector: &[i16], seed: &[u8; 32]) -> Result<Vec<u8>> {
        check_vector(vector)?;
        let mut stream = Streams::new("veilway joye-libert 1 template", &[seed]).at(0);
        let b = Words::new(vector.iter().map(|_| stream.word()).collect());
        let a = vector
            .iter()
            .zip(&*b)
            .map(|(&t, &b)| (t as u128).wrapping_sub(b));
        Ok(a.flat_map(u128::to_be_bytes)
            .chain(key.encrypt(&b, seed))
            .collect())
    }

    /// Reads a template that must have this many values.
    pub fn from_bytes(key: &PublicKey, bytes: &[u8], values: usize) -> Result<Self> {
        check_count(values)?;
        check_length("template", bytes, values * (WORD_BYTES + CIPHERTEXT_BYTES))?;
        let (a, beta) = bytes.split_at(values * WORD_BYTES);
        Ok(Self {
            a: Vec::from_iter(
                a.as_chunks()
                    .0
                    .iter()
                    .map(|&word| u128::from_be_bytes(word)),
            ),
            beta: key.units(beta)?,
        })
    }
}
