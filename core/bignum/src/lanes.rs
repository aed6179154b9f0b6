//! The few operations that the kernel needs from a register, and the forms that need no intrinsics.

use zeroize::Zeroize;

/// The most lanes that any back end has.
pub(crate) const MAX_LANES: usize = 8;

/// A register that holds the same limb of `COUNT` independent numbers.
///
/// Holding a value of the type proves that the CPU has its instructions. No operation may branch
/// on its operands.
pub(crate) trait Lanes: Copy + Send + Sync + 'static {
    /// Numbers per register.
    const COUNT: usize;
    /// Bits per limb.
    const BITS: u32;
    /// Whether a column's products and its reduction together can overflow a `Sum`.
    const CARRIES_EARLY: bool = false;
    /// The bits of a word that belong to the limb.
    const MASK: u64 = (1 << Self::BITS) - 1;

    /// A value under 2^`BITS` in each lane.
    type Limb: Copy + Send + Sync + Zeroize;
    /// An accumulator with room for at least 255 products in each lane.
    type Sum: Copy;

    /// Runs `work` with the instructions enabled. It must be `#[inline(always)]` all the way down.
    #[inline(always)]
    fn enter<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    fn pack(self, words: [u64; MAX_LANES]) -> Self::Limb;
    fn unpack(self, limb: Self::Limb) -> [u64; MAX_LANES];
    fn widen(self, limb: Self::Limb) -> Self::Sum;
    fn add(self, a: Self::Sum, b: Self::Sum) -> Self::Sum;
    /// Adds `a * b` to a column and the one above it, split between them as the hardware likes.
    fn mul_add(self, columns: [Self::Sum; 2], a: Self::Limb, b: Self::Limb) -> [Self::Sum; 2];
    /// The low `BITS` bits.
    fn low(self, sum: Self::Sum) -> Self::Limb;
    /// Everything above the low `BITS` bits.
    fn carry(self, sum: Self::Sum) -> Self::Sum;
    /// `a | (b & mask)`.
    fn or_masked(self, a: Self::Limb, b: Self::Limb, mask: Self::Limb) -> Self::Limb;

    #[inline(always)]
    fn splat(self, word: u64) -> Self::Limb {
        self.pack([word; MAX_LANES])
    }

    #[inline(always)]
    fn zero(self) -> Self::Sum {
        self.widen(self.splat(0))
    }
}

/// One number at a time. Limbs of 60 bits leave room to sum a whole column without carrying.
#[derive(Clone, Copy)]
pub(crate) struct Portable;

impl Lanes for Portable {
    const COUNT: usize = 1;
    const BITS: u32 = 60;
    type Limb = u64;
    type Sum = u128;

    #[inline(always)]
    fn pack(self, words: [u64; MAX_LANES]) -> u64 {
        words[0]
    }

    #[inline(always)]
    fn unpack(self, limb: u64) -> [u64; MAX_LANES] {
        [limb; MAX_LANES]
    }

    #[inline(always)]
    fn widen(self, limb: u64) -> u128 {
        limb.into()
    }

    #[inline(always)]
    fn add(self, a: u128, b: u128) -> u128 {
        a.wrapping_add(b)
    }

    #[inline(always)]
    fn mul_add(self, [low, high]: [u128; 2], a: u64, b: u64) -> [u128; 2] {
        [low.wrapping_add(u128::from(a) * u128::from(b)), high]
    }

    #[inline(always)]
    fn low(self, sum: u128) -> u64 {
        sum as u64 & Self::MASK
    }

    #[inline(always)]
    fn carry(self, sum: u128) -> u128 {
        sum >> Self::BITS
    }

    #[inline(always)]
    fn or_masked(self, a: u64, b: u64, mask: u64) -> u64 {
        a | (b & mask)
    }
}

/// AVX-512 IFMA in software, so that its limb size and tiling are tested on every CPU.
#[derive(Clone, Copy)]
pub(crate) struct EmulatedIfma;

type Words = [u64; MAX_LANES];

impl Lanes for EmulatedIfma {
    const COUNT: usize = 8;
    const BITS: u32 = 52;
    type Limb = Words;
    type Sum = Words;

    fn pack(self, words: Words) -> Words {
        words
    }

    fn unpack(self, limb: Words) -> Words {
        limb
    }

    fn widen(self, limb: Words) -> Words {
        limb
    }

    fn add(self, a: Words, b: Words) -> Words {
        std::array::from_fn(|lane| a[lane].wrapping_add(b[lane]))
    }

    #[inline]
    fn mul_add(self, [mut low, mut high]: [Words; 2], a: Words, b: Words) -> [Words; 2] {
        for lane in 0..Self::COUNT {
            let product = u128::from(a[lane] & Self::MASK) * u128::from(b[lane] & Self::MASK);
            low[lane] = low[lane].wrapping_add(product as u64 & Self::MASK);
            high[lane] = high[lane].wrapping_add((product >> Self::BITS) as u64);
        }
        [low, high]
    }

    fn low(self, sum: Words) -> Words {
        sum.map(|word| word & Self::MASK)
    }

    fn carry(self, sum: Words) -> Words {
        sum.map(|word| word >> Self::BITS)
    }

    fn or_masked(self, a: Words, b: Words, mask: Words) -> Words {
        std::array::from_fn(|lane| a[lane] | (b[lane] & mask[lane]))
    }
}
