//! The extension matrix: a column per base OT, and a row per extended OT.

use veilway_blocks::{Block, Prg};
use zeroize::Zeroizing;

use crate::COLUMNS;

/// The blocks in a column: one per 128 OTs, and a last one that masks the consistency check.
pub(crate) fn column_blocks(count: usize) -> usize {
    count.div_ceil(128) + 1
}

/// The stream of `key` that has this name.
pub(crate) fn stream(key: &[u8; 32], name: &[u8]) -> Prg {
    let seed = Zeroizing::new(blake3::keyed_hash(key, name));
    Prg::new(seed.as_bytes().as_chunks().0[0].into())
}

/// A secret bit matrix, stored column after column.
pub(crate) struct Matrix {
    blocks: Zeroizing<Vec<Block>>,
    count: usize,
}

impl Matrix {
    /// Stretches each base key into a column for `count` OTs.
    pub fn expand(keys: &[[u8; 32]], name: &[u8], count: usize) -> Self {
        let blocks = Zeroizing::new(vec![Block::ZERO; COLUMNS * column_blocks(count)]);
        let mut matrix = Self { blocks, count };
        for (column, key) in matrix.columns_mut().zip(keys) {
            stream(key, name).fill_blocks(column);
        }
        matrix
    }

    pub fn columns(&self) -> impl Iterator<Item = &[Block]> {
        self.blocks.chunks_exact(column_blocks(self.count))
    }

    pub fn columns_mut(&mut self) -> impl Iterator<Item = &mut [Block]> {
        self.blocks.chunks_exact_mut(column_blocks(self.count))
    }

    /// A row per OT, without the padding and the mask. Bit i of a row is from column i.
    pub fn rows(&self) -> Zeroizing<Vec<Block>> {
        let mut rows = Zeroizing::new(Vec::with_capacity(self.count));
        let mut square = Zeroizing::new([0; COLUMNS]);
        for chunk in 0..self.count.div_ceil(128) {
            for (line, column) in square.iter_mut().zip(self.columns()) {
                *line = column[chunk].into();
            }
            transpose(&mut square);
            let lines = square.iter().take(self.count - 128 * chunk);
            rows.extend(lines.map(|&line| Block::from(line)));
        }
        rows
    }
}

/// Eklundh's method: exchanges the off-diagonal quarters of ever smaller squares.
fn transpose(square: &mut [u128; 128]) {
    exchange::<64>(square);
    exchange::<32>(square);
    exchange::<16>(square);
    exchange::<8>(square);
    exchange::<4>(square);
    exchange::<2>(square);
    exchange::<1>(square);
}

fn exchange<const HALF: usize>(square: &mut [u128; 128]) {
    // Runs of HALF ones and HALF zeros, from the low end.
    let low_halves = const { u128::MAX / ((1 << HALF) + 1) };
    for lines in square.chunks_exact_mut(2 * HALF) {
        let (upper, lower) = lines.split_at_mut(HALF);
        for (upper, lower) in upper.iter_mut().zip(lower) {
            let difference = (*upper >> HALF ^ *lower) & low_halves;
            *upper ^= difference << HALF;
            *lower ^= difference;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bit(blocks: &[Block], index: usize) -> u128 {
        u128::from(blocks[index / 128]) >> (index % 128) & 1
    }

    #[test]
    fn rows_match_a_transposition_bit_by_bit() {
        let keys: Vec<_> = (0..128).map(|byte| [byte; 32]).collect();
        for count in [0, 1, 127, 128, 129, 700] {
            let matrix = Matrix::expand(&keys, &[0], count);
            let rows = matrix.rows();
            assert_eq!(rows.len(), count);
            for (index, &row) in rows.iter().enumerate() {
                let columns = matrix.columns().enumerate();
                let expected: u128 = columns.map(|(at, column)| bit(column, index) << at).sum();
                assert_eq!(u128::from(row), expected);
            }
        }
    }
}
