//! The few instructions that the ring's arithmetic is written in, and their portable form.

use crate::DEGREE;

/// Signed 32-bit numbers, `COUNT` at a time. Sums and low products wrap.
pub(crate) trait Lanes: Copy {
    const COUNT: usize;
    type Words: Copy;

    /// Runs `work` where the compiler may use these instructions.
    #[inline(always)]
    fn enter<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    /// The first `COUNT` numbers.
    fn load(self, from: &[i32]) -> Self::Words;
    fn store(self, words: Self::Words, to: &mut [i32]);
    fn splat(self, number: i32) -> Self::Words;
    fn add(self, a: Self::Words, b: Self::Words) -> Self::Words;
    fn sub(self, a: Self::Words, b: Self::Words) -> Self::Words;
    fn mul_low(self, a: Self::Words, b: Self::Words) -> Self::Words;

    /// The top half of each product. No number in `b` may be −2^31.
    fn mul_high(self, a: Self::Words, b: Self::Words) -> Self::Words;

    /// The inner product, whose every partial sum must fit.
    fn dot(self, a: &[i16; DEGREE], b: &[i16; DEGREE]) -> i32;
}

/// One number at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Portable;

impl Lanes for Portable {
    const COUNT: usize = 1;
    type Words = i32;

    #[inline(always)]
    fn load(self, from: &[i32]) -> i32 {
        from[0]
    }

    #[inline(always)]
    fn store(self, word: i32, to: &mut [i32]) {
        to[0] = word;
    }

    #[inline(always)]
    fn splat(self, number: i32) -> i32 {
        number
    }

    #[inline(always)]
    fn add(self, a: i32, b: i32) -> i32 {
        a.wrapping_add(b)
    }

    #[inline(always)]
    fn sub(self, a: i32, b: i32) -> i32 {
        a.wrapping_sub(b)
    }

    #[inline(always)]
    fn mul_low(self, a: i32, b: i32) -> i32 {
        a.wrapping_mul(b)
    }

    #[inline(always)]
    fn mul_high(self, a: i32, b: i32) -> i32 {
        ((i64::from(a) * i64::from(b)) >> 32) as i32
    }

    #[inline(always)]
    fn dot(self, a: &[i16; DEGREE], b: &[i16; DEGREE]) -> i32 {
        let products = a.iter().zip(b).map(|(&a, &b)| i32::from(a) * i32::from(b));
        products.sum()
    }
}
