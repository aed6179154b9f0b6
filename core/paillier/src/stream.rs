//! Expansion of a seed into uniform integers.

use crypto_bigint::{BoxedUint, CtLt};
use zeroize::{Zeroize, Zeroizing};

use crate::integer::decode;

/// A family of independent streams, one per index.
pub(crate) struct Streams(Zeroizing<[u8; 32]>);

impl Streams {
    /// `purpose` is a BLAKE3 context string, and must fix the lengths of `inputs`.
    pub(crate) fn new(purpose: &str, inputs: &[&[u8]]) -> Self {
        let mut hasher = Zeroizing::new(blake3::Hasher::new_derive_key(purpose));
        for input in inputs {
            hasher.update(input);
        }
        Self(Zeroizing::new(hasher.finalize().into()))
    }

    pub(crate) fn at(&self, index: usize) -> Stream {
        let mut hasher = blake3::Hasher::new_keyed(&self.0);
        let reader = hasher.update(&(index as u64).to_be_bytes()).finalize_xof();
        hasher.zeroize();
        Stream(Zeroizing::new(reader))
    }
}

pub(crate) struct Stream(Zeroizing<blake3::OutputReader>);

impl Stream {
    pub(crate) fn fill(&mut self, bytes: &mut [u8]) {
        self.0.fill(bytes);
    }

    /// Uniform under `bound`, whose top bit must be set so that most draws are kept.
    pub(crate) fn below(&mut self, bound: &BoxedUint) -> BoxedUint {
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
