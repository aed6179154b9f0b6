//! Spends OTs on additive shares of V·f mod 2^11, by Gilboa's multiplication.
//!
//! The sender holds the matrix V, and the receiver the vector f of 4-bit numbers. OT 4j + b has
//! bit b of f_j as its choice. Its two keys stretch into pads p_0 and p_1 with a number per row,
//! and the sender sends p_0 − p_1 + V_j. The receiver thus gets p_0, plus the column V_j if it
//! chose 1. Both sides weigh that by 2^b, so only its low 11 − b bits are sent.
//!
//! OTs beyond the last whole four are not used.

use std::hint::black_box;

use veilway_blocks::{Block, Prg};
use zeroize::Zeroizing;

use crate::error::expect_length;
use crate::packing::{Group, pack, packed_bytes, unpack};
use crate::{Error, ReceiverKeys, SenderKeys};

const SHARE_BITS: usize = 11;
const VECTOR_BITS: usize = 4;

type Pack = fn(&[Group], usize, &mut Vec<u8>);
type Unpack = fn(&[u8], &mut [Group]);

const PACK: [Pack; VECTOR_BITS] = [pack::<11>, pack::<10>, pack::<9>, pack::<8>];
const UNPACK: [Unpack; VECTOR_BITS] = [unpack::<11>, unpack::<10>, unpack::<9>, unpack::<8>];

/// The length of a product's corrections, or `usize::MAX` if no message could be that long.
///
/// That is 38 bits per element of the matrix, with each OT's part rounded up to whole bytes.
pub fn product_bytes(rows: usize, columns: usize) -> usize {
    (0..VECTOR_BITS)
        .map(|bit| packed_bytes(rows, SHARE_BITS - bit))
        .fold(0, usize::saturating_add)
        .saturating_mul(columns)
}

impl SenderKeys {
    /// Appends [`product_bytes`] bytes to `out`, and returns the sender's share of each row.
    ///
    /// A row of `matrix` lists (column, value), each column at most once. There is a column per
    /// four OTs, and elements beyond them are ignored. The time taken shows how many elements each
    /// row lists, but not where they are or what they hold.
    pub fn send_product(self, matrix: &[Vec<(u16, u8)>], out: &mut Vec<u8>) -> Vec<u16> {
        let (rows, columns) = (matrix.len(), self.zeros.len() / VECTOR_BITS);
        out.reserve(product_bytes(rows, columns) + size_of::<Group>());
        let mut strip = Zeroizing::new(vec![[0; STRIP]; rows]);
        let [mut column, mut zero_pad, mut correction, mut sum] = [rows; 4].map(Numbers::new);
        for index in 0..columns {
            if index % STRIP == 0 {
                read_strip(matrix, index / STRIP, &mut strip);
            }
            for (number, row) in column.iter_mut().zip(strip.iter()) {
                *number = row[index % STRIP].into();
            }
            for (bit, pack) in PACK.iter().enumerate() {
                zero_pad.draw(self.zeros[VECTOR_BITS * index + bit]);
                correction.draw(self.ones[VECTOR_BITS * index + bit]);
                correction.update(&zero_pad, |one, zero| zero.wrapping_sub(one));
                correction.update(&column, u16::wrapping_add);
                pack(&correction.0, rows, out);
                sum.update(&zero_pad, |sum, pad| sum.wrapping_sub(pad << bit));
            }
        }
        sum.into_shares(rows)
    }

    /// The shares that [`send_product`](Self::send_product) returns for any matrix of `rows` rows.
    pub fn product_share(self, rows: usize) -> Vec<u16> {
        let [mut zero_pad, mut sum] = [rows; 2].map(Numbers::new);
        for keys in self.zeros.chunks_exact(VECTOR_BITS) {
            for (bit, &key) in keys.iter().enumerate() {
                zero_pad.draw(key);
                sum.update(&zero_pad, |sum, pad| sum.wrapping_sub(pad << bit));
            }
        }
        sum.into_shares(rows)
    }
}

impl ReceiverKeys {
    /// The receiver's share of each row, from the bytes of [`SenderKeys::send_product`].
    pub fn receive_product(self, rows: usize, mut corrections: &[u8]) -> Result<Vec<u16>, Error> {
        let columns = self.chosen.len() / VECTOR_BITS;
        expect_length(corrections, product_bytes(rows, columns))?;
        let [mut pad, mut correction, mut sum] = [rows; 3].map(Numbers::new);
        for ot in 0..VECTOR_BITS * columns {
            let bit = ot % VECTOR_BITS;
            let (packed, rest) = corrections.split_at(packed_bytes(rows, SHARE_BITS - bit));
            corrections = rest;
            UNPACK[bit](packed, &mut correction.0);
            // An optimiser that knows the mask has only two values may branch on it.
            let mask = black_box(u16::from(self.choices[ot]).wrapping_neg());
            pad.draw(self.chosen[ot]);
            pad.update(&correction, |pad, fix| pad.wrapping_add(fix & mask));
            sum.update(&pad, |sum, pad| sum.wrapping_add(pad << bit));
        }
        Ok(sum.into_shares(rows))
    }
}

/// The columns that are made dense at a time.
const STRIP: usize = 16;

/// Makes one strip of columns dense. Where a row's elements are is part of the map, so every
/// element is read for every strip and no address depends on its column.
fn read_strip(matrix: &[Vec<(u16, u8)>], strip: usize, dense: &mut [[u8; STRIP]]) {
    for (row, dense) in matrix.iter().zip(dense) {
        let mut values = Block::ZERO;
        for &(column, value) in row {
            let lane = (usize::from(column) % STRIP) as u8;
            let placed =
                std::array::from_fn(|at| value & u8::from(at as u8 == lane).wrapping_neg());
            values ^= Block::from_bytes(placed).times(usize::from(column) / STRIP == strip);
        }
        *dense = values.to_bytes();
    }
}

/// A secret number mod 2^16 per row, padded to whole groups.
struct Numbers(Zeroizing<Vec<Group>>);

impl Numbers {
    fn new(rows: usize) -> Self {
        Self(Zeroizing::new(vec![Group::default(); rows.div_ceil(8)]))
    }

    fn iter_mut(&mut self) -> impl Iterator<Item = &mut u16> {
        self.0.as_flattened_mut().iter_mut()
    }

    /// Becomes the pad of `key`.
    fn draw(&mut self, key: Block) {
        Prg::new(key).fill(bytemuck::cast_slice_mut(&mut self.0));
        for number in self.iter_mut() {
            *number = u16::from_le(*number);
        }
    }

    fn update(&mut self, other: &Self, combine: impl Fn(u16, u16) -> u16) {
        for (number, &other) in self.iter_mut().zip(other.0.as_flattened()) {
            *number = combine(*number, other);
        }
    }

    fn into_shares(self, rows: usize) -> Vec<u16> {
        let numbers = self.0.as_flattened()[..rows].iter();
        numbers.map(|number| number % (1 << SHARE_BITS)).collect()
    }
}
