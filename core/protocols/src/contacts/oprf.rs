//! Intersection by the OPRF of RFC 9497, on ristretto255. Each side runs one direction as the
//! client and the other as the server. An input names its direction, or a side that only echoed the
//! other's messages would seem to have all of its numbers.

use rand_chacha_03::ChaCha20Rng;
use rand_chacha_03::rand_core::{RngCore, SeedableRng};
use rayon::prelude::*;
use voprf::{BlindedElement, EvaluationElement, OprfClient, OprfServer, Ristretto255};

use super::Numbers;
use crate::session::Role;
use crate::{Error, Result, Seed, derive};

const POINT_BYTES: usize = 32;

/// With 2^15 numbers a side, a false match has a chance of 2^-50.
const TAG_BYTES: usize = 10;

/// Waits for the answer.
pub struct Query<'a> {
    numbers: &'a Numbers,
    role: Role,
    clients: Vec<OprfClient<Ristretto255>>,
}

impl<'a> Query<'a> {
    /// Blinds the numbers, and as many dummies as make `size`. The seed must serve this call alone.
    pub fn new(numbers: &'a Numbers, role: Role, size: usize, seed: &Seed) -> (Self, Vec<u8>) {
        let seed = derive(seed, "blinds");
        let blind = |at: usize| {
            let mut rng = ChaCha20Rng::from_seed(*seed);
            rng.set_stream(at as u64);
            let input = input(role, *numbers.0.get(at).unwrap_or(&0));
            let blinded =
                OprfClient::<Ristretto255>::blind(&input, &mut rng).expect("the input is short");
            (
                blinded.state,
                <[u8; POINT_BYTES]>::from(blinded.message.serialize()),
            )
        };
        let (clients, points): (_, Vec<_>) = (0..size).into_par_iter().map(blind).unzip();
        (
            Self {
                numbers,
                role,
                clients,
            },
            points.into_flattened(),
        )
    }

    /// The common numbers, from the [`answer`] of a side whose padded size is `their_size`.
    pub fn finish(self, answer: &[u8], their_size: usize) -> Result<Vec<u64>> {
        let (points, tags) = answer
            .split_at_checked(self.clients.len() * POINT_BYTES)
            .ok_or(Error::Malformed)?;
        if tags.len() != their_size * TAG_BYTES {
            return Err(Error::Malformed);
        }
        let (tags, own) = (tags.as_chunks::<TAG_BYTES>().0, &self.numbers.0);
        // Dummies are finished too, or the time to the next message would show the true size.
        let is_common = |(at, (client, point)): (usize, (&OprfClient<Ristretto255>, &[u8]))| {
            let number = *own.get(at).unwrap_or(&0);
            let output = client.finalize(
                &input(self.role, number),
                &EvaluationElement::deserialize(point)?,
            )?;
            Ok(
                (at < own.len() && tags.binary_search(&output.as_chunks().0[0]).is_ok())
                    .then_some(number),
            )
        };
        let pairs = self
            .clients
            .par_iter()
            .zip(points.par_chunks(POINT_BYTES))
            .enumerate();
        let found: voprf::Result<Vec<_>> = pairs.map(is_common).collect();
        Ok(found
            .map_err(|_| Error::Malformed)?
            .into_iter()
            .flatten()
            .collect())
    }
}

fn input(client: Role, number: u64) -> [u8; 8] {
    (number | (client as u64) << 63).to_be_bytes()
}

/// Evaluates a query of `their_size` under a fresh key, and adds the sorted tags of these numbers,
/// padded to `size`.
pub fn answer(
    numbers: &Numbers,
    role: Role,
    size: usize,
    query: &[u8],
    their_size: usize,
    seed: &Seed,
) -> Result<Vec<u8>> {
    if query.len() != their_size * POINT_BYTES {
        return Err(Error::Malformed);
    }
    let mut rng = ChaCha20Rng::from_seed(*derive(seed, "server"));
    let server = OprfServer::<Ristretto255>::new(&mut rng).expect("a key is drawn");
    let evaluate = |point| {
        Ok(server
            .blind_evaluate(&BlindedElement::deserialize(point)?)
            .serialize()
            .into())
    };
    let points: voprf::Result<Vec<[u8; POINT_BYTES]>> =
        query.par_chunks(POINT_BYTES).map(evaluate).collect();

    // A dummy takes as long as a number, and is a secret that no query can hold.
    let mut secret = [0; 16];
    rng.fill_bytes(&mut secret);
    let tag = |at: usize| -> [u8; TAG_BYTES] {
        let input = numbers.0.get(at).map_or_else(
            || [&secret[..], &at.to_be_bytes()].concat(),
            |&number| input(role.other(), number).into(),
        );
        server
            .evaluate(&input)
            .expect("the input is short")
            .as_chunks()
            .0[0]
    };
    let mut tags: Vec<_> = (0..size).into_par_iter().map(tag).collect();
    tags.sort_unstable();
    Ok([
        points.map_err(|_| Error::Malformed)?.as_flattened(),
        tags.as_flattened(),
    ]
    .concat())
}
