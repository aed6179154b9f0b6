//! Expansion of a seed into uniform integers.

use crypto_bigint::{BoxedUint, CtLt};
use zeroize::{Zeroize, Zeroizing};

use crate::decode;

/// A family of independent streams, one per index.
pub struct Streams(Zeroizing<[u8; 32]>);

impl Streams {
    /// `purpose` is a BLAKE3 context string, and must fix the lengths of `inputs`.
    pub fn new(purpose: &str, inputs: &[&[u8]]) -> Self {
        let mut hasher = Zeroizing::new(blake3::Hasher::new_derive_key(purpose));
        for input in inputs {
            hasher.update(input);
        }
        Self(Zeroizing::new(hasher.finalize().into()))
    }

    /// The stream with this number.
    pub fn at(&self, index: usize) -> Stream {
        let mut hasher = blake3::Hasher::new_keyed(&self.0);
        let reader = hasher.update(&(index as u64).to_be_bytes()).finalize_xof();
        hasher.zeroize();
        Stream(Zeroizing::new(reader))
    }
}

/// Uniform bytes.
pub struct Stream(Zeroizing<blake3::OutputReader>);

impl Stream {
    /// Overwrites `bytes` with the next ones.
    pub fn fill(&mut self, bytes: &mut [u8]) {
        self.0.fill(bytes);
    }

    /// Uniform modulo 2^128.
    pub fn word(&mut self) -> u128 {
        let mut bytes = Zeroizing::new([0; 16]);
        self.fill(&mut *bytes);
        u128::from_be_bytes(*bytes)
    }

    /// Uniform under `bound`, whose top bit must be set so that most draws are kept.
    pub fn below(&mut self, bound: &BoxedUint) -> BoxedUint {
        let mut bytes = Zeroizing::new(vec![0; bound.bits_precision() as usize / 8]);
        loop {
            self.fill(&mut bytes);
            let candidate = decode(&bytes);
            if candidate.ct_lt(bound).to_bool() {
                return candidate;
            }
        }
    }
}
