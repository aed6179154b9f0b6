//! The private bridge under the Python SDK. Everything that computes or waits releases the GIL.

mod errors;
mod operation;

use std::path::PathBuf;
use std::time::Duration;

use pyo3::prelude::*;

use errors::raise;
use operation::Operation;

#[pyclass(frozen)]
struct Client(veilway_client::Client);

#[pymethods]
impl Client {
    #[new]
    fn new(py: Python, directory: PathBuf, key: [u8; 32], patience: Duration) -> PyResult<Self> {
        let client = py.detach(|| veilway_client::Client::new(&directory, &key, patience));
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

    fn venue(&self, name: &str) -> PyResult<Venue> {
        self.0.venue(name).map(Venue).map_err(raise)
    }
}

#[pyclass(frozen)]
struct Venue(veilway_client::Venue);

#[pymethods]
impl Venue {
    fn locate(&self, scan: Vec<(String, f64)>) -> Operation {
        Operation::new(self.0.locate(scan), |located| {
            let (place, neighbours) = (located.fix.place, located.fix.neighbours);
            (
                place.x,
                place.y,
                place.floor,
                place.building,
                neighbours,
                located.stocked,
            )
        })
    }

    fn prepare(&self, fixes: i64, batch: i64) -> PyResult<Operation> {
        // The client's own check then refuses a negative number, in its own words.
        let size = |number| usize::try_from(number).unwrap_or(usize::MAX);
        let operation = self.0.prepare(size(fixes), size(batch)).map_err(raise)?;
        Ok(Operation::new(operation, |stock| stock))
    }

    fn stock(&self, py: Python) -> PyResult<usize> {
        py.detach(|| self.0.stock()).map_err(raise)
    }
}

#[pymodule]
mod _client {
    #[pymodule_export]
    use super::operation::{Done, Operation, Progress, Request, Wait};
    #[pymodule_export]
    use super::{Client, Venue};

    #[pymodule_export]
    const FULL_BATCH: u8 = veilway_client::FULL_BATCH;
}
