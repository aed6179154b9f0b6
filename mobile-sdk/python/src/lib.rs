//! The private bridge under the Python SDK. Everything that computes or waits releases the GIL.

mod client;
mod errors;
mod face;
mod locate;
mod operation;
mod quote;
mod recorder;
mod session;
mod site;

use std::time::Duration;

use pyo3::prelude::*;

/// The client refuses zero, in its own words.
fn seconds(count: f64) -> Duration {
    Duration::try_from_secs_f64(count).unwrap_or_default()
}

#[pymodule]
mod _client {
    use pyo3::prelude::*;
    use veilway_client::defaults;

    #[pymodule_export]
    use super::client::Client;
    #[pymodule_export]
    use super::face::{Face, attest_face};
    #[pymodule_export]
    use super::locate::{Fix, Tracker, Venue};
    #[pymodule_export]
    use super::operation::{Card, Done, Grant, Operation, Progress, Request, Token, Wait};
    #[pymodule_export]
    use super::quote::read_otp;
    #[pymodule_export]
    use super::recorder::{Recorder, Survey};
    #[pymodule_export]
    use super::session::{Session, calendar_period, meeting_days, normalise};
    #[pymodule_export]
    use super::site::{Plan, Site};

    #[pymodule_init]
    fn add_constants(module: &Bound<PyModule>) -> PyResult<()> {
        module.add("MAX_ENTRIES", veilway_client::MAX_ENTRIES)?;
        module.add("PATIENCE", defaults::PATIENCE.as_secs())?;
        module.add("SILENCE", defaults::SILENCE.as_secs())?;
        module.add("FULL_BATCH", defaults::BATCH)?;
        module.add("MODEL", defaults::MODEL)?;
        module.add("SCHEME", format!("{:?}", defaults::SCHEME).to_lowercase())?;
        module.add("TRIPLES", format!("{:?}", defaults::TRIPLES).to_lowercase())?;
        module.add("WAIT", defaults::WAIT.as_secs())?;
        module.add("FROM_HOUR", defaults::FROM_HOUR)?;
        module.add("UNTIL_HOUR", defaults::UNTIL_HOUR)?;
        module.add("MINUTES", defaults::MINUTES)?;
        module.add("KM_PER_HOUR", defaults::KM_PER_HOUR)?;
        module.add("LARGEST", defaults::LARGEST)
    }
}
