//! Collecting a survey.

use pyo3::prelude::*;

use crate::errors::guarded;

#[pyclass(frozen)]
pub struct Recorder(veilway_client::Recorder);

#[pyclass(frozen, get_all)]
pub struct Survey {
    table: String,
    scans: usize,
    unplaced: usize,
    repeated: usize,
}

#[pymethods]
impl Recorder {
    #[new]
    fn new() -> Self {
        Self(veilway_client::Recorder::default())
    }

    fn add(&self, py: Python, scan: Vec<(String, f64)>, at: Option<f64>) -> PyResult<()> {
        guarded(py, || self.0.add(scan, at))
    }

    fn mark(
        &self,
        py: Python,
        x: f64,
        y: f64,
        floor: Option<String>,
        building: Option<String>,
        at: Option<f64>,
    ) -> PyResult<()> {
        guarded(py, || self.0.mark(x, y, floor, building, at))
    }

    fn end_walk(&self, py: Python) {
        py.detach(|| self.0.end_walk());
    }

    fn survey(&self, py: Python) -> PyResult<Survey> {
        let survey = guarded(py, || self.0.survey())?;
        Ok(Survey {
            table: survey.table,
            scans: survey.scans,
            unplaced: survey.unplaced,
            repeated: survey.repeated,
        })
    }
}
