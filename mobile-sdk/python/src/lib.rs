//! The private bridge under the Python SDK. Everything that computes or waits releases the GIL.

mod errors;
mod face;
mod locate;
mod operation;
mod quote;
mod session;

use std::path::PathBuf;
use std::time::Duration;

use pyo3::prelude::*;
use veilway_client::{Bill, QuoteOptions};

use errors::raise;
use face::Face;
use locate::Venue;
use operation::Operation;
use session::Session;

#[pyclass(frozen)]
struct Client(veilway_client::Client);

#[pymethods]
impl Client {
    #[new]
    fn new(py: Python, directory: PathBuf, key: Option<&[u8]>, patience: f64) -> PyResult<Self> {
        let client = py.detach(|| veilway_client::Client::new(&directory, key, seconds(patience)));
        client.map(Self).map_err(raise)
    }

    fn traffic(&self) -> (u64, u64, u64) {
        let traffic = self.0.traffic();
        (
            traffic.round_trips,
            traffic.bytes_sent,
            traffic.bytes_received,
        )
    }

    fn listing(&self) -> Operation {
        Operation::json(self.0.listing())
    }

    fn catalogue(&self, provider: &str) -> PyResult<Operation> {
        self.0
            .catalogue(provider)
            .map(Operation::json)
            .map_err(raise)
    }

    fn pin_provider(&self, provider: &str, signing_key: &str) -> PyResult<Operation> {
        Operation::checked(self.0.pin_provider(provider, signing_key))
    }

    fn quote(
        &self,
        itineraries: &str,
        scheme: &str,
        chained: bool,
        bundle: Option<String>,
    ) -> PyResult<Operation> {
        let options = QuoteOptions {
            scheme: quote::scheme(scheme)?,
            chained,
            bundle,
        };
        Ok(Operation::json(
            self.0.quote(quote::legs(itineraries)?, options),
        ))
    }

    fn invoice(
        &self,
        legs: &str,
        bill: (String, String, String),
        scheme: &str,
    ) -> PyResult<Operation> {
        let (provider, account, reference) = bill;
        let bill = Bill {
            provider,
            account,
            reference,
        };
        Ok(Operation::json(self.0.invoice(
            quote::legs(legs)?,
            bill,
            quote::scheme(scheme)?,
        )))
    }

    fn report(
        &self,
        measure: String,
        usage: Vec<(String, u64)>,
        scheme: &str,
    ) -> PyResult<Operation> {
        Ok(Operation::json(self.0.report(
            measure,
            usage,
            quote::scheme(scheme)?,
        )))
    }

    fn invite(&self, terms: &str) -> PyResult<Operation> {
        let operation = self.0.invite(session::parse("the terms are", terms)?);
        Ok(Operation::new(operation.map_err(raise)?, Session))
    }

    fn invitation(&self, link: &str) -> PyResult<Session> {
        self.0.invitation(link).map(Session).map_err(raise)
    }

    fn match_provider(
        &self,
        provider: String,
        vector: String,
        entries: Vec<u8>,
        bytes: bool,
    ) -> PyResult<Operation> {
        Operation::checked(self.0.match_provider(provider, vector, entries, bytes))
    }

    fn face(&self, user: &str, model: &str) -> PyResult<Face> {
        self.0.face(user, model).map(Face).map_err(raise)
    }

    fn venue(&self, name: &str) -> PyResult<Venue> {
        self.0.venue(name).map(Venue).map_err(raise)
    }
}

/// The client refuses zero, in its own words.
fn seconds(count: f64) -> Duration {
    Duration::try_from_secs_f64(count).unwrap_or_default()
}

#[pymodule]
mod _client {
    #[pymodule_export]
    use super::operation::{Card, Done, Operation, Progress, Request, Wait};
    #[pymodule_export]
    use super::{Client, Face, Session, Venue, face::attest_face};

    #[pymodule_export]
    const FULL_BATCH: u8 = veilway_client::FULL_BATCH;
}
