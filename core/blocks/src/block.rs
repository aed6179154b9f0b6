//! The 128-bit value that labels, keys and seeds are made of.

use std::fmt;
use std::hint::black_box;
use std::ops::{BitXor, BitXorAssign};

use bytemuck::{Pod, Zeroable, cast};
use wide::{i32x4, u64x2};

/// 128 bits in a vector register. As a number it is little-endian.
///
/// A block is aligned to 16 bytes, so blocks can be cast to bytes but bytes must be copied into
/// blocks. Equality takes constant time, and `Debug` shows nothing of the value.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct Block(u64x2);

impl Block {
    /// The size of a block on the wire.
    pub const BYTES: usize = 16;

    /// The block with no bit set.
    pub const ZERO: Self = Self(u64x2::ZERO);

    /// The block with these bytes.
    #[inline]
    pub fn from_bytes(bytes: [u8; 16]) -> Self {
        cast(bytes)
    }

    /// The block's bytes.
    #[inline]
    pub fn to_bytes(self) -> [u8; 16] {
        cast(self)
    }

    /// The lowest bit of the first byte.
    #[inline]
    pub fn lsb(self) -> bool {
        self.to_bytes()[0] & 1 == 1
    }

    /// This block if `bit` is set and zero if not, in constant time.
    #[inline]
    pub fn times(self, bit: bool) -> Self {
        // An optimiser that knows the mask has only two values may branch on it.
        let mask = black_box(u64::from(bit).wrapping_neg());
        Self(self.0 & u64x2::splat(mask))
    }

    /// The same as `self.times(other.lsb())`, but faster: the bit never leaves the vector unit.
    #[inline]
    pub fn times_lsb(self, other: Self) -> Self {
        const LSB: u32 = u32::from_ne_bytes([1, 0, 0, 0]).trailing_zeros();
        let first = i32x4::splat(cast::<_, [i32; 4]>(other)[0]);
        let mask: i32x4 = (first << (31 - LSB)) >> 31;
        Self(self.0 & cast::<_, u64x2>(mask))
    }
}

impl From<[u8; 16]> for Block {
    #[inline]
    fn from(bytes: [u8; 16]) -> Self {
        Self::from_bytes(bytes)
    }
}

impl From<Block> for [u8; 16] {
    #[inline]
    fn from(block: Block) -> Self {
        block.to_bytes()
    }
}

impl From<u128> for Block {
    #[inline]
    fn from(number: u128) -> Self {
        Self::from_bytes(number.to_le_bytes())
    }
}

impl From<Block> for u128 {
    #[inline]
    fn from(block: Block) -> Self {
        Self::from_le_bytes(block.to_bytes())
    }
}

impl BitXor for Block {
    type Output = Self;

    #[inline]
    fn bitxor(self, other: Self) -> Self {
        Self(self.0 ^ other.0)
    }
}

impl BitXorAssign for Block {
    #[inline]
    fn bitxor_assign(&mut self, other: Self) {
        *self = *self ^ other;
    }
}

impl PartialEq for Block {
    fn eq(&self, other: &Self) -> bool {
        let words: [u32; 4] = cast(*self ^ *other);
        black_box(words[0] | words[1] | words[2] | words[3]) == 0
    }
}

impl Eq for Block {}

impl zeroize::DefaultIsZeroes for Block {}

impl fmt::Debug for Block {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Block(..)")
    }
}
