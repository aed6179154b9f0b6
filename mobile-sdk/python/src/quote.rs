//! Legs and options from the SDK's text, and what comes back as text.

use std::collections::HashMap;

use pyo3::prelude::*;
use serde::de::DeserializeOwned;
use veilway_client::{Error, ProviderTable, Quote, QuoteOptions, Scheme};

use crate::errors::{guarded, raise};

pub fn legs<T: DeserializeOwned>(json: &str) -> PyResult<T> {
    // By way of a value, so that a message names no line of a text that the app never saw.
    let parsed = serde_json::from_str(json).and_then(serde_json::from_value);
    parsed.map_err(|error| raise(Error::InvalidInput(format!("a leg is not valid: {error}"))))
}

pub fn options(name: &str, chained: bool, bundle: Option<String>) -> PyResult<QuoteOptions> {
    Ok(QuoteOptions {
        scheme: scheme(name)?,
        chained,
        bundle,
    })
}

/// One itinerary's outcome: its quote as JSON, or an exception that is not raised.
#[derive(IntoPyObject)]
pub enum Compared {
    Priced(String),
    Failed(PyErr),
}

pub fn compared(outcomes: Vec<veilway_client::Result<Quote>>) -> Vec<Compared> {
    let convert = |outcome: veilway_client::Result<Quote>| match outcome {
        Ok(quote) => Compared::Priced(serde_json::to_string(&quote).expect("its keys are text")),
        Err(error) => Compared::Failed(raise(error)),
    };
    outcomes.into_iter().map(convert).collect()
}

#[pyfunction]
pub fn read_otp(
    py: Python,
    json: &str,
    feeds: HashMap<String, String>,
    agencies: HashMap<String, String>,
    networks: HashMap<String, String>,
) -> PyResult<String> {
    let table = ProviderTable {
        feeds,
        agencies,
        networks,
    };
    let itineraries = guarded(py, || veilway_client::read_otp(json, &table))?;
    Ok(serde_json::to_string(&itineraries).expect("its keys are text"))
}

pub fn scheme(name: &str) -> PyResult<Scheme> {
    match name.to_ascii_lowercase().as_str() {
        "ckks" => Ok(Scheme::Ckks),
        "bfv" => Ok(Scheme::Bfv),
        "bgv" => Ok(Scheme::Bgv),
        _ => Err(raise(Error::InvalidInput(
            "scheme must be ckks, bfv or bgv".into(),
        ))),
    }
}
