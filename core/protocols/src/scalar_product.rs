//! `match`: the scalar product of two private vectors, from ring learning with errors.
//!
//! In Z_q[X]/(X^4096 + 1), with public a_0 … a_L and x̄ = (x_0, −x_4095, …, −x_1):
//!
//! 1. X draws a ternary block x_0, and sends u = Σ a_l·x̄_l + e.
//! 2. Y draws a ternary t, and sends c_l = a_l·t + e_l + Δ·y_l, and the top bits of t·u's constant.
//! 3. X takes that constant from Σ ⟨c_l, x_l⟩, and rounds.
//!
//! # What leaks
//!
//! X learns the product, and a cheating X about two bits more. Unit vectors read y one element at a
//! time, which is why runs have a quota.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use veilway_ntt::Ntt;
use zeroize::Zeroizing;

use crate::error::require;
use crate::{Error, Result, Seed, derive, wire};

const DEGREE: usize = 4096;
const MAX_LENGTH: u32 = 1 << 16;

/// Products are taken in limbs of this many bits. Summed over every block they stay under 2^57,
/// and so are exact modulo one 60-bit prime.
const LIMB_BITS: usize = 32;
const LIMBS: usize = 3;
static NTT: LazyLock<Ntt> = LazyLock::new(|| Ntt::new(1_152_921_504_606_830_593, DEGREE));

type Small = Zeroizing<Vec<i64>>;
type Residues = Zeroizing<Vec<u64>>;

/// What the vectors are like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProductTerms {
    /// Their elements.
    pub length: u32,
    /// Whether an element is from 0 to 255, or else 0 or 1.
    pub bytes: bool,
}

#[derive(Serialize, Deserialize)]
struct Message<'a> {
    terms: ProductTerms,
    /// The a_l are hashed from this.
    nonce: [u8; 32],
    #[serde(with = "serde_bytes")]
    u: &'a [u8],
}

/// X, waiting for the answer.
pub struct Query {
    terms: ProductTerms,
    /// x_0, and then the vector.
    blocks: Small,
}

impl ProductTerms {
    /// The terms of a query.
    pub fn of_query(query: &[u8]) -> Result<Self> {
        let terms = wire::decode::<Message>(query)?.terms;
        terms.check().map(|()| terms)
    }

    /// Checks a vector against them.
    pub fn admit(&self, vector: &[u8]) -> Result<()> {
        self.check()?;
        require(
            vector.len() == self.length as usize
                && (self.bytes || vector.iter().all(|&element| element <= 1)),
            || {
                format!(
                    "the vector must have {} entries, each from 0 to {}",
                    self.length,
                    if self.bytes { 255 } else { 1 }
                )
            },
        )
    }

    pub(crate) fn check(&self) -> Result<()> {
        require((1..=MAX_LENGTH).contains(&self.length), || {
            format!("a vector has 1 to {MAX_LENGTH} entries")
        })
    }

    /// The bits of q, and of Δ.
    fn bits(&self) -> (usize, usize) {
        if self.bytes { (96, 64) } else { (80, 63) }
    }

    /// `first`, and then the vector, up to a whole block.
    fn blocks(&self, first: &[i64], vector: &[u8]) -> Small {
        let size = DEGREE + vector.len().next_multiple_of(DEGREE);
        let mut blocks = Small::new(Vec::with_capacity(size));
        blocks.extend(
            first
                .iter()
                .copied()
                .chain(vector.iter().map(|&element| element.into())),
        );
        blocks.resize(size, 0);
        blocks
    }

    fn write(&self, bytes: &mut Vec<u8>, coefficient: u128) {
        bytes.extend_from_slice(&coefficient.to_le_bytes()[..self.bits().0 / 8]);
    }

    fn read<'a>(
        &self,
        bytes: &'a [u8],
        count: usize,
    ) -> Result<impl Iterator<Item = u128> + use<'a>> {
        let width = self.bits().0 / 8;
        let number = |bytes: &[u8]| {
            bytes
                .iter()
                .rfold(0, |high, &byte| high << 8 | u128::from(byte))
        };
        (bytes.len() == count * width)
            .then(|| bytes.chunks(width).map(number))
            .ok_or(Error::Malformed)
    }
}

impl Query {
    /// The state and its message. The seed must serve this call alone.
    pub fn new(terms: ProductTerms, vector: &[u8], seed: &Seed) -> Result<(Self, Vec<u8>)> {
        terms.admit(vector)?;
        let (nonce, mut noise) = (*derive(seed, "nonce"), Noise::new(seed, "query"));
        let blocks = terms.blocks(&noise.ternary(), vector);
        let mut sums = [(); LIMBS].map(|()| Residues::new(vec![0; DEGREE]));
        for (index, block) in blocks.chunks(DEGREE).enumerate() {
            let (block, modulus) = (transform(&conjugate(block)), NTT.modulus);
            for (sum, a) in sums.iter_mut().zip(public(&nonce, index)) {
                for at in 0..DEGREE {
                    sum[at] = modulus.add(sum[at], modulus.mul(a[at], block[at]));
                }
            }
        }
        let mut u = Vec::new();
        for (value, &error) in join(sums).zip(noise.error().iter()) {
            terms.write(&mut u, value.wrapping_add(error as u128));
        }
        Ok((
            Self { terms, blocks },
            wire::encode(&Message {
                terms,
                nonce,
                u: &u,
            }),
        ))
    }

