//! Paillier-3072, used to give a device and a server additive shares of V·a, where the server
//! holds the matrix V and the device holds vectors a.
//!
//! 1. The device makes a [`SecretKey`] and registers its [`PublicKey`] with a proof.
//! 2. The server prepares [`encrypt_masks`] for that key, ahead of time.
//! 3. A [`Packing`] takes both through `encrypt`, `multiply`, and then `decrypt` on the device
//!    and `mask_share` on the server.
//!
//! There is no I/O. Randomness comes from 32-byte seeds, which must be secret and uniform.
//! Integers on the wire are big-endian and of fixed length.
//!
//! # What timing reveals
//!
//! [`Packing::multiply`] indexes memory by V's elements and skips its zeros. Key generation and
//! mask sampling reveal how many candidates they discarded, which says nothing of the one kept.
//! Keys, plaintexts, masks and encryption randomness steer no other branch or address.

mod error;
mod fields;
mod masks;
mod matrix;
mod packing;
mod proof;
mod public_key;
mod secret_key;

pub use error::{Error, Result};
pub use masks::{encrypt_masks, nth_powers};
pub use packing::Packing;
pub use proof::PROOF_BYTES;
pub use public_key::PublicKey;
pub use secret_key::SecretKey;

/// The length of a public key, which is the modulus n.
pub const MODULUS_BYTES: usize = 384;

/// The length of a ciphertext, a unit modulo n².
pub const CIPHERTEXT_BYTES: usize = 2 * MODULUS_BYTES;
