//! Seeded inputs, and conversions between numbers and bits.

use veilway_blocks::{Block, Prg};

pub struct Random(Prg);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Prg::new(Block::from(u128::from(seed))))
    }

    pub fn below(&mut self, bound: u64) -> u64 {
        let mut bytes = [0; 8];
        self.0.fill(&mut bytes);
        u64::from_le_bytes(bytes) % bound
    }
}

pub fn bits(number: u64, width: usize) -> impl Iterator<Item = bool> {
    (0..width).map(move |bit| number >> bit & 1 == 1)
}

pub fn number(bits: &[bool]) -> u64 {
    (bits.iter().rev()).fold(0, |number, &bit| number << 1 | u64::from(bit))
}
