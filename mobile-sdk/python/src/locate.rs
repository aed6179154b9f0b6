//! Indoor positioning.

use pyo3::prelude::*;

use crate::errors::raise;
use crate::operation::Operation;

#[pyclass(frozen)]
pub struct Venue(pub veilway_client::Venue);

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
        Operation::checked(self.0.prepare(size(fixes), size(batch)))
    }

    fn stock(&self, py: Python) -> PyResult<usize> {
        py.detach(|| self.0.stock()).map_err(raise)
    }
}
