//! The batched constructions against AES called one block at a time.

use aes::Aes128;
use aes::cipher::{BlockCipherEncrypt, KeyInit};
use veilway_blocks::{Block, Prg, TweakableHash};

const KEY: [u8; 16] = *b"sixteen byte key";
const LENGTHS: [usize; 7] = [0, 1, 7, 63, 64, 65, 1000];

fn encrypt(number: u128) -> u128 {
    let mut block = number.to_le_bytes().into();
    Aes128::new(&KEY.into()).encrypt_block(&mut block);
    u128::from_le_bytes(block.into())
}

#[test]
fn the_stream_is_counter_mode_however_it_is_read() {
    let mut prg = Prg::new(KEY.into());
    let stream = Vec::from_iter(LENGTHS.iter().flat_map(|&length| prg.blocks(length)));
    let expected = (0..stream.len() as u128).map(encrypt);
    assert!(stream.into_iter().map(u128::from).eq(expected));
}

#[test]
fn the_hash_follows_its_formula() {
    for length in LENGTHS {
        let inputs = Prg::new(Block::ZERO).blocks(length);
        let mut hashes = inputs.clone();
        TweakableHash::new(KEY.into()).hash(&mut hashes, |at| Block::from(3 * at as u128));
        for (at, (&input, &hash)) in (0..).zip(inputs.iter().zip(&hashes)) {
            let inner = encrypt(input.into());
            assert_eq!(u128::from(hash), encrypt(inner ^ (3 * at)) ^ inner);
        }
    }
}
