//! What a device needs of BFV, BGV and CKKS, in the byte format of Microsoft SEAL 4.
//!
//! A device makes keys, decrypts a result, and can weigh ciphertexts and flood their noise. SEAL
//! itself does the encoding, the encryption of data and the products, at providers and workers.
//! They first pass a stranger's bytes through [`Parameters::check`].
//!
//! There is no I/O. Randomness comes from 32-byte seeds, which must be secret and uniform. Integer
//! arithmetic on secrets takes constant time. Decoding CKKS uses floating point.

mod checksum;
mod ciphertext;
mod format;
mod keys;
mod parameters;
mod sampling;
mod slots;

pub use checksum::Checksum;
pub use ciphertext::Ciphertext;
pub use format::Object;
pub use keys::{PublicKey, SecretKey};
pub use parameters::{PERCENT_SCALE, Parameters, Purpose, Scheme};

/// Why bytes were refused.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("this is no {0} for these parameters")]
pub struct Error(&'static str);

/// The result of anything that reads bytes.
pub type Result<T> = std::result::Result<T, Error>;

/// A polynomial: its residues modulo the first prime, then modulo the next.
type Polynomial = zeroize::Zeroizing<Vec<u64>>;
