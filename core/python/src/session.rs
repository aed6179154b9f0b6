//! The platform's side of a session, and an edge node's side of `match`.

use pyo3::prelude::*;
use veilway_protocols::envelope::Identity;
use veilway_protocols::session::deal::{self, Plan};
use veilway_protocols::session::messages::{Admitted, Step};
use veilway_protocols::{EntryId, Error, Seed, scalar_product, wire};

use crate::{compute, refusal};

/// A device's request. Each step fills only its own fields.
#[pyclass(frozen, get_all)]
#[derive(Default)]
pub struct SessionRequest {
    step: &'static str,
    /// The session, or for later triples, the deal.
    entry: EntryId,
    guest_key: [u8; 32],
    /// What a deal's later pieces need.
    plan: Vec<u8>,
    /// What the material in a stack needs.
    pack: Vec<u8>,
    piece: u8,
    provider: String,
    vector: String,
    query: Vec<u8>,
}

#[pymethods]
impl SessionRequest {
    #[new]
    fn new(request: &[u8]) -> PyResult<Self> {
        let named = |step, entry| Self {
            step,
            entry,
            ..Self::default()
        };
        Ok(match wire::decode(request).map_err(refusal)? {
            Step::Open { .. } => named("open", EntryId::default()),
            Step::Join {
                session,
                identity_key,
            } => Self {
                guest_key: identity_key,
                ..named("join", session)
            },
            Step::Deal(order) => {
                deal::check(&order.plan).map_err(refusal)?;
                let [plan, pack] = [order.plan, order.plan.whole()].map(|plan| wire::encode(&plan));
                Self {
                    guest_key: order.keys[1],
                    plan,
                    pack,
                    ..named("deal", order.session)
                }
            }
            Step::Triples { entry, piece } => Self {
                piece,
                ..named("triples", entry)
            },
            Step::Provider {
                provider,
                vector,
                query,
            } => {
                scalar_product::Terms::of_query(&query).map_err(refusal)?;
                Self {
                    provider,
                    vector,
                    query: query.into_vec(),
                    ..named("provider", EntryId::default())
                }
            }
        })
    }
}

#[pyfunction]
pub fn admit(session: EntryId, ticket: String, dealer: Seed) -> Vec<u8> {
    let dealer_key = Identity::new(&dealer).address.signing_key;
    wire::encode(&Admitted {
        session,
        ticket,
        dealer_key,
    })
}

#[pyfunction]
pub fn answer_deal(
    py: Python,
    request: &[u8],
    dealer: Seed,
    entry: EntryId,
    secret: Seed,
    ready: &[u8],
) -> PyResult<Vec<u8>> {
    compute(py, || match wire::decode(request)? {
        Step::Deal(order) => deal::deal(&Identity::new(&dealer), &order, entry, &secret, ready),
        _ => Err(Error::Malformed),
    })
}

#[pyfunction]
pub fn corrections(py: Python, plan: &[u8], secret: Seed, piece: usize) -> PyResult<Vec<u8>> {
    compute(py, || {
        deal::piece(&wire::decode::<Plan>(plan)?, &secret, piece)
    })
}

#[pyfunction]
pub fn answer_match(py: Python, vector: &[u8], query: &[u8], seed: Seed) -> PyResult<Vec<u8>> {
    compute(py, || {
        scalar_product::answer(
            scalar_product::Terms::of_query(query)?,
            vector,
            query,
            &seed,
        )
    })
}
