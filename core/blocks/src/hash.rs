//! A tweakable circular correlation-robust hash from fixed-key AES.

use aes::Aes128Enc;
use aes::cipher::consts::U16;
use aes::cipher::{
    Array, BlockCipherEncBackend, BlockCipherEncClosure, BlockCipherEncrypt, BlockSizeUser,
    KeyInit, ParBlocks,
};

use crate::Block;

/// H(x, t) = π(π(x) ⊕ t) ⊕ π(x), where π is AES-128 under a public key.
///
/// This is TMMO, from Guo, Katz, Wang and Yu (IEEE S&P 2020). Unlike the constructions with one
/// AES call, it stays secure when the adversary chooses x, as a cheating OT receiver does. An
/// attack gets cheaper in proportion to the hashes seen under one key, so use a fresh key for
/// each circuit or batch.
pub struct TweakableHash {
    cipher: Aes128Enc,
}

impl TweakableHash {
    /// The shortest length that is a whole number of batches for every AES back end.
    pub const BATCH: usize = 960;

    /// The hash under `key`, which need not be secret.
    pub fn new(key: Block) -> Self {
        Self {
            cipher: Aes128Enc::new(&key.to_bytes().into()),
        }
    }

    /// Replaces each `blocks[i]` with H(`blocks[i]`, `tweak(i)`).
    #[inline]
    pub fn hash(&self, blocks: &mut [Block], tweak: impl Fn(usize) -> Block) {
        let blocks = Array::cast_slice_from_core_mut(bytemuck::cast_slice_mut(blocks));
        self.cipher.encrypt_with_backend(Hashing { blocks, tweak });
    }
}

/// Runs inside the cipher's back end, so that both AES calls work on one batch at a time.
struct Hashing<'a, T> {
    blocks: &'a mut [aes::Block],
    tweak: T,
}

impl<T> BlockSizeUser for Hashing<'_, T> {
    type BlockSize = U16;
}

impl<T: Fn(usize) -> Block> BlockCipherEncClosure for Hashing<'_, T> {
    #[inline(always)]
    fn call<B: BlockCipherEncBackend<BlockSize = U16>>(self, backend: &B) {
        let (batches, rest) = ParBlocks::<B>::slice_as_chunks_mut(self.blocks);
        let mut outer = ParBlocks::<B>::default();
        let mut index = 0;
        for inner in batches {
            backend.encrypt_par_blocks_inplace(inner);
            for (outer, inner) in outer.iter_mut().zip(inner.iter()) {
                *outer = xor(inner, (self.tweak)(index));
                index += 1;
            }
            backend.encrypt_par_blocks_inplace(&mut outer);
            for (inner, outer) in inner.iter_mut().zip(&outer) {
                *inner = xor(inner, outer.0.into());
            }
        }
        for inner in rest.iter_mut() {
            backend.encrypt_block_inplace(inner);
        }
        for inner in rest {
            let mut outer = xor(inner, (self.tweak)(index));
            index += 1;
            backend.encrypt_block_inplace(&mut outer);
            *inner = xor(inner, outer.0.into());
        }
    }
}

#[inline(always)]
fn xor(left: &aes::Block, right: Block) -> aes::Block {
    (Block::from_bytes(left.0) ^ right).to_bytes().into()
}
