//! Sessions between two devices. Terms, inputs and outputs cross as JSON.

use pyo3::prelude::*;
use serde::de::DeserializeOwned;
use veilway_client::{Ask, Error, RunOptions};

use crate::errors::raise;
use crate::operation::Operation;

#[pyclass(frozen)]
pub struct Session(pub veilway_client::Session);

#[pymethods]
impl Session {
    fn link(&self) -> String {
        self.0.link()
    }

    fn terms(&self) -> String {
        serde_json::to_string(self.0.terms()).expect("its keys are text")
    }

    fn starts(&self) -> Vec<i64> {
        match &self.0.terms().ask {
            Ask::Meet(terms) => terms.starts(),
            _ => Vec::new(),
        }
    }

    fn run(
        &self,
        input: &str,
        wait: f64,
        allow_semi_honest: bool,
        trusted_cards: Vec<Vec<u8>>,
    ) -> PyResult<Operation> {
        let options = RunOptions {
            wait: crate::seconds(wait),
            allow_semi_honest,
            trusted_cards,
        };
        Ok(Operation::json(
            self.0.run(parse("the input is", input)?, options),
        ))
    }
}

/// The parser's own message could quote a private value.
pub fn parse<T: DeserializeOwned>(what: &str, json: &str) -> PyResult<T> {
    let fault = || format!("{what} not valid: a value has the wrong type, or is out of range");
    serde_json::from_str(json).map_err(|_| raise(Error::InvalidInput(fault())))
}
