//! The sizes of the sessions' circuits, and one direction of the OPRF and of a match.

use veilway_circuits::Circuit;
use veilway_protocols::contacts::{Numbers, circuit, oprf};
use veilway_protocols::scalar_product::{self, ProductTerms};
use veilway_protocols::session::{Role, kem};
use veilway_protocols::{Result, meet};

use crate::{Figures, seconds};

const NUMBERS: usize = 1_024;
const ELEMENTS: usize = 1 << 16;

fn intersect() -> Result<usize> {
    let [ours, theirs] =
        [1, 513].map(|start| Numbers(Vec::from_iter((start..).take(NUMBERS)).into()));
    let (query, message) = oprf::Query::new(&ours, Role::Host, NUMBERS, &[1; 32]);
    let answer = oprf::answer(&theirs, Role::Guest, NUMBERS, &message, NUMBERS, &[2; 32])?;
    assert_eq!(query.finish(&answer, NUMBERS)?.len(), 512);
    Ok(message.len() + answer.len())
}

fn multiply() -> Result<usize> {
    let terms = ProductTerms {
        length: ELEMENTS as u32,
        bytes: false,
    };
    let (query, message) = scalar_product::Query::new(terms, &[1; ELEMENTS], &[1; 32])?;
    let answer = scalar_product::answer(terms, &[1; ELEMENTS], &message, &[2; 32])?;
    assert_eq!(query.finish(&answer)?, ELEMENTS as u64);
    Ok(message.len() + answer.len())
}

/// Both sides of what ML-KEM adds to a greeting.
fn exchange_keys() -> Result<usize> {
    let (state, offer) = kem::Offer::new(&[1; 32]);
    let (_, answer) = kem::answer(&offer, &[2; 32])?;
    state.finish(&answer)?;
    Ok(offer.len() + answer.len())
}

fn depth(circuit: &Circuit) -> f64 {
    circuit
        .layers()
        .filter(|layer| !layer.ands.is_empty())
        .count() as f64
}

pub fn run() -> Result<Figures> {
    let (week, shuffle) = (
        meet::nearest(392),
        circuit::sort_compare_shuffle(NUMBERS, 32),
    );
    Ok(vec![
        ("week_gates", week.and_gates() as f64),
        ("week_depth", depth(&week)),
        ("shuffle_gates", shuffle.and_gates() as f64),
        ("shuffle_depth", depth(&shuffle)),
        (
            "e164_gates",
            circuit::sort_compare_shuffle(NUMBERS, 50).and_gates() as f64,
        ),
        ("kem_bytes", exchange_keys()? as f64),
        ("kem", seconds(201, || drop(exchange_keys()))),
        ("oprf_bytes", intersect()? as f64),
        ("oprf", seconds(9, || drop(intersect()))),
        ("match_bytes", multiply()? as f64),
        ("match", seconds(51, || drop(multiply()))),
    ])
}
