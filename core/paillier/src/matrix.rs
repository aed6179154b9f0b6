//! The product of a sparse plaintext matrix and an encrypted vector.

use crypto_bigint::BoxedUint;
use veilway_bignum::{Modulus, Residues};

use crate::{Error, Result};

const MAX_VALUE: u8 = 15;

/// No element exceeds its square, so this also bounds the sum of a row's elements.
pub(crate) const MAX_SQUARED_LENGTH: u64 = 2047;

/// Columns whose powers are held at once: about 2 MB.
const BLOCK_COLUMNS: usize = 512;

/// The non-zero elements of a row, as (column, value).
pub(crate) type Row = Vec<(u16, u8)>;

pub(crate) fn check(matrix: &[Row], rows: usize, columns: usize) -> Result<()> {
    if matrix.len() != rows {
        return Err(Error::RowCount {
            expected: rows,
            actual: matrix.len(),
        });
    }
    let is_valid = |&(column, value): &(u16, u8)| {
        usize::from(column) < columns && (1..=MAX_VALUE).contains(&value)
    };
    for (index, row) in matrix.iter().enumerate() {
        if !row.iter().all(is_valid) {
            return Err(Error::InvalidElement(index));
        }
        if row
            .iter()
            .map(|&(_, value)| u64::from(value).pow(2))
            .sum::<u64>()
            > MAX_SQUARED_LENGTH
        {
            return Err(Error::RowTooLong(index));
        }
    }
    Ok(())
}

/// For each row, the product of `ciphertexts[column]`^value over its elements.
///
/// Each power of a ciphertext is computed once, so an element costs one product whatever its value.
pub(crate) fn multiply(ring: &Modulus, matrix: &[Row], ciphertexts: &[BoxedUint]) -> Residues {
    let mut products = ring.ones(matrix.len());
    for (block, ciphertexts) in ciphertexts.chunks(BLOCK_COLUMNS).enumerate() {
        let bases = ring.import(ciphertexts);
        let mut powers = bases.clone();
        for value in 1..=MAX_VALUE {
            if value > 1 {
                ring.mul(&mut powers, &bases);
            }
            let selections: Vec<_> = matrix
                .iter()
                .map(|row| columns(row, block, value))
                .collect();
            ring.mul_selected(&mut products, &powers, &selections);
        }
    }
    products
}

/// The positions within `block` at which `row` holds `value`.
fn columns(row: &Row, block: usize, value: u8) -> Vec<usize> {
    row.iter()
        .filter(|&&(column, held)| held == value && usize::from(column) / BLOCK_COLUMNS == block)
        .map(|&(column, _)| usize::from(column) % BLOCK_COLUMNS)
        .collect()
}
