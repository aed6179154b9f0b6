//! Legs and schemes, from the SDK's text.

use pyo3::prelude::*;
use serde::de::DeserializeOwned;
use veilway_client::{Error, Scheme};

use crate::errors::raise;

pub fn legs<T: DeserializeOwned>(json: &str) -> PyResult<T> {
    // By way of a value, so that a message names no line of a text that the app never saw.
    let parsed = serde_json::from_str(json).and_then(serde_json::from_value);
    parsed.map_err(|error| raise(Error::InvalidInput(format!("a leg is not valid: {error}"))))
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
