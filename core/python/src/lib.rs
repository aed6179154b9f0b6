//! The private bridge under the platform. Everything that computes releases the GIL.

mod face;
mod link;
mod locate;
mod providers;
mod quote;
mod seal;
mod session;
mod tiles;

use pyo3::create_exception;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use veilway_bignum::Backend;

create_exception!(
    veilway_core,
    ProtocolError,
    PyValueError,
    "A message or a map was refused. The text names the cause, and holds no secret."
);

/// Runs `work` without the GIL.
fn compute<T: Send>(
    py: Python,
    work: impl Send + FnOnce() -> veilway_protocols::Result<T>,
) -> PyResult<T> {
    py.detach(work).map_err(refusal)
}

/// As [`compute`], on this thread alone: a quick step has one core, and its thread is metered.
fn compute_alone<T: Send>(
    py: Python,
    work: impl Send + FnOnce() -> veilway_protocols::Result<T>,
) -> PyResult<T> {
    thread_local! {
        static POOL: rayon::ThreadPool = {
            let builder = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread();
            builder.build().expect("Python's threads are in no pool")
        };
    }
    compute(py, || POOL.with(|pool| pool.install(work)))
}

fn refusal(error: veilway_protocols::Error) -> PyErr {
    ProtocolError::new_err(error.to_string())
}

/// The CPU time so far of the threads that big-number work is spread over.
#[pyfunction]
fn pool_cpu_seconds(py: Python) -> f64 {
    let seconds =
        |_: rayon::BroadcastContext| cpu_time::ThreadTime::now().as_duration().as_secs_f64();
    py.detach(|| rayon::broadcast(seconds).iter().sum())
}

/// The name of the big-number back end. Raises `ValueError` if `VEILWAY_BIGNUM` is mistyped.
#[pyfunction]
fn bignum_backend() -> PyResult<&'static str> {
    Backend::from_environment()
        .map(Backend::name)
        .map_err(|error| PyValueError::new_err(error.to_string()))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::face::{
        Enrolment, FaceModel, FaceRequest, FaceStep, StoredTemplate, answer_compare,
        answer_multiply, answer_probe, answer_release, answer_share, is_accepted, is_by_ot,
        randomisers, verdict,
    };
    #[pymodule_export]
    use super::link::{LinkKeys, LinkRequest, LinkStep, Transfer};
    #[pymodule_export]
    use super::locate::{
        BatchTerms, LocateRequest, LocateStep, RadioMap, encode, identifier, masks,
        padded_identifier,
    };
    #[pymodule_export]
    use super::providers::{
        NodeKey, answers_reply, failure_reply, lineage, seal_note, seal_to, verify,
    };
    #[pymodule_export]
    use super::quote::{Parcel, QuoteRequest, QuoteStep, discount_slot, is_vouched_for, vouch};
    #[pymodule_export]
    use super::seal::{Parameters, Purpose};
    #[pymodule_export]
    use super::session::{
        SessionRequest, SessionStep, admit, answer_deal, answer_match, corrections,
    };
    #[pymodule_export]
    use super::tiles::{Signals, TiledMap, Tiler, Tiles, no_directory};
    #[pymodule_export]
    use super::{ProtocolError, bignum_backend, pool_cpu_seconds};

    #[pymodule_export]
    const MIN_FACE_VALUES: usize = veilway_protocols::face::MIN_VALUES;
    #[pymodule_export]
    const MAX_FACE_VALUES: usize = veilway_protocols::face::MAX_VALUES;
    #[pymodule_export]
    const SLOTS: usize = veilway_protocols::quote::SLOTS;
    #[pymodule_export]
    const MAX_ITINERARIES: usize = veilway_protocols::quote::MAX_ITINERARIES;
    #[pymodule_export]
    const MAX_LEGS: usize = veilway_protocols::quote::MAX_LEGS;
    #[pymodule_export]
    const MAX_HANDOVERS: usize = veilway_protocols::quote::certificate::MAX_HANDOVERS;
    #[pymodule_export]
    const X_WING_KEY_BYTES: usize = veilway_protocols::envelope::X_WING_KEY_BYTES;
    #[pymodule_export]
    const PERCENT_SCALE: f64 = veilway_seal::PERCENT_SCALE;
    #[pymodule_export]
    const MAX_ACCESS_POINTS: usize = veilway_protocols::locate::MAX_ACCESS_POINTS;
    #[pymodule_export]
    const MAX_NEIGHBOURS: usize = veilway_protocols::locate::MAX_NEIGHBOURS;
    #[pymodule_export]
    const MAX_REFERENCE_POINTS: usize = veilway_protocols::locate::MAX_REFERENCE_POINTS;
    #[pymodule_export]
    const MAX_TILES: usize = veilway_protocols::locate::tiled::MAX_TILES;
    #[pymodule_export]
    const MAX_TILE_WIDTH: usize = veilway_protocols::locate::tiled::MAX_WIDTH;
    #[pymodule_export]
    const TILE_ROWS: usize = veilway_protocols::locate::tiled::TILE_ROWS;
}
