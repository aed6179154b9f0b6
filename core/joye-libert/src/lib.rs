//! Joye-Libert encryption at 3072 bits, used to give a device a blinded squared distance between
//! its probe p and a template t that the server holds encrypted.
//!
//! Plaintexts are integers modulo 2^128, and Enc(m) = y^m·x^(2^128) for a random x.
//!
//! 1. At enrolment, [`Template::encrypt`] makes Catalano-Fiore pairs.
//! 2. At login, the device encrypts its probe and proves its range, with [`SecretKey::prove`].
//! 3. The server checks that with [`Probe::verify`], and answers through a fresh [`Blinding`].
//! 4. [`SecretKey::scores`] gives the device ‖t − p‖² and ‖p‖², each under a [`Mask`].
//!
//! There is no I/O. Randomness comes from 32-byte seeds, which must be secret and uniform.
//!
//! # What timing reveals
//!
//! How many candidates were discarded, for a key, a random residue or a proof. That says nothing
//! of the one kept.

mod blinding;
mod error;
mod logarithm;
mod probe;
mod public_key;
mod secret_key;
mod template;

pub use blinding::{Blinding, Mask};
pub use error::{Error, Result};
pub use probe::Probe;
pub use public_key::PublicKey;
pub use secret_key::SecretKey;
pub use template::Template;

/// The length of the modulus N, and of a ciphertext.
pub const CIPHERTEXT_BYTES: usize = 384;

/// No value in a template or a probe is further from zero than this.
pub const BOUND: i16 = 128;

/// The most values in a vector. A proven distance then has 68 bits, which leaves 60 to spare.
pub const MAX_VALUES: usize = 512;

/// k, for plaintexts modulo 2^k.
const PLAINTEXT_BITS: u32 = u128::BITS;

/// Integers modulo 2^128 that are wiped when dropped.
type Words = zeroize::Zeroizing<Vec<u128>>;
