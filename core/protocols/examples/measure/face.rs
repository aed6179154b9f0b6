//! A login by JL-CF at 128 values, and key generation.

use std::hint::black_box;
use std::time::Duration;

use cpu_time::ProcessTime;
use veilway_joye_libert::SecretKey;
use veilway_protocols::face::device::Probing;
use veilway_protocols::face::messages::{Request, Step};
use veilway_protocols::face::platform::{self, Enrolled};
use veilway_protocols::face::{Invitation, Model};
use veilway_protocols::{Error, Result, wire};

use crate::{Figures, seconds};

pub const VALUES: usize = 128;
const KEYS: u8 = 16;
const LOGINS: u8 = 15;

/// Every attempt has the same secret here, which costs the same and is safe nowhere else.
fn answer(enrolled: &Enrolled, request: &[u8]) -> Result<Vec<u8>> {
    let (Request { user, step }, secret) = (wire::decode(request)?, &[1; 32]);
    match step {
        Step::Probe { nonce, probe, .. } => {
            platform::probe(enrolled, ([0; 16], secret), (user, nonce), probe, &[])
        }
        Step::CheckedRelease { transfer, .. } => platform::release(secret, 1, transfer, true),
        Step::PaddedFinish {
            continuation,
            label,
            ..
        } => Ok(vec![platform::finish(secret, continuation, label)?.into()]),
        _ => Err(Error::Malformed),
    }
}

/// A model, and an embedding that it takes.
pub fn sample() -> (Model, Vec<f64>) {
    let model = Model {
        name: "bench".into(),
        mean: vec![0.0; VALUES],
        radius: 8.0,
    };
    (
        model,
        Vec::from_iter((0..VALUES).map(|at| (at as f64).sin())),
    )
}

pub fn run() -> Result<Figures> {
    // The search for primes varies so much that only a mean says anything.
    let keys = seconds(1, || {
        (0..KEYS).for_each(|seed| drop(black_box(SecretKey::generate(&[seed; 32]))))
    });

    let key = SecretKey::generate(&[0; 32]);
    let (model, embedding) = sample();
    let invitation = Invitation {
        key: key.public_key().to_bytes(),
        model: model.clone(),
    };
    let enrolment = invitation.enrolment(&embedding, &[2; 32])?;
    let enrolled = Enrolled {
        key: &enrolment.key,
        template: &enrolment.template,
        values: VALUES,
    };

    let (stored, mut platform, start) = (key.to_bytes(), Duration::ZERO, ProcessTime::now());
    let mut answer = |request: Vec<u8>| {
        let start = ProcessTime::now();
        answer(&enrolled, &request).inspect(|_| platform += start.elapsed())
    };
    for seed in 0..LOGINS {
        let (key, probe) = (SecretKey::from_bytes(&stored)?, model.encode(&embedding)?);
        let (state, request) = Probing::new(&key, &model, ("user", "nonce"), probe, &[seed; 32])?;
        let (state, request) = state.next(&answer(request)?)?;
        let request = state.next(&answer(request)?)?;
        assert_eq!(answer(request)?, [1]);
    }
    let each = |total: Duration| total.as_secs_f64() / f64::from(LOGINS);
    Ok(vec![
        ("login", each(start.elapsed())),
        ("platform", each(platform)),
        ("key", keys / f64::from(KEYS)),
    ])
}
