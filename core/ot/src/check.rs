//! The revised KOS consistency check, made non-interactive.
//!
//! The receiver's columns t_i and the sender's q_i should satisfy q_i = t_i ⊕ Δ_i·x for one vector
//! of choices x. The receiver sends a linear hash h of x and of each t_i, and the sender checks
//! h(q_i) = h(t_i) ⊕ Δ_i·h(x) for every i. This is SoftSpokenOT's check, by columns. The original
//! one hashed rows, and its proof rested on a false lemma.
//!
//! h reads a column as elements of GF(2^128). It is POLYVAL of all but the last, plus the last,
//! which is random in x and so hides the choices. Two different columns of m + 1 blocks collide
//! for at most m of the 2^128 keys.

use polyval::Polyval;
use polyval::universal_hash::UniversalHash;
use veilway_blocks::Block;

use crate::base::Transcript;

/// The public randomness of one extension, fixed only once the receiver is bound to its matrix.
pub(crate) struct Challenge {
    column_hash: Polyval,
    /// The key under which rows are hashed into OT keys.
    pub row_key: Block,
}

impl Challenge {
    pub fn new(transcript: &Transcript, round: u8, count: usize, matrix: &[u8]) -> Self {
        let digest = blake3::Hasher::new_derive_key("veilway ot v1 challenge")
            .update(&transcript.0)
            .update(&[round])
            .update(&(count as u64).to_le_bytes())
            .update(matrix)
            .finalize();
        let (keys, _) = digest.as_bytes().as_chunks::<16>();
        Self {
            column_hash: Polyval::new(&keys[0].into()),
            row_key: keys[1].into(),
        }
    }

    /// The hash of a column, whose last block is its mask.
    pub fn hash(&self, column: &[Block]) -> Block {
        let (chunks, mask) = column.split_at(column.len() - 1);
        let mut hash = self.column_hash.clone();
        hash.update_padded(bytemuck::cast_slice(chunks));
        Block::from_bytes(hash.finalize().into()) ^ mask[0]
    }
}

#[cfg(test)]
mod tests {
    use veilway_blocks::Prg;

    use super::*;

    /// left · right · x^-128 modulo x^128 + x^127 + x^126 + x^121 + 1, as in RFC 8452.
    fn multiply(left: u128, right: u128) -> u128 {
        let x_inverse = 1 << 127 | 1 << 126 | 1 << 125 | 1 << 120;
        (0..128).fold(0, |sum, bit| {
            let sum = sum ^ ((right >> bit & 1) * left);
            sum >> 1 ^ ((sum & 1) * x_inverse)
        })
    }

    #[test]
    fn the_column_hash_matches_field_arithmetic_bit_by_bit() {
        let mut prg = Prg::new(Block::ZERO);
        for chunks in [0, 1, 3, 4, 5, 49] {
            let (key, column) = (prg.blocks(1)[0], prg.blocks(chunks + 1));
            let challenge = Challenge {
                column_hash: Polyval::new(&key.to_bytes().into()),
                row_key: Block::ZERO,
            };
            let horner = |sum, &chunk| multiply(sum ^ u128::from(chunk), key.into());
            let expected = column[..chunks].iter().fold(0, horner) ^ u128::from(column[chunks]);
            assert_eq!(u128::from(challenge.hash(&column)), expected);
        }
    }

    #[test]
    fn the_challenge_depends_on_everything_sent_before_it() {
        let hash = |offer: u8, answer: u8, round, count, last: u8| {
            let transcript = Transcript::new(&[offer; 32], &[answer; 32]);
            let challenge = Challenge::new(&transcript, round, count, &[0, 0, last]);
            challenge.hash(&[Block::from(1), Block::ZERO])
        };
        let original = hash(0, 0, 0, 0, 0);
        assert_ne!(hash(1, 0, 0, 0, 0), original);
        assert_ne!(hash(0, 1, 0, 0, 0), original);
        assert_ne!(hash(0, 0, 1, 0, 0), original);
        assert_ne!(hash(0, 0, 0, 1, 0), original);
        assert_ne!(hash(0, 0, 0, 0, 1), original);
    }
}
