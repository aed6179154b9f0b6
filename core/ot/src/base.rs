//! The base OTs: Bellare-Micali on ristretto255, with hashed Diffie-Hellman keys.
//!
//! The roles are the reverse of the extension's. Its sender chooses, and speaks first. For the
//! choice s it draws b and offers P_0, where P_s = b·G and P_0 + P_1 = C, a point whose logarithm
//! nobody knows. Its receiver answers all the offers with one point A = a·G, and takes the keys
//! H(a·P_0) and H(a·P_1). The chooser can compute only H(b·A).
//!
//! Ristretto compresses a batch with one inversion only if it also doubles each point. So the
//! chooser works with halves of b and C, and both sides hash twice the shared point.

use curve25519_dalek::ristretto::{CompressedRistretto, RistrettoBasepointTable};
use curve25519_dalek::traits::IsIdentity;
use curve25519_dalek::{RistrettoPoint, Scalar};
use subtle::{Choice, ConditionallySelectable};
use veilway_blocks::Block;
use zeroize::Zeroizing;

use crate::error::expect_length;
use crate::{COLUMNS, Error};

pub(crate) const POINT_BYTES: usize = 32;

/// The length of the sender's first message.
pub const OFFER_BYTES: usize = COLUMNS * POINT_BYTES;

/// An encoded point.
pub(crate) type Point = [u8; POINT_BYTES];

/// One key per base OT.
pub(crate) type BaseKeys = Zeroizing<Vec<[u8; 32]>>;

/// Names one set of base OTs in every later hash: the first offered point, and the answer.
///
/// Each honest side thereby makes it unique. The whole offer would add nothing to that, and a
/// sender that keeps no state would have to compute it again at every step.
pub(crate) struct Transcript(pub [u8; 32]);

impl Transcript {
    pub fn new(offered: &Point, answer: &Point) -> Self {
        let mut hasher = blake3::Hasher::new_derive_key("veilway ot v1 base transcript");
        Self(hasher.update(offered).update(answer).finalize().into())
    }

    /// Hashing the side keeps the two keys apart even if an offer makes P_0 = P_1.
    fn keys(&self, shared: &[RistrettoPoint], side: impl Fn(usize) -> bool) -> BaseKeys {
        let encoded = Zeroizing::new(RistrettoPoint::double_and_compress_batch(shared));
        let keys = encoded.iter().enumerate().map(|(index, point)| {
            let mut hasher = Zeroizing::new(blake3::Hasher::new_keyed(&self.0));
            hasher.update(&[index as u8, u8::from(side(index))]);
            hasher.update(point.as_bytes()).finalize().into()
        });
        Zeroizing::new(keys.collect())
    }
}

/// The side that learns one key of each pair.
pub(crate) struct Chooser {
    /// Bit i is the choice in base OT i. KOS calls it Δ.
    choices: Zeroizing<Block>,
    seed: Zeroizing<[u8; 32]>,
}

impl Chooser {
    pub fn new(seed: &[u8; 32]) -> Self {
        let bytes = Zeroizing::new(blake3::derive_key("veilway ot v1 base choices", seed));
        Self {
            choices: Zeroizing::new(bytes.as_chunks().0[0].into()),
            seed: Zeroizing::new(*seed),
        }
    }

    pub fn choices(&self) -> Block {
        *self.choices
    }

    pub fn choice(&self, index: usize) -> bool {
        self.choices.to_bytes()[index / 8] >> (index % 8) & 1 == 1
    }

    /// The first `count` points of the offer.
    pub fn offer(&self, count: usize) -> Vec<Point> {
        let half_sum = half_sum();
        let halves = self
            .half_secrets()
            .take(count)
            .enumerate()
            .map(|(index, secret)| {
                let known = RistrettoPoint::mul_base(&secret);
                let choice = Choice::from(u8::from(self.choice(index)));
                RistrettoPoint::conditional_select(&known, &(half_sum - known), choice)
            });
        let points = RistrettoPoint::double_and_compress_batch(&halves.collect::<Vec<_>>());
        points.iter().map(|point| point.to_bytes()).collect()
    }

