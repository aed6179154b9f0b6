//! The platform's and the edge node's sides of `quote`, apart from what SEAL does.

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use veilway_protocols::quote::messages::{self, Request, Step};
use veilway_protocols::quote::voucher::{self, VoucherKeys};
use veilway_protocols::{EntryId, Seed, quote, wire};

use crate::refusal;
use crate::seal::Parameters;

/// Bytes that only one provider can open.
#[pyclass(frozen, get_all, from_py_object)]
#[derive(Clone)]
pub struct Parcel {
    provider: String,
    sealed: Vec<u8>,
}

impl From<messages::Parcel> for Parcel {
    fn from(parcel: messages::Parcel) -> Self {
        Self {
            provider: parcel.provider,
            sealed: parcel.sealed.into_vec(),
        }
    }
}

/// Each variant is described at [`Step`].
#[pyclass(frozen)]
#[derive(Clone)]
pub enum QuoteStep {
    Price {
        chained: bool,
        key: Vec<u8>,
        relinearisation_key: Vec<u8>,
        orders: Vec<Parcel>,
        bill: Option<Parcel>,
    },
    Key {
        provider: String,
        commitment: [u8; 32],
    },
    Rates {
        measure: String,
        providers: Vec<String>,
        reply_key: [u8; 32],
        /// Empty if the device gave none.
        x_wing_key: Vec<u8>,
    },
    Report {
        entry: EntryId,
        sum: Vec<u8>,
    },
}

#[pyclass(frozen, get_all)]
pub struct QuoteRequest {
    /// The name of a parameter set.
    parameters: String,
    step: QuoteStep,
}

#[pymethods]
impl QuoteRequest {
    #[new]
    fn new(request: &[u8]) -> PyResult<Self> {
        let Request { parameters, step } = wire::decode(request).map_err(refusal)?;
        let step = match step {
            Step::Price {
                chained,
                key,
                relinearisation_key,
                orders,
                bill,
            } => QuoteStep::Price {
                chained,
                key: key.into_vec(),
                relinearisation_key: relinearisation_key.into_vec(),
                orders: orders.into_iter().map(Parcel::from).collect(),
                bill: bill.map(Parcel::from),
            },
            Step::Key {
                provider,
                commitment,
            } => QuoteStep::Key {
                provider,
                commitment,
            },
            Step::Rates {
                measure,
                providers,
                reply_key,
            } => QuoteStep::Rates {
                measure,
                providers,
                reply_key,
                x_wing_key: Vec::new(),
            },
            Step::XWingRates {
                measure,
                providers,
                reply_key,
                x_wing_key,
            } => QuoteStep::Rates {
                measure,
                providers,
                reply_key,
                x_wing_key: x_wing_key.as_bytes().into(),
            },
            Step::Report { entry, sum } => QuoteStep::Report {
                entry,
                sum: sum.into_vec(),
            },
        };
        Ok(Self { parameters, step })
    }
}

#[pyfunction]
pub fn discount_slot(itineraries: usize) -> usize {
    quote::discount_slot(itineraries)
}

#[pyfunction]
pub fn vouch(
    parameters: &Parameters,
    checksum_key: Seed,
    sealing_key: Seed,
    ciphertext: &[u8],
) -> PyResult<Vec<u8>> {
    let keys = VoucherKeys {
        checksum: checksum_key,
        sealing: sealing_key,
    };
    keys.vouch(parameters.0, ciphertext).map_err(refusal)
}

#[pyfunction]
pub fn is_vouched_for(
    parameters: &Parameters,
    seed: Seed,
    providers: usize,
    vouchers: Vec<PyBackedBytes>,
    total: &[u8],
) -> bool {
    voucher::is_vouched_for(parameters.0, (&seed, providers), &vouchers, total)
}
