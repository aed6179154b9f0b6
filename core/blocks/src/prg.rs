//! AES-128 in counter mode.

use aes::Aes128Enc;
use aes::cipher::consts::U16;
use aes::cipher::{
    Array, BlockCipherEncBackend, BlockCipherEncClosure, BlockCipherEncrypt, BlockSizeUser,
    KeyInit, ParBlocks,
};
use zeroize::Zeroize;

use crate::Block;

/// A pseudorandom stream: block `i` is the little-endian number `i` encrypted under the seed.
pub struct Prg {
    cipher: Aes128Enc,
    counter: u64,
}

impl Prg {
    /// Starts the stream of `seed`.
    pub fn new(seed: Block) -> Self {
        Self {
            cipher: Aes128Enc::new(&seed.to_bytes().into()),
            counter: 0,
        }
    }

    /// The next `count` blocks.
    pub fn blocks(&mut self, count: usize) -> Vec<Block> {
        let mut blocks = vec![Block::ZERO; count];
        self.fill_blocks(&mut blocks);
        blocks
    }

    /// Overwrites `blocks` with the next blocks.
    pub fn fill_blocks(&mut self, blocks: &mut [Block]) {
        self.fill(bytemuck::cast_slice_mut(blocks));
    }

    /// Overwrites `bytes` with the next bytes. The rest of a partly used block is dropped.
    pub fn fill(&mut self, bytes: &mut [u8]) {
        let (blocks, tail) = Array::slice_as_chunks_mut(bytes);
        let first = self.counter;
        self.counter += blocks.len() as u64;
        self.cipher.encrypt_with_backend(Counters { first, blocks });
        if !tail.is_empty() {
            let mut last = [0; Block::BYTES];
            self.fill(&mut last);
            tail.copy_from_slice(&last[..tail.len()]);
            last.zeroize();
        }
    }
}

/// Runs inside the cipher's back end, so that counters are made in its registers.
struct Counters<'a> {
    first: u64,
    blocks: &'a mut [aes::Block],
}

impl BlockSizeUser for Counters<'_> {
    type BlockSize = U16;
}

impl BlockCipherEncClosure for Counters<'_> {
    #[inline(always)]
    fn call<B: BlockCipherEncBackend<BlockSize = U16>>(self, backend: &B) {
        let mut counter = self.first;
        let mut count = |block: &mut aes::Block| {
            *block = Block::from(u128::from(counter)).to_bytes().into();
            counter += 1;
        };
        let (batches, rest) = ParBlocks::<B>::slice_as_chunks_mut(self.blocks);
        for batch in batches {
            batch.iter_mut().for_each(&mut count);
            backend.encrypt_par_blocks_inplace(batch);
        }
        for block in rest {
            count(block);
            backend.encrypt_block_inplace(block);
        }
    }
}