    pub fn keys(&self, transcript: &Transcript, answer: &RistrettoPoint) -> BaseKeys {
        let table = RistrettoBasepointTable::create(&(answer + answer));
        let shared = self.half_secrets().map(|secret| &table * &*secret);
        let shared = Zeroizing::new(shared.collect::<Vec<_>>());
        transcript.keys(&shared, |index| self.choice(index))
    }

    fn half_secrets(&self) -> impl Iterator<Item = Zeroizing<Scalar>> {
        let mut stream = stream("veilway ot v1 base offer", &*self.seed);
        (0..COLUMNS).map(move |_| draw_scalar(&mut stream))
    }
}

/// The side that learns both keys of each pair.
pub(crate) struct Answer {
    pub point: Point,
    pub transcript: Transcript,
    pub keys: [BaseKeys; 2],
}

impl Answer {
    pub fn new(seed: &[u8; 32], offer: &[u8]) -> Result<Self, Error> {
        expect_length(offer, OFFER_BYTES)?;
        let offered = offer.as_chunks().0.iter().map(decode);
        let offered = offered.collect::<Result<Vec<_>, _>>()?;

        let secret = draw_scalar(&mut stream("veilway ot v1 base answer", seed));
        let point = RistrettoPoint::mul_base(&secret).compress().to_bytes();
        let transcript = Transcript::new(&offer.as_chunks().0[0], &point);

        let half_sum = half_sum();
        let shared_sum = Zeroizing::new((half_sum + half_sum) * *secret);
        let zeros = Zeroizing::new(Vec::from_iter(offered.iter().map(|point| point * *secret)));
        let ones = Zeroizing::new(Vec::from_iter(zeros.iter().map(|zero| *shared_sum - zero)));
        let keys = [
            transcript.keys(&zeros, |_| false),
            transcript.keys(&ones, |_| true),
        ];
        Ok(Self {
            point,
            transcript,
            keys,
        })
    }
}

pub(crate) fn decode(point: &Point) -> Result<RistrettoPoint, Error> {
    (CompressedRistretto(*point).decompress())
        .filter(|point| !point.is_identity())
        .ok_or(Error::InvalidPoint)
}

/// Half of C.
fn half_sum() -> RistrettoPoint {
    let mut bytes = [0; 64];
    stream("veilway ot v1 base point", &[]).fill(&mut bytes);
    RistrettoPoint::from_uniform_bytes(&bytes)
}

pub(crate) fn stream(context: &str, seed: &[u8]) -> Zeroizing<blake3::OutputReader> {
    let mut hasher = Zeroizing::new(blake3::Hasher::new_derive_key(context));
    Zeroizing::new(hasher.update(seed).finalize_xof())
}

fn draw_scalar(stream: &mut blake3::OutputReader) -> Zeroizing<Scalar> {
    let mut bytes = Zeroizing::new([0; 64]);
    stream.fill(&mut *bytes);
    Zeroizing::new(Scalar::from_bytes_mod_order_wide(&bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_chooser_gets_the_chosen_key_and_not_the_other() {
        let chooser = Chooser::new(&[1; 32]);
        let answer = Answer::new(&[2; 32], chooser.offer(COLUMNS).as_flattened()).unwrap();
        let keys = chooser.keys(&answer.transcript, &decode(&answer.point).unwrap());
        assert_eq!(keys.len(), COLUMNS);
        for (index, key) in keys.iter().enumerate() {
            let choice = usize::from(chooser.choice(index));
            assert_eq!(*key, answer.keys[choice][index]);
            assert_ne!(*key, answer.keys[1 - choice][index]);
        }
    }

    #[test]
    fn an_offer_of_equal_points_still_gives_distinct_keys() {
        let offer = half_sum().compress().to_bytes().repeat(COLUMNS);
        let answer = Answer::new(&[2; 32], &offer).unwrap();
        let keys = answer.keys.iter().flat_map(|keys| keys.iter());
        assert_eq!(
            std::collections::HashSet::<_>::from_iter(keys).len(),
            2 * COLUMNS
        );
    }
}
