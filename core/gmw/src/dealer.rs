//! Triples from a third party, after Demmler, Schneider and Zohner.
//!
//! A sequence has a seed for each party. All of the guest's shares follow from its seed. The host's
//! a and b do too, and the dealer sends it *corrections*: its c, and with MACs, 24 more bytes a gate.
//!
//! Stream s of a seed's piece p is AES-CTR under the seed's block 8·p + s. A smartcard can do that.

use serde::{Deserialize, Serialize};
use veilway_blocks::{Block, Prg};
use zeroize::Zeroizing;

use crate::bits::{self, Words, times};
use crate::triples::Macs;
use crate::{Error, Role, Triples};

/// One party's secret for one sequence.
pub type SequenceSeed = [u8; 16];

const SMALLEST_SEQUENCE: usize = 1 << 12;
const PIECE: usize = 1 << 19;
const MACS_PER_WORD: usize = 3 * 64;

#[derive(Clone, Copy)]
enum Stream {
    A,
    B,
    C,
    Macs,
    Key,
    Masks,
    MaskMacs,
}

/// What a run needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    /// Whether there are MACs.
    pub authenticated: bool,
    /// The circuit's AND gates.
    pub gates: usize,
    /// The host's input bits, and the guest's.
    pub inputs: [usize; 2],
}

impl Plan {
    /// The most input bits that a party may have.
    pub const MAX_INPUTS: usize = 1 << 19;

    /// The most gates that a run may have.
    pub fn max_gates(&self) -> usize {
        if self.authenticated { 1 << 22 } else { 1 << 24 }
    }

    /// Whether it is within those limits, which every other method needs.
    pub fn fits(&self) -> bool {
        self.gates <= self.max_gates() && self.inputs.iter().all(|&bits| bits <= Self::MAX_INPUTS)
    }

    /// The sizes of its sequences, which are distinct powers of two. With MACs there is one key,
    /// and so one sequence. Without, they are composed to fit.
    pub fn sequences(&self) -> Vec<usize> {
        let size = self.gates.max(1).next_multiple_of(SMALLEST_SEQUENCE);
        if self.authenticated {
            return vec![size.next_power_of_two()];
        }
        (0..=size.ilog2())
            .map(|bit| 1 << bit)
            .filter(|part| size & part != 0)
            .collect()
    }

    /// The messages that the corrections come in.
    pub fn pieces(&self) -> usize {
        if self.authenticated {
            self.gates.div_ceil(PIECE).max(1)
        } else {
            1
        }
    }

    /// The plan that uses all of the same sequences. Each of its pieces starts with this one's.
    pub fn whole(&self) -> Self {
        Self {
            gates: self.sequences().iter().sum(),
            inputs: [0; 2],
            ..*self
        }
    }

    /// The length of a piece's corrections.
    pub fn piece_bytes(&self, piece: usize) -> usize {
        match self.authenticated {
            true => 8 * (1 + MACS_PER_WORD) * self.piece_words(piece),
            false => self.whole().gates / 8,
        }
    }

