//! Arithmetic modulo a prime under 2^61, with no branch or division on an operand.

#[derive(Clone, Copy)]
pub struct Modulus {
    pub value: u64,
    bits: u32,
    /// 2^(2·bits) / value, for Barrett's reduction.
    ratio: u64,
    one: Factor,
}

/// A public multiplier, with Shoup's quotient.
#[derive(Clone, Copy)]
pub struct Factor {
    value: u64,
    quotient: u64,
}

impl Modulus {
    pub fn new(value: u64) -> Self {
        let bits = value.ilog2() + 1;
        let [ratio, quotient] =
            [2 * bits, 64].map(|shift| ((1u128 << shift) / u128::from(value)) as u64);
        Self {
            value,
            bits,
            ratio,
            one: Factor { value: 1, quotient },
        }
    }

    pub fn factor(self, value: u64) -> Factor {
        let quotient = (u128::from(value) << 64) / u128::from(self.value);
        Factor {
            value,
            quotient: quotient as u64,
        }
    }

    #[inline]
    pub fn add(self, a: u64, b: u64) -> u64 {
        self.trim(a + b)
    }

    #[inline]
    pub fn sub(self, a: u64, b: u64) -> u64 {
        self.trim(a + self.value - b)
    }

    #[inline]
    pub fn mul(self, a: u64, b: u64) -> u64 {
        let product = u128::from(a) * u128::from(b);
        let top = (product >> (self.bits - 1)) as u64;
        let quotient = ((u128::from(top) * u128::from(self.ratio)) >> (self.bits + 1)) as u64;
        self.trim(self.trim((product as u64).wrapping_sub(quotient.wrapping_mul(self.value))))
    }

    /// `a` need not be reduced.
    #[inline]
    pub fn scale(self, a: u64, factor: Factor) -> u64 {
        let quotient = ((u128::from(a) * u128::from(factor.quotient)) >> 64) as u64;
        self.trim(
            a.wrapping_mul(factor.value)
                .wrapping_sub(quotient.wrapping_mul(self.value)),
        )
    }

    #[inline]
    pub fn reduce(self, a: u64) -> u64 {
        self.scale(a, self.one)
    }

    #[inline]
    pub fn reduce_signed(self, a: i64) -> u64 {
        let sign = 1 << 63;
        self.sub(self.reduce(a as u64 ^ sign), self.reduce(sign))
    }

    /// The representative nearest to zero.
    #[inline]
    pub fn centre(self, a: u64) -> i64 {
        let is_high = ((self.value / 2).wrapping_sub(a) as i64) >> 63;
        a as i64 - (self.value as i64 & is_high)
    }

    /// For a public exponent.
    pub fn pow(self, base: u64, exponent: u64) -> u64 {
        (0..u64::BITS).rev().fold(1, |power, bit| {
            self.mul(
                self.mul(power, power),
                if exponent >> bit & 1 == 1 { base } else { 1 },
            )
        })
    }

    pub fn invert(self, a: u64) -> u64 {
        self.pow(self.reduce(a), self.value - 2)
    }

    /// Subtracts the modulus once, if it fits.
    #[inline]
    fn trim(self, a: u64) -> u64 {
        let less = a.wrapping_sub(self.value);
        less.wrapping_add(self.value & ((less as i64) >> 63) as u64)
    }
}

#[test]
fn every_operation_matches_plain_division() {
    for value in [
        40_961,
        8_000_008_193,
        18_014_398_509_404_161,
        1_152_921_504_606_830_593,
    ] {
        let (modulus, wide) = (Modulus::new(value), i128::from(value));
        let draws = (0..200u64).map(|at| at.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let words =
            Vec::from_iter(draws.chain([value - 1, value / 2, value / 2 + 1, 1 << 63, u64::MAX]));
        for &word in &words {
            let a = word % value;
            assert_eq!(
                i128::from(modulus.reduce_signed(word as i64)),
                i128::from(word as i64).rem_euclid(wide)
            );
            assert!(modulus.centre(a).unsigned_abs() <= value / 2);
            assert_eq!(modulus.reduce_signed(modulus.centre(a)), a);
            for b in words.iter().map(|word| word % value) {
                let product = (i128::from(a) * i128::from(b) % wide) as u64;
                assert_eq!(
                    [modulus.mul(a, b), modulus.scale(word, modulus.factor(b))],
                    [product; 2]
                );
                assert_eq!(modulus.add(modulus.sub(a, b), b), a);
            }
        }
    }
}
