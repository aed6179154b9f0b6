//! CPU detection and vector instructions: the only `unsafe` code in the crate.
//!
//! Only `detect` can make a [`Vector`], so a method that takes one as `self` knows that its
//! instructions exist. Memory is reached by safe casts alone.

#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
pub(crate) use avx2::Vector;
#[cfg(target_arch = "aarch64")]
pub(crate) use neon::Vector;

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    use crate::DEGREE;
    use crate::lanes::Lanes;

    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Vector(());

    impl Vector {
        pub const NAME: &str = "avx2";

        pub fn detect() -> Option<Self> {
            is_x86_feature_detected!("avx2").then_some(Self(()))
        }
    }

    impl Lanes for Vector {
        const COUNT: usize = 8;
        type Words = __m256i;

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
        fn load(self, from: &[i32]) -> __m256i {
            cast(from.as_chunks::<8>().0[0])
        }

        #[inline(always)]
        fn store(self, words: __m256i, to: &mut [i32]) {
            to.as_chunks_mut::<8>().0[0] = cast(words);
        }

        #[inline(always)]
        fn splat(self, number: i32) -> __m256i {
            cast([number; 8])
        }

        #[inline(always)]
        fn add(self, a: __m256i, b: __m256i) -> __m256i {
            // SAFETY: `self` proves AVX2.
            unsafe { _mm256_add_epi32(a, b) }
        }

        #[inline(always)]
        fn sub(self, a: __m256i, b: __m256i) -> __m256i {
            // SAFETY: `self` proves AVX2.
            unsafe { _mm256_sub_epi32(a, b) }
        }

        #[inline(always)]
        fn mul_low(self, a: __m256i, b: __m256i) -> __m256i {
            // SAFETY: `self` proves AVX2.
            unsafe { _mm256_mullo_epi32(a, b) }
        }

        #[inline(always)]
        fn mul_high(self, a: __m256i, b: __m256i) -> __m256i {
            // SAFETY: `self` proves AVX2.
            unsafe {
                let even = _mm256_mul_epi32(a, b);
                let odd = _mm256_mul_epi32(_mm256_srli_epi64::<32>(a), _mm256_srli_epi64::<32>(b));
                _mm256_blend_epi32::<0b1010_1010>(_mm256_srli_epi64::<32>(even), odd)
            }
        }

        #[inline(always)]
        fn dot(self, a: &[i16; DEGREE], b: &[i16; DEGREE]) -> i32 {
            let mut sums = self.splat(0);
            for (&a, &b) in a.as_chunks::<16>().0.iter().zip(b.as_chunks::<16>().0) {
                // SAFETY: `self` proves AVX2.
                sums = self.add(sums, unsafe { _mm256_madd_epi16(cast(a), cast(b)) });
            }
            cast::<_, [i32; 8]>(sums).iter().sum()
        }
    }
}

#[cfg(target_arch = "aarch64")]
mod neon {
    use std::arch::aarch64::*;

    use bytemuck::cast;

    use crate::DEGREE;
    use crate::lanes::Lanes;

    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Vector(());

    impl Vector {
        pub const NAME: &str = "neon";

        pub fn detect() -> Option<Self> {
            cfg!(target_feature = "neon").then_some(Self(()))
        }
    }

    impl Lanes for Vector {
        const COUNT: usize = 4;
        type Words = int32x4_t;

        #[inline(always)]
        fn load(self, from: &[i32]) -> int32x4_t {
            cast(from.as_chunks::<4>().0[0])
        }

        #[inline(always)]
        fn store(self, words: int32x4_t, to: &mut [i32]) {
            to.as_chunks_mut::<4>().0[0] = cast(words);
        }

        #[inline(always)]
        fn splat(self, number: i32) -> int32x4_t {
            cast([number; 4])
        }

        #[inline(always)]
        fn add(self, a: int32x4_t, b: int32x4_t) -> int32x4_t {
            // SAFETY: `self` proves NEON.
            unsafe { vaddq_s32(a, b) }
        }

        #[inline(always)]
        fn sub(self, a: int32x4_t, b: int32x4_t) -> int32x4_t {
            // SAFETY: `self` proves NEON.
            unsafe { vsubq_s32(a, b) }
        }

        #[inline(always)]
        fn mul_low(self, a: int32x4_t, b: int32x4_t) -> int32x4_t {
            // SAFETY: `self` proves NEON.
            unsafe { vmulq_s32(a, b) }
        }

        /// NEON gives the top half of twice the product.
        #[inline(always)]
        fn mul_high(self, a: int32x4_t, b: int32x4_t) -> int32x4_t {
            // SAFETY: `self` proves NEON.
            unsafe { vshrq_n_s32::<1>(vqdmulhq_s32(a, b)) }
        }

        #[inline(always)]
        fn dot(self, a: &[i16; DEGREE], b: &[i16; DEGREE]) -> i32 {
            let (mut low, mut high) = (self.splat(0), self.splat(0));
            for (&a, &b) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0) {
                let (a, b) = (cast(a), cast(b));
                // SAFETY: `self` proves NEON.
                unsafe {
                    low = vmlal_s16(low, vget_low_s16(a), vget_low_s16(b));
                    high = vmlal_high_s16(high, a, b);
                }
            }
            cast::<_, [i32; 4]>(self.add(low, high)).iter().sum()
        }
    }
}
