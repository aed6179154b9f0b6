//! Secrets, errors and the uniform half of a key.

use shake::{ExtendableOutput, Shake256, Update, XofReader};
use zeroize::Zeroizing;

use crate::{Parameters, Polynomial};

/// What stands for the uniform half of a key.
pub(crate) type PublicSeed = [u8; 64];

type Small = Zeroizing<Vec<i64>>;

pub(crate) struct Sampler {
    stream: Zeroizing<blake3::OutputReader>,
    degree: usize,
}

impl Sampler {
    pub fn new(parameters: &Parameters, seed: &[u8; 32], purpose: &str) -> Self {
        let mut hasher = Zeroizing::new(blake3::Hasher::new_keyed(seed));
        hasher.update(format!("veilway seal 1 {} {purpose}", parameters.name).as_bytes());
        Self {
            stream: Zeroizing::new(hasher.finalize_xof()),
            degree: parameters.degree,
        }
    }

    /// A coefficient from each 64 uniform bits.
    pub fn draw(&mut self, shape: impl Fn(u64) -> i64) -> Small {
        let mut bytes = Zeroizing::new(vec![0; 8 * self.degree]);
        self.stream.fill(&mut bytes);
        Small::new(
            bytes
                .as_chunks()
                .0
                .iter()
                .map(|&word| shape(u64::from_le_bytes(word)))
                .collect(),
        )
    }

    pub fn ternary(&mut self) -> Small {
        self.draw(veilway_ntt::ternary)
    }

    pub fn error(&mut self) -> Small {
        self.draw(veilway_ntt::binomial)
    }

    pub fn public_seed(&mut self) -> PublicSeed {
        let mut seed = [0; 64];
        self.stream.fill(&mut seed);
        seed
    }
}

/// SEAL's expansion of a seed with SHAKE256, over every prime. The result is in NTT form.
pub(crate) fn expand(parameters: &Parameters, seed: &PublicSeed) -> Polynomial {
    let block = |counter: u64| {
        let mut bytes = [0; 4096];
        Shake256::default()
            .chain(seed)
            .chain(counter.to_le_bytes())
            .finalize_xof()
            .read(&mut bytes);
        Vec::from_iter(
            bytes
                .as_chunks()
                .0
                .iter()
                .map(|&word| u64::from_le_bytes(word)),
        )
    };
    let mut stream = (0..).flat_map(block);
    let mut words = Vec::from_iter(
        stream
            .by_ref()
            .take(parameters.degree * parameters.primes.len()),
    );
    for (residue, ntt) in words
        .chunks_mut(parameters.degree)
        .zip(parameters.transforms())
    {
        let limit = u64::MAX - ntt.modulus.reduce(u64::MAX) - 1;
        for word in residue {
            while *word >= limit {
                *word = stream.next().expect("the stream has no end");
            }
            *word = ntt.modulus.reduce(*word);
        }
    }
    words.into()
}
