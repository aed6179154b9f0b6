//! The telephone numbers that two people share.
//!
//! # What leaks
//!
//! Each side learns the common numbers, and the other's padded size. A side that gives n guessed
//! numbers tests them all, which is why sets are capped and sessions have a quota.

pub mod circuit;
pub mod oprf;

use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use crate::error::require;
use crate::{Error, Result};

/// An E.164 number has at most 15 digits, and so fits in this many bits.
pub const BITS: usize = 50;

/// How the sets are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ContactsTerms {
    /// By the sort-compare-shuffle circuit, or else by an OPRF.
    pub by_circuit: bool,
    /// The most numbers that either side may give.
    pub limit: u32,
}

/// Distinct numbers, rising.
pub struct Numbers(pub Zeroizing<Vec<u64>>);

impl ContactsTerms {
    /// What a set of `count` is padded to.
    pub fn padded(&self, count: usize) -> usize {
        let least = if self.by_circuit { 64 } else { 1024 };
        let size = count
            .max(least)
            .next_power_of_two()
            .min(self.limit as usize);
        if self.by_circuit {
            size.next_power_of_two()
        } else {
            size
        }
    }

    /// Whether the other side's padded size is allowed.
    pub fn allows(&self, size: usize) -> bool {
        size <= 1 << 16 && self.padded(size) == size
    }

    pub(crate) fn check(&self, has_macs: bool) -> Result<()> {
        let most = match (self.by_circuit, has_macs) {
            (false, _) => 1 << 15,
            (true, false) => 2048,
            (true, true) => 1024,
        };
        // A circuit has a power of two of inputs, and a cheat could fill them all.
        let is_whole = !self.by_circuit || self.limit.is_power_of_two();
        require((1..=most).contains(&self.limit) && is_whole, || {
            format!("the limit must be 1 to {most} numbers, and for the circuit a power of two")
        })
    }
}

impl Numbers {
    /// Reads numbers in E.164, such as +19055551234.
    pub fn parse(texts: &[String], terms: &ContactsTerms) -> Result<Self> {
        let number = |text: &String| {
            let digits = text
                .strip_prefix('+')
                .filter(|digits| digits.len() <= 15 && !digits.starts_with(['0', '+']));
            digits?.parse::<u64>().ok()
        };
        let numbers = texts.iter().map(number).collect::<Option<Vec<_>>>();
        let mut numbers = Zeroizing::new(numbers.ok_or_else(|| {
            Error::Invalid("each number must be in E.164: a plus, and up to 15 digits".into())
        })?);
        numbers.sort_unstable();
        numbers.dedup();
        require(numbers.len() <= terms.limit as usize, || {
            format!(
                "there are {} numbers, and these terms allow {}",
                numbers.len(),
                terms.limit
            )
        })?;
        Ok(Self(numbers))
    }
}
