//! Small coefficients, each from 64 uniform bits.

/// Uniform from −1 to 1.
#[inline]
pub fn ternary(word: u64) -> i64 {
    ((u128::from(word) * 3) >> 64) as i64 - 1
}

/// Centred binomial, with 21 bits a side: a standard deviation of 3.24.
#[inline]
pub fn binomial(word: u64) -> i64 {
    let ones = |word: u64| i64::from((word % (1 << 21)).count_ones());
    ones(word) - ones(word >> 21)
}
