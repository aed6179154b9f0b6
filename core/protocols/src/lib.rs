//! Both sides of each protocol, with no I/O.
//!
//! A device's step consumes its state and returns the next. The platform keeps nothing between
//! steps: its randomness follows from one secret per ledger entry, and the ledger sees to it that
//! each step of an entry answers one request.

pub mod contacts;
pub mod envelope;
mod error;
pub mod face;
mod labels;
pub mod link;
pub mod locate;
pub mod meet;
pub mod quote;
pub mod scalar_product;
pub mod sealing;
pub mod session;
pub mod wire;

pub use error::{Error, Result};

/// 32 secret, uniform bytes.
pub type Seed = [u8; 32];

/// The id of a row in the platform's ledger.
pub type EntryId = [u8; 16];

/// The longest text that an app names something by, in bytes.
pub const MAX_TEXT_BYTES: usize = 255;

/// Checks such a text, which `what` names.
pub fn check_text(what: &str, text: &str) -> Result<()> {
    let fits = (1..=MAX_TEXT_BYTES).contains(&text.len()) && !text.contains(char::is_control);
    error::require(fits, || {
        format!("{what} must be 1 to {MAX_TEXT_BYTES} bytes of text, on one line")
    })
}

/// An independent seed for each purpose.
fn derive(seed: &Seed, purpose: &str) -> zeroize::Zeroizing<Seed> {
    zeroize::Zeroizing::new(blake3::keyed_hash(seed, purpose.as_bytes()).into())
}