    /// The product.
    pub fn finish(self, answer: &[u8]) -> Result<u64> {
        let (modulus_bits, delta_bits) = self.terms.bits();
        // The last number is the constant's top bits, and this stands for the middle of their range.
        let weights = self.blocks.iter().copied().chain([-1]);
        let sum = dot(self.terms.read(answer, self.blocks.len() + 1)?, weights)
            .wrapping_sub(1 << (delta_bits - 3));
        Ok(((sum.wrapping_add(1 << (delta_bits - 1)) % (1 << modulus_bits)) >> delta_bits) as u64)
    }
}

/// Y's answer to a query that must have these terms. The seed must serve this call alone.
pub fn answer(terms: ProductTerms, vector: &[u8], query: &[u8], seed: &Seed) -> Result<Vec<u8>> {
    terms.admit(vector)?;
    let query: Message = wire::decode(query)?;
    if query.terms != terms {
        return Err(Error::Malformed);
    }
    let (delta_bits, mut noise) = (terms.bits().1, Noise::new(seed, "answer"));
    let t = noise.ternary();
    let constant = dot(terms.read(query.u, DEGREE)?, conjugate(&t).iter().copied());
    let (t, blocks) = (transform(&t), terms.blocks(&[0; DEGREE], vector));

    let mut bytes = Vec::with_capacity((blocks.len() + 1) * terms.bits().0 / 8);
    for (index, block) in blocks.chunks(DEGREE).enumerate() {
        let product = |a: Vec<u64>| {
            Residues::new(
                a.iter()
                    .zip(t.iter())
                    .map(|(&a, &t)| NTT.modulus.mul(a, t))
                    .collect(),
            )
        };
        for ((value, &error), &y) in join(public(&query.nonce, index).map(product))
            .zip(noise.error().iter())
            .zip(block)
        {
            terms.write(
                &mut bytes,
                value
                    .wrapping_add(error as u128)
                    .wrapping_add((y as u128) << delta_bits),
            );
        }
    }
    terms.write(&mut bytes, constant >> (delta_bits - 2) << (delta_bits - 2));
    Ok(bytes)
}

struct Noise(Zeroizing<blake3::OutputReader>);

impl Noise {
    fn new(seed: &Seed, purpose: &str) -> Self {
        Self(
            blake3::Hasher::new_keyed(&derive(seed, purpose))
                .finalize_xof()
                .into(),
        )
    }

    fn ternary(&mut self) -> Small {
        self.draw(veilway_ntt::ternary)
    }

    fn error(&mut self) -> Small {
        self.draw(veilway_ntt::binomial)
    }

    fn draw(&mut self, shape: impl Fn(u64) -> i64) -> Small {
        let mut bytes = Zeroizing::new(vec![0; 8 * DEGREE]);
        self.0.fill(&mut bytes);
        Small::new(
            bytes
                .as_chunks()
                .0
                .iter()
                .map(|&word| shape(u64::from_le_bytes(word)))
                .collect(),
        )
    }
}

/// The limbs of a_`index`, transformed.
fn public(nonce: &[u8; 32], index: usize) -> [Vec<u64>; LIMBS] {
    let mut hasher = blake3::Hasher::new_derive_key("veilway match 1 public");
    let mut stream = hasher.update(nonce).update(&[index as u8]).finalize_xof();
    [(); LIMBS].map(|()| {
        let mut bytes = vec![0; 4 * DEGREE];
        stream.fill(&mut bytes);
        let mut limb = Vec::from_iter(
            bytes
                .as_chunks()
                .0
                .iter()
                .map(|&word| u64::from(u32::from_le_bytes(word))),
        );
        NTT.forward(&mut limb);
        limb
    })
}

fn transform(small: &[i64]) -> Residues {
    let mut residues = Residues::new(
        small
            .iter()
            .map(|&value| NTT.modulus.reduce_signed(value))
            .collect(),
    );
    NTT.forward(&mut residues);
    residues
}

/// The coefficients modulo 2^128, from their transformed limbs.
fn join(mut limbs: [Residues; LIMBS]) -> impl Iterator<Item = u128> {
    limbs.iter_mut().for_each(|limb| NTT.backward(limb));
    let modulus = NTT.modulus;
    (0..DEGREE).map(move |at| {
        limbs.iter().rfold(0, |high: u128, limb| {
            (high << LIMB_BITS).wrapping_add(modulus.centre(limb[at]) as u128)
        })
    })
}

/// v̄, with which ⟨w, v⟩ is the constant coefficient of w·v̄.
fn conjugate(block: &[i64]) -> Small {
    Small::new(
        [block[0]]
            .into_iter()
            .chain(block[1..].iter().rev().map(|value| -value))
            .collect(),
    )
}

fn dot(wide: impl Iterator<Item = u128>, small: impl Iterator<Item = i64>) -> u128 {
    wide.zip(small).fold(0, |sum, (wide, small)| {
        sum.wrapping_add(wide.wrapping_mul(small as u128))
    })
}
