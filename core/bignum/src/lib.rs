//! Batched constant-time modular arithmetic: many independent numbers under one odd modulus.
//!
//! A [`Modulus`] turns integers into [`Residues`], works on all of them at once, and turns them
//! back. Each vector lane holds a different number, and groups of lanes are spread over the
//! current rayon pool. The [`Backend`] is chosen at run time, and all give the same results.
//!
//! ```
//! use veilway_bignum::{BoxedUint, Modulus};
//!
//! let modulus = Modulus::new(&BoxedUint::from(1001u32))?;
//! let mut batch = modulus.import(&[BoxedUint::from(2u32), BoxedUint::from(3u32)]);
//! modulus.pow(&mut batch, &BoxedUint::from(10u32));
//! assert_eq!(*modulus.export(&batch), [BoxedUint::from(23u32), BoxedUint::from(991u32)]);
//! # Ok::<(), veilway_bignum::Error>(())
//! ```
//!
//! # What timing reveals
//!
//! The modulus's bit length, the precision of each integer, the size of a batch, the exponent of
//! [`Modulus::pow_public`], the indices of [`Modulus::mul_selected`] and which bases
//! [`Modulus::pow_product`] takes. Nothing else steers a branch or an address.

mod backend;
mod engine;
mod lanes;
mod limbs;
mod modulus;
mod montgomery;
mod platform;
mod power;
mod ring;

pub use backend::{Backend, UnknownBackend};
pub use crypto_bigint::BoxedUint;
pub use modulus::{Modulus, Residues, powers};

/// Why an input was refused.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// Montgomery arithmetic needs an odd modulus.
    #[error("the modulus must be odd and greater than one")]
    InvalidModulus,
    /// Column sums are only known to fit their registers up to [`Modulus::MAX_BITS`].
    #[error("the modulus is longer than {} bits", Modulus::MAX_BITS)]
    ModulusTooLong,
    /// The bytes given to [`powers`] end in the middle of a base.
    #[error("each base must be as long as the modulus")]
    RaggedBases,
}