    /// The dealer's corrections for one piece. `seeds` has the host's and the guest's for each sequence.
    pub fn corrections(&self, seeds: &[[SequenceSeed; 2]], piece: usize) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.piece_bytes(piece));
        for (seeds, size) in seeds.iter().zip(self.sequences()) {
            let words = if self.authenticated {
                self.piece_words(piece)
            } else {
                size / 64
            };
            let [a, b] = [Stream::A, Stream::B].map(|stream| {
                let [mut sum, other] = seeds
                    .each_ref()
                    .map(|seed| expand(seed, piece, stream, words));
                sum.iter_mut()
                    .zip(other.iter())
                    .for_each(|(sum, other)| *sum ^= other);
                sum
            });
            let guest = expand(&seeds[1], piece, Stream::C, words);
            let (key, mut macs) = (whole_key(seeds), prg(&seeds[1], piece, Stream::Macs));
            for at in 0..words {
                let values = [a[at], b[at], a[at] & b[at]];
                bytes.extend((values[2] ^ guest[at]).to_le_bytes());
                if self.authenticated {
                    for (index, mac) in draw(&mut macs, MACS_PER_WORD).iter().enumerate() {
                        bytes.extend(
                            (mac ^ times(bits::get(&values[index % 3..], index / 3), *key))
                                .to_le_bytes(),
                        );
                    }
                }
            }
        }
        bytes
    }

    /// The host's MACs of the inputs' masks, or nothing without MACs.
    pub fn mask_corrections(&self, seeds: &[[SequenceSeed; 2]]) -> Vec<u8> {
        if !self.authenticated {
            return Vec::new();
        }
        let (seeds, count) = (&seeds[0], self.inputs.iter().sum());
        let (key, macs) = (
            whole_key(seeds),
            expand(&seeds[1], 0, Stream::MaskMacs, count),
        );
        let masks = seeds.iter().zip(self.inputs).flat_map(|(seed, count)| {
            let masks = expand(seed, 0, Stream::Masks, count.div_ceil(64));
            (0..count).map(move |at| bits::get(&masks, at))
        });
        masks
            .zip(macs.iter())
            .flat_map(|(mask, mac)| (mac ^ times(mask, *key)).to_le_bytes())
            .collect()
    }

    /// The guest's triples.
    pub fn guest(&self, seeds: &[SequenceSeed]) -> Triples {
        let mut triples = self.seeded(seeds, Role::Guest);
        if let Some(macs) = &mut triples.macs {
            macs.masks = expand(&seeds[0], 0, Stream::MaskMacs, self.inputs.iter().sum());
            for piece in 0..self.pieces() {
                let count = MACS_PER_WORD * self.piece_words(piece);
                macs.triples
                    .extend(expand(&seeds[0], piece, Stream::Macs, count).iter());
            }
        }
        triples
    }

    /// The host's triples, which lack their c until [`Self::correct`] has had each piece in turn.
    pub fn host(&self, seeds: &[SequenceSeed], mask_corrections: &[u8]) -> Result<Triples, Error> {
        let mut triples = self.seeded(seeds, Role::Host);
        triples.shares[2].clear();
        if let Some(macs) = &mut triples.macs {
            macs.masks =
                bits::from_bytes(mask_corrections, 64 * self.inputs.iter().sum::<usize>())?;
        }
        Ok(triples)
    }

    /// Adds a piece's corrections to the host's triples.
    pub fn correct(
        &self,
        triples: &mut Triples,
        piece: usize,
        corrections: &[u8],
    ) -> Result<(), Error> {
        let words = bits::from_bytes(corrections, 8 * self.piece_bytes(piece))?;
        let Some(macs) = &mut triples.macs else {
            triples.shares[2].extend(words.iter());
            return Ok(());
        };
        for group in words.chunks(1 + MACS_PER_WORD) {
            triples.shares[2].push(group[0]);
            macs.triples.extend(&group[1..]);
        }
        Ok(())
    }

    fn seeded(&self, seeds: &[SequenceSeed], role: Role) -> Triples {
        let parts: Vec<_> = match self.authenticated {
            true => (0..self.pieces())
                .map(|piece| (&seeds[0], piece, self.piece_words(piece)))
                .collect(),
            false => seeds
                .iter()
                .zip(self.sequences())
                .map(|(seed, size)| (seed, 0, size / 64))
                .collect(),
        };
        let words = parts.iter().map(|part| part.2).sum();
        let shares = [Stream::A, Stream::B, Stream::C].map(|stream| {
            let mut share = Words::new(Vec::with_capacity(words));
            for &(seed, piece, words) in &parts {
                share.extend(expand(seed, piece, stream, words).iter());
            }
            share
        });
        let macs = self.authenticated.then(|| Macs {
            key: expand(&seeds[0], 0, Stream::Key, 1)[0].into(),
            triples: Words::new(Vec::with_capacity(MACS_PER_WORD * words)),
            own_masks: expand(
                &seeds[0],
                0,
                Stream::Masks,
                self.inputs[role as usize].div_ceil(64),
            ),
            masks: Words::default(),
        });
        Triples { shares, macs }
    }

    fn piece_words(&self, piece: usize) -> usize {
        self.gates
            .saturating_sub(piece * PIECE)
            .min(PIECE)
            .div_ceil(64)
    }
}

fn whole_key(seeds: &[SequenceSeed; 2]) -> Zeroizing<u64> {
    let [host, guest] = seeds.each_ref().map(|seed| expand(seed, 0, Stream::Key, 1));
    Zeroizing::new(host[0] ^ guest[0])
}

fn prg(seed: &SequenceSeed, piece: usize, stream: Stream) -> Prg {
    let position = 8 * piece + stream as usize;
    Prg::new(Zeroizing::new(Prg::new(Block::from(*seed)).blocks(position + 1))[position])
}

fn expand(seed: &SequenceSeed, piece: usize, stream: Stream, words: usize) -> Words {
    draw(&mut prg(seed, piece, stream), words)
}

fn draw(prg: &mut Prg, count: usize) -> Words {
    let mut words = Words::new(vec![0; count]);
    prg.fill(bytemuck::cast_slice_mut(&mut words));
    words
        .iter_mut()
        .for_each(|word| *word = u64::from_le(*word));
    words
}
