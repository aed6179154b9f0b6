//! Distance packing: many products side by side in one plaintext.
//!
//! A slot is 22 bits for a row's product and then 49 zero bits. Adding a uniform mask carries out
//! of a slot only if the mask has ones all through that gap, so each side can slice its own number
//! and the slices differ by exactly the product, except with probability 2^-49 per slot.

use crypto_bigint::BoxedUint;
use veilway_integers::{Secret, Secrets, encode_all};
use zeroize::Zeroizing;

use crate::fields::{field, set_field};
use crate::masks::mask_values;
use crate::{Error, MODULUS_BYTES, PublicKey, Result, SecretKey, matrix};

const SHARE_MASK: u16 = (1 << Packing::SHARE_BITS) - 1;
const PRODUCT_BITS: usize = 22;
const GAP_BITS: usize = 49;
const SLOT_BITS: usize = PRODUCT_BITS + GAP_BITS;

/// Columns are numbered by a `u16`.
const MAX_DIMENSION: usize = 1 << 16;

const _: () = assert!(SHARE_MASK as u64 * matrix::MAX_SQUARED_LENGTH < 1 << PRODUCT_BITS);
// The top slot's gap also keeps the masked sum from wrapping modulo n.
const _: () = assert!(Packing::MAX_VECTORS * SLOT_BITS < 8 * MODULUS_BYTES);

/// Additive shares modulo 2^11 of V·a, for up to [`Self::MAX_VECTORS`] vectors a at once.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Packing {
    rows: usize,
    columns: usize,
    vectors: usize,
}

impl Packing {
    /// The slots in a plaintext.
    pub const MAX_VECTORS: usize = 43;

    /// Vectors and shares are taken modulo 2 to this power.
    pub const SHARE_BITS: u32 = 11;

    /// The layout for a `rows` × `columns` matrix V and `vectors` vectors.
    pub fn new(rows: usize, columns: usize, vectors: usize) -> Result<Self> {
        let fits = |size, limit| (1..=limit).contains(&size);
        if fits(rows, MAX_DIMENSION)
            && fits(columns, MAX_DIMENSION)
            && fits(vectors, Self::MAX_VECTORS)
        {
            Ok(Self {
                rows,
                columns,
                vectors,
            })
        } else {
            Err(Error::InvalidShape)
        }
    }

    /// The ciphertexts in a reply, which is also the number of masks that it uses up.
    pub fn reply_ciphertexts(&self) -> usize {
        self.rows.div_ceil(self.rows_per_ciphertext())
    }

    /// The device's request: one ciphertext per column. Elements are taken modulo 2^11.
    ///
    /// # Panics
    /// Unless the number of vectors and their lengths are those given to [`Self::new`].
    pub fn encrypt(&self, key: &SecretKey, vectors: &[Vec<u16>], seed: &[u8; 32]) -> Vec<u8> {
        assert!(
            vectors.len() == self.vectors && vectors.iter().all(|a| a.len() == self.columns),
            "the vectors do not have the packing's shape"
        );
        let plaintext = |column: usize| {
            let mut plaintext = BoxedUint::zero_with_precision(8 * MODULUS_BYTES as u32);
            for (slot, vector) in vectors.iter().enumerate() {
                set_field(
                    &mut plaintext,
                    slot * SLOT_BITS,
                    vector[column] & SHARE_MASK,
                );
            }
            plaintext
        };
        encode_all(&key.encrypt(
            &Secrets::new((0..self.columns).map(plaintext).collect()),
            seed,
        ))
    }

    /// The server's reply to `request`, under a key that it has verified.
    ///
    /// Each row of `matrix` lists (column, value) with values from 1 to 15, and has a squared
    /// length of at most 2047. `masks` gives [`crate::encrypt_masks`] over `0..reply_ciphertexts()`,
    /// from a seed that serves no other request. That is most of the work, so it is called only
    /// for a valid request. Timing and memory access depend on `matrix`.
    pub fn multiply(
        &self,
        key: &PublicKey,
        matrix: &[Vec<(u16, u8)>],
        request: &[u8],
        masks: impl FnOnce() -> Vec<u8>,
    ) -> Result<Vec<u8>> {
        matrix::check(matrix, self.rows, self.columns)?;
        let request = key.ciphertexts("request", request, self.columns)?;
        let masks = Zeroizing::new(masks());
        let masks = key.ciphertexts("batch of masks", &masks, self.reply_ciphertexts())?;

        let ring = key.ciphertext_ring();
        let products = matrix::multiply(&ring, matrix, &request);
        // Horner's rule: squaring a ciphertext shifts its plaintext up by one bit.
        let mut reply = ring.ones(self.reply_ciphertexts());
        for position in (0..self.rows_per_ciphertext().min(self.rows)).rev() {
            let row_at = |index| Vec::from_iter(self.rows_in(index).nth(position));
            let selections: Vec<_> = (0..self.reply_ciphertexts()).map(row_at).collect();
            ring.mul_selected(&mut reply, &products, &selections);
            if position > 0 {
                ring.square(&mut reply, (self.vectors * SLOT_BITS) as u32);
            }
        }
        drop(products);
        ring.mul(&mut reply, &ring.import(&masks));
        Ok(encode_all(&ring.export(&reply)))
    }

    /// The device's shares, indexed by vector and then by row.
    pub fn decrypt(&self, key: &SecretKey, reply: &[u8]) -> Result<Vec<Vec<u16>>> {
        let reply = key
            .public_key()
            .ciphertexts("reply", reply, self.reply_ciphertexts())?;
        let plaintexts = key.decrypt(&reply);
        let share = |vector| {
            let mut share = Vec::with_capacity(self.rows);
            for (index, plaintext) in plaintexts.iter().enumerate() {
                share.extend(self.slices(plaintext, index, vector));
            }
            share
        };
        Ok((0..self.vectors).map(share).collect())
    }

    /// The server's share for one vector, indexed by row. It needs no modular arithmetic.
    ///
    /// # Panics
    /// If the packing has no such vector.
    pub fn mask_share(&self, key: &PublicKey, mask_seed: &[u8; 32], vector: usize) -> Vec<u16> {
        assert!(vector < self.vectors, "the packing has no such vector");
        let masks = mask_values(key, mask_seed, 0..self.reply_ciphertexts()).map(Secret::new);
        let mut share = Vec::with_capacity(self.rows);
        for (index, mask) in masks.enumerate() {
            let slices = self.slices(&mask, index, vector);
            share.extend(slices.map(|slice| slice.wrapping_neg() & SHARE_MASK));
        }
        share
    }

    fn rows_per_ciphertext(&self) -> usize {
        Self::MAX_VECTORS / self.vectors
    }

    /// The rows in ciphertext `index` of a reply, from the lowest slots up.
    fn rows_in(&self, index: usize) -> std::ops::Range<usize> {
        let first = index * self.rows_per_ciphertext();
        first..self.rows.min(first + self.rows_per_ciphertext())
    }

    /// The low bits of `vector`'s slot, for each row in plaintext `index`.
    fn slices(
        &self,
        plaintext: &BoxedUint,
        index: usize,
        vector: usize,
    ) -> impl Iterator<Item = u16> {
        (0..self.rows_in(index).len()).map(move |position| {
            field(plaintext, (position * self.vectors + vector) * SLOT_BITS) & SHARE_MASK
        })
    }
}
