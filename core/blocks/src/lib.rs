//! 128-bit blocks, and the two AES constructions that garbling and oblivious transfer share.
//!
//! The `aes` crate picks the instructions at run time. Every CPU gives the same bytes.

mod block;
mod hash;
mod prg;

pub use block::Block;
pub use hash::TweakableHash;
pub use prg::Prg;
