//! The device, and the calls that it makes itself.

use std::borrow::Cow;
use std::path::PathBuf;

use pyo3::prelude::*;
use veilway_client::{Area, Bill, Place, Settings};

use crate::errors::guarded;
use crate::face::Face;
use crate::locate::Venue;
use crate::operation::Operation;
use crate::session::{self, Session};
use crate::{quote, seconds};

#[pyclass(frozen)]
pub struct Client(veilway_client::Client);

#[pymethods]
impl Client {
    #[new]
    fn new(
        py: Python,
        url: &str,
        directory: PathBuf,
        key: Option<Cow<[u8]>>,
        patience: f64,
        silence: f64,
    ) -> PyResult<Self> {
        let settings = Settings {
            url,
            directory: &directory,
            key: key.as_deref(),
            patience: seconds(patience),
            silence: seconds(silence),
        };
        guarded(py, || veilway_client::Client::new(settings)).map(Self)
    }

    fn within(&self, py: Python, limit: f64) -> PyResult<Self> {
        guarded(py, || self.0.within(seconds(limit))).map(Self)
    }

    fn without_post_quantum(&self) -> Self {
        Self(self.0.without_post_quantum())
    }

    fn require_post_quantum(&self) -> Self {
        Self(self.0.require_post_quantum())
    }

    fn traffic(&self) -> (u64, u64, u64) {
        let traffic = self.0.traffic();
        (
            traffic.round_trips,
            traffic.bytes_sent,
            traffic.bytes_received,
        )
    }

    fn provoke_bug(&self) -> Operation {
        self.0.provoke_bug().into()
    }

    fn venue(&self, py: Python, name: &str, cover_traffic: Option<bool>) -> PyResult<Venue> {
        guarded(py, || {
            Ok(self.0.venue(name)?.with_cover_traffic(cover_traffic))
        })
        .map(Venue)
    }

    fn face(&self, py: Python, user: &str, model: &str) -> PyResult<Face> {
        guarded(py, || self.0.face(user, model)).map(Face)
    }

    fn venues(&self) -> Operation {
        self.0.venues().into()
    }

    fn providers(&self) -> Operation {
        Operation::json(self.0.providers())
    }

    fn catalogue(&self, provider: String) -> Operation {
        Operation::json(self.0.catalogue(provider))
    }

    fn pin_provider(&self, provider: String, signing_key: String) -> Operation {
        self.0.pin_provider(provider, signing_key).into()
    }

    fn quote(
        &self,
        itineraries: &str,
        scheme: &str,
        chained: bool,
        bundle: Option<String>,
    ) -> PyResult<Operation> {
        let options = quote::options(scheme, chained, bundle)?;
        Ok(Operation::json(
            self.0.quote(quote::legs(itineraries)?, options),
        ))
    }

    fn compare_each(
        &self,
        itineraries: &str,
        scheme: &str,
        chained: bool,
        bundle: Option<String>,
    ) -> PyResult<Operation> {
        let options = quote::options(scheme, chained, bundle)?;
        let operation = self.0.compare_each(quote::legs(itineraries)?, options);
        Ok(Operation::new(operation, quote::compared))
    }

    fn invoice(
        &self,
        legs: &str,
        billing: String,
        account: String,
        reference: String,
        scheme: &str,
    ) -> PyResult<Operation> {
        let bill = Bill {
            provider: billing,
            account,
            reference,
        };
        let (legs, scheme) = (quote::legs(legs)?, quote::scheme(scheme)?);
        Ok(Operation::json(self.0.invoice(legs, bill, scheme)))
    }

    fn report(
        &self,
        measure: String,
        usage: Vec<(String, i64)>,
        scheme: &str,
    ) -> PyResult<Operation> {
        Ok(self.0.report(measure, usage, quote::scheme(scheme)?).into())
    }

    fn match_provider(
        &self,
        provider: String,
        vector: String,
        entries: Vec<u8>,
        largest: i64,
    ) -> Operation {
        (self.0.match_provider(provider, vector, entries, largest)).into()
    }

    fn invite_meet(
        &self,
        zone: String,
        days: Vec<(i64, i64)>,
        minutes: i64,
        area: Option<([f64; 2], [f64; 2], i64)>,
        triples: &str,
    ) -> PyResult<Operation> {
        let days = Vec::from_iter(days.into_iter().map(|(start, end)| start..end));
        let area = area.map(|([south, west], [north, east], km_per_hour)| Area {
            south_west: Place(south, west),
            north_east: Place(north, east),
            km_per_hour,
        });
        let triples = session::triples(triples)?;
        let invited = self.0.invite_meet(zone, &days, minutes, area, triples);
        Ok(Operation::new(invited, Session))
    }

    fn invite_contacts(
        &self,
        by_circuit: bool,
        limit: Option<i64>,
        triples: &str,
    ) -> PyResult<Operation> {
        let invited = (self.0).invite_contacts(by_circuit, limit, session::triples(triples)?);
        Ok(Operation::new(invited, Session))
    }

    fn invite_match(&self, length: i64, largest: i64) -> Operation {
        Operation::new(self.0.invite_match(length, largest), Session)
    }

    fn invite_circuit(&self, circuit: &str, triples: &str) -> PyResult<Operation> {
        let invited = self.0.invite_circuit(circuit, session::triples(triples)?);
        Ok(Operation::new(invited, Session))
    }

    fn invitation(&self, py: Python, link: &str) -> PyResult<Session> {
        guarded(py, || self.0.invitation(link)).map(Session)
    }
}
