//! CPU detection and vector instructions: the only `unsafe` code in the crate.
//!
//! Only `detect` can make an [`Avx2`] or an [`Ifma`], so a method that takes one as `self` knows
//! that its instructions exist.

#![cfg(target_arch = "x86_64")]
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::mem::transmute;

use crate::lanes::{Lanes, MAX_LANES};

/// Four lanes of 28-bit limbs, whose whole products fit a 64-bit accumulator 256 times.
#[derive(Clone, Copy)]
pub(crate) struct Avx2(());

impl Avx2 {
    pub(crate) fn detect() -> Option<Self> {
        is_x86_feature_detected!("avx2").then_some(Self(()))
    }
}

impl Lanes for Avx2 {
    const COUNT: usize = 4;
    const BITS: u32 = 28;
    const CARRIES_EARLY: bool = true;
    type Limb = __m256i;
    type Sum = __m256i;

    #[inline(always)]
    fn enter<R>(self, work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2")]
        fn enabled<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: `self` proves AVX2.
        unsafe { enabled(work) }
    }

    #[inline(always)]
    fn pack(self, [a, b, c, d, ..]: [u64; MAX_LANES]) -> __m256i {
        // SAFETY: both types are 32 bytes, and any bits are valid in either.
        unsafe { transmute([a, b, c, d]) }
    }

    #[inline(always)]
    fn unpack(self, limb: __m256i) -> [u64; MAX_LANES] {
        // SAFETY: both types are 64 bytes, and any bits are valid in either.
        unsafe { transmute([limb, limb]) }
    }

    #[inline(always)]
    fn widen(self, limb: __m256i) -> __m256i {
        limb
    }

    #[inline(always)]
    fn add(self, a: __m256i, b: __m256i) -> __m256i {
        // SAFETY: `self` proves AVX2.
        unsafe { _mm256_add_epi64(a, b) }
    }

    #[inline(always)]
    fn mul_add(self, [low, high]: [__m256i; 2], a: __m256i, b: __m256i) -> [__m256i; 2] {
        // SAFETY: `self` proves AVX2.
        [
            unsafe { _mm256_add_epi64(low, _mm256_mul_epu32(a, b)) },
            high,
        ]
    }

    #[inline(always)]
    fn low(self, sum: __m256i) -> __m256i {
        // SAFETY: `self` proves AVX2.
        unsafe { _mm256_and_si256(sum, self.splat(Self::MASK)) }
    }

    #[inline(always)]
    fn carry(self, sum: __m256i) -> __m256i {
        // SAFETY: `self` proves AVX2.
        unsafe { _mm256_srli_epi64::<{ Self::BITS as i32 }>(sum) }
    }

    #[inline(always)]
    fn or_masked(self, a: __m256i, b: __m256i, mask: __m256i) -> __m256i {
        // SAFETY: `self` proves AVX2.
        unsafe { _mm256_or_si256(a, _mm256_and_si256(b, mask)) }
    }
}

/// Eight lanes of 52-bit limbs.
#[derive(Clone, Copy)]
pub(crate) struct Ifma(());

impl Ifma {
    pub(crate) fn detect() -> Option<Self> {
        (is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512ifma"))
            .then_some(Self(()))
    }
}

impl Lanes for Ifma {
    const COUNT: usize = 8;
    const BITS: u32 = 52;
    type Limb = __m512i;
    type Sum = __m512i;

    #[inline(always)]
    fn enter<R>(self, work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx512f,avx512ifma")]
        fn enabled<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: `self` proves AVX-512 F and IFMA.
        unsafe { enabled(work) }
    }

    #[inline(always)]
    fn pack(self, words: [u64; MAX_LANES]) -> __m512i {
        // SAFETY: both types are 64 bytes, and any bits are valid in either.
        unsafe { transmute(words) }
    }

    #[inline(always)]
    fn unpack(self, limb: __m512i) -> [u64; MAX_LANES] {
        // SAFETY: both types are 64 bytes, and any bits are valid in either.
        unsafe { transmute(limb) }
    }

    #[inline(always)]
    fn widen(self, limb: __m512i) -> __m512i {
        limb
    }

    #[inline(always)]
    fn add(self, a: __m512i, b: __m512i) -> __m512i {
        // SAFETY: `self` proves AVX-512 F.
        unsafe { _mm512_add_epi64(a, b) }
    }

    #[inline(always)]
    fn mul_add(self, [low, high]: [__m512i; 2], a: __m512i, b: __m512i) -> [__m512i; 2] {
        // SAFETY: `self` proves AVX-512 IFMA.
        unsafe {
            [
                _mm512_madd52lo_epu64(low, a, b),
                _mm512_madd52hi_epu64(high, a, b),
            ]
        }
    }

    #[inline(always)]
    fn low(self, sum: __m512i) -> __m512i {
        // SAFETY: `self` proves AVX-512 F.
        unsafe { _mm512_and_si512(sum, self.splat(Self::MASK)) }
    }

    #[inline(always)]
    fn carry(self, sum: __m512i) -> __m512i {
        // SAFETY: `self` proves AVX-512 F.
        unsafe { _mm512_srli_epi64::<{ Self::BITS }>(sum) }
    }

    #[inline(always)]
    fn or_masked(self, a: __m512i, b: __m512i, mask: __m512i) -> __m512i {
        // SAFETY: `self` proves AVX-512 F.
        unsafe { _mm512_or_si512(a, _mm512_and_si512(b, mask)) }
    }
}
