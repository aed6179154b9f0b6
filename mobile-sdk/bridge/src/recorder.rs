//! Collecting a survey.

use std::collections::HashMap;

use crate::failure::{Result, guard};

#[derive(uniffi::Object)]
pub struct Recorder(veilway_client::Recorder);

#[derive(uniffi::Record)]
pub struct Survey {
    table: String,
    scans: i32,
    unplaced: i32,
    repeated: i32,
}

#[uniffi::export]
impl Recorder {
    #[uniffi::constructor]
    fn new() -> Self {
        Self(veilway_client::Recorder::default())
    }

    fn add(&self, scan: HashMap<String, f64>, at: Option<f64>) -> Result<()> {
        guard(|| self.0.add(scan.into_iter().collect(), at))
    }

    fn mark(
        &self,
        x: f64,
        y: f64,
        floor: Option<String>,
        building: Option<String>,
        at: Option<f64>,
    ) -> Result<()> {
        guard(|| self.0.mark(x, y, floor, building, at))
    }

    fn end_walk(&self) {
        self.0.end_walk();
    }

    fn survey(&self) -> Result<Survey> {
        let survey = guard(|| self.0.survey())?;
        Ok(Survey {
            table: survey.table,
            scans: survey.scans as i32,
            unplaced: survey.unplaced as i32,
            repeated: survey.repeated as i32,
        })
    }
}
