//! Decryption: a ciphertext of m, raised to (p − 1) / 2^128, is D^m for a D of order 2^128.
//!
//! The logarithm is found four bits at a time, by Pohlig and Hellman's method. Halving the digits
//! recursively takes about 350 products, where taking them one by one would take 2,000.

use crypto_bigint::{BoxedUint, CtEq, Resize};
use rayon::prelude::*;
use veilway_bignum::{Backend, Modulus, Residues};
use veilway_integers::{Secret, Secrets, nonzero};
use zeroize::Zeroizing;

use crate::{PLAINTEXT_BITS, Words};

const WINDOW: u32 = 4;
const RADIX: usize = 1 << WINDOW;
const DIGITS: usize = (PLAINTEXT_BITS / WINDOW) as usize;

/// The ciphertexts in one task: enough for the widest register.
const CHUNK: usize = 8;

pub(crate) struct Logarithms {
    /// (p − 1) / 2^128.
    exponent: Secret,
    /// D^(d·16^j) at `[j][d]`.
    tables: Vec<Residues>,
    /// The last table, which is every 16th root of one.
    roots: Secrets,
}

impl Logarithms {
    /// None unless y gives a D of full order.
    pub fn new(ring: &Modulus, p: &BoxedUint, y: &BoxedUint) -> Option<Self> {
        let exponent = p.shr(PLAINTEXT_BITS);
        let exponent = Secret::new(exponent.resize_unchecked(p.bits_precision() - PLAINTEXT_BITS));
        let single = Modulus::new_on(Backend::PORTABLE, p).ok()?;
        let mut base = single.import(std::slice::from_ref(y));
        single.pow(&mut base, &exponent);

        let (prime, one) = (
            nonzero(p.clone())?,
            BoxedUint::one_with_precision(p.bits_precision()),
        );
        let mut base = Secret::new(single.export(&base)[0].clone());
        let (mut tables, mut row) = (Vec::new(), Secrets::default());
        for _ in 0..DIGITS {
            row = Secrets::new(vec![one.clone(); RADIX]);
            for digit in 1..RADIX {
                row[digit] = row[digit - 1].mul_mod(&base, &prime);
            }
            base = Secret::new(row[RADIX - 1].mul_mod(&base, &prime));
            tables.push(ring.import(&row));
        }
        let has_full_order = row[RADIX / 2].ct_eq(&*Secret::new(p.wrapping_sub(&one)));
        has_full_order.to_bool().then_some(Self {
            exponent,
            tables,
            roots: row,
        })
    }

    pub fn decrypt(&self, ring: &Modulus, ciphertexts: &[BoxedUint]) -> Words {
        let mut plaintexts = Words::new(vec![0; ciphertexts.len()]);
        let chunks = plaintexts
            .par_chunks_mut(CHUNK)
            .zip(ciphertexts.par_chunks(CHUNK));
        chunks.for_each(|(plaintexts, ciphertexts)| {
            let mut powers = ring.import(ciphertexts);
            ring.pow(&mut powers, &self.exponent);
            for digits in self.cancel(ring, powers, DIGITS).iter().rev() {
                for (plaintext, &digit) in plaintexts.iter_mut().zip(digits.iter()) {
                    *plaintext = (*plaintext << WINDOW).wrapping_sub(digit.into());
                }
            }
        });
        plaintexts
    }

    /// For powers of D whose exponents have only their top `count` digits, the digits of the
    /// negated exponents, lowest first.
    fn cancel(
        &self,
        ring: &Modulus,
        mut powers: Residues,
        count: usize,
    ) -> Vec<Zeroizing<Vec<u8>>> {
        if count == 1 {
            let mut digits = ring.positions(&powers, &self.roots);
            for digit in digits.iter_mut() {
                *digit = digit.wrapping_neg() % RADIX as u8;
            }
            return vec![digits];
        }
        // Shifting a digit out takes four squarings and cancelling one takes a product, so the
        // low part is the larger.
        let low = 2 * count / 3;
        let mut shifted = powers.clone();
        ring.square(&mut shifted, (count - low) as u32 * WINDOW);
        let mut digits = self.cancel(ring, shifted, low);
        for (table, digits) in self.tables[DIGITS - count..].iter().zip(&digits) {
            ring.mul_chosen(&mut powers, table, digits);
        }
        digits.extend(self.cancel(ring, powers, count - low));
        digits
    }
}
