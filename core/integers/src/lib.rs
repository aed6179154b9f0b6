//! What Paillier and Joye-Libert share: secret integers, their sampling, primes and recombination.

mod bytes;
mod crt;
pub mod primes;
mod stream;

pub use bytes::{decode, decode_all, encode_all};
pub use crt::{Crt, invert, nonzero};
pub use stream::{Stream, Streams};

use veilway_bignum::BoxedUint;
use zeroize::Zeroizing;

/// An integer that is wiped when dropped.
pub type Secret = Zeroizing<BoxedUint>;

/// Integers that are wiped when dropped.
pub type Secrets = Zeroizing<Vec<BoxedUint>>;
