//! Both sides of each protocol, with no I/O.
//!
//! A device's step consumes its state and returns the next. The platform keeps nothing between
//! steps: its randomness follows from one secret per ledger entry, and the ledger sees to it that
//! each step of an entry answers one request.

mod error;
pub mod face;
mod labels;
pub mod locate;
pub mod sealing;
pub mod wire;

pub use error::{Error, Result};

/// 32 secret, uniform bytes.
pub type Seed = [u8; 32];

/// The id of a row in the platform's ledger.
pub type EntryId = [u8; 16];

/// An independent seed for each purpose.
fn derive(seed: &Seed, purpose: &str) -> zeroize::Zeroizing<Seed> {
    zeroize::Zeroizing::new(blake3::keyed_hash(seed, purpose.as_bytes()).into())
}
