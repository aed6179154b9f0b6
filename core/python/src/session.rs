//! The platform's side of a session, and an edge node's side of `match`.

use pyo3::prelude::*;
use veilway_protocols::envelope::Identity;
use veilway_protocols::scalar_product::{self, ProductTerms};
use veilway_protocols::session::deal::{self, Plan};
use veilway_protocols::session::messages::{Admitted, Step};
use veilway_protocols::{EntryId, Error, Seed, wire};

use crate::providers::optional_x_wing_key;
use crate::{compute, refusal};

/// What the platform must know of a step before it is answered.
#[pyclass(frozen)]
#[derive(Clone)]
pub enum SessionStep {
    Open {},
    Join {
        session: EntryId,
        guest_key: [u8; 32],
        /// Empty if the guest gave none.
        x_wing_key: Vec<u8>,
    },
    Deal {
        session: EntryId,
        guest_key: [u8; 32],
        /// Which triples to deal, as the deal's later pieces need it.
        terms: Vec<u8>,
        /// The same for a pack, which holds every piece at once.
        pack_terms: Vec<u8>,
    },
    Triples {
        deal: EntryId,
        piece: u8,
    },
    Provider {
        provider: String,
        vector: String,
        query: Vec<u8>,
    },
}

#[pyclass(frozen, get_all)]
pub struct SessionRequest {
    step: SessionStep,
}

#[pymethods]
impl SessionRequest {
    #[new]
    fn new(request: &[u8]) -> PyResult<Self> {
        let step = match wire::decode(request).map_err(refusal)? {
            Step::Open { .. } => SessionStep::Open {},
            Step::Join {
                session,
                identity_key,
            } => SessionStep::Join {
                session,
                guest_key: identity_key,
                x_wing_key: Vec::new(),
            },
            Step::XWingJoin {
                session,
                identity_key,
                x_wing_key,
            } => SessionStep::Join {
                session,
                guest_key: identity_key,
                x_wing_key: x_wing_key.as_bytes().into(),
            },
            Step::Deal(order) | Step::XWingDeal { order, .. } => {
                deal::check(&order.plan).map_err(refusal)?;
                let [_host_key, guest_key] = order.keys;
                SessionStep::Deal {
                    session: order.session,
                    guest_key,
                    terms: wire::encode(&order.plan),
                    pack_terms: wire::encode(&order.plan.whole()),
                }
            }
            Step::Triples { entry, piece } => SessionStep::Triples { deal: entry, piece },
            Step::Provider {
                provider,
                vector,
                query,
            } => {
                ProductTerms::of_query(&query).map_err(refusal)?;
                SessionStep::Provider {
                    provider,
                    vector,
                    query: query.into_vec(),
                }
            }
        };
        Ok(Self { step })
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
    guest_x_wing_key: &[u8],
    dealer: Seed,
    entry: EntryId,
    secret: Seed,
    ready: &[u8],
) -> PyResult<Vec<u8>> {
    compute(py, || {
        let (order, hosts) = match wire::decode(request)? {
            Step::Deal(order) => (order, None),
            Step::XWingDeal { order, x_wing_key } => (order, Some(x_wing_key)),
            _ => return Err(Error::Malformed),
        };
        let guests = optional_x_wing_key(guest_x_wing_key)?;
        let keys = [hosts.as_ref(), guests.as_ref()];
        deal::deal(&Identity::new(&dealer), &order, keys, entry, &secret, ready)
    })
}

#[pyfunction]
pub fn corrections(py: Python, terms: &[u8], secret: Seed, piece: usize) -> PyResult<Vec<u8>> {
    compute(py, || {
        deal::piece(&wire::decode::<Plan>(terms)?, &secret, piece)
    })
}

#[pyfunction]
pub fn answer_match(py: Python, vector: &[u8], query: &[u8], seed: Seed) -> PyResult<Vec<u8>> {
    compute(py, || {
        scalar_product::answer(ProductTerms::of_query(query)?, vector, query, &seed)
    })
}
