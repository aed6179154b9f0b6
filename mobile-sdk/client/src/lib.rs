//! The device's logic, once for every SDK: protocol steps, retries and the stock on disk.
//!
//! Each call returns an [`Operation`], a step machine that the host drives with its own HTTP
//! client. The host also supplies the access token and the key that seals stored state.

mod catalogue;
mod error;
mod face;
mod http;
mod locate;
mod machine;
mod quote;
mod scalar_product;
mod session;
mod store;
mod trust;

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use veilway_protocols::Seed;
use zeroize::Zeroizing;

pub use catalogue::{Catalogue, Item, Listing};
pub use error::{Error, Result};
pub use face::{Face, attest as attest_face};
pub use http::Traffic;
pub use locate::{Located, MAX_STOCK, Venue};
pub use machine::{Operation, Request, Response, Step};
pub use session::{Input, Output, RunOptions, Session};
pub use veilway_protocols::locate::stock::FULL_BATCH;
pub use veilway_protocols::quote::invoice::{Bill, Receipt};
pub use veilway_protocols::quote::price::{Options as QuoteOptions, Quote};
pub use veilway_protocols::quote::{Leg, Provider, Scheme};
pub use veilway_protocols::session::{Ask, SessionTerms, Source};

const MAX_NAME_BYTES: usize = 63;
const MAX_PATIENCE: u64 = 86_400;

/// One device. Clones share their state, and any thread may use them.
#[derive(Clone)]
pub struct Client(Arc<Shared>);

struct Shared {
    store: store::Store,
    patience: Duration,
    traffic: Mutex<Traffic>,
    layouts: Mutex<HashMap<String, Arc<veilway_protocols::locate::Venue>>>,
    providers: Mutex<Option<(Instant, Vec<Provider>)>>,
}

impl Client {
    /// Keeps state in `directory`, sealed under `key`, and retries each request for `patience`.
    ///
    /// With no key, one is kept beside the state, readable only by its owner.
    pub fn new(directory: &Path, key: Option<&[u8]>, patience: Duration) -> Result<Self> {
        check_environment()?;
        check_seconds("patience", patience, MAX_PATIENCE)?;
        let key = key.map(<&Seed>::try_from).transpose();
        let key =
            key.map_err(|_| Error::InvalidInput("the state's key must be 32 bytes long".into()))?;
        Ok(Self(Arc::new(Shared {
            store: store::Store::open(directory, key)?,
            patience,
            traffic: Mutex::default(),
            layouts: Mutex::default(),
            providers: Mutex::default(),
        })))
    }

    /// What has been sent and received since [`Self::new`].
    pub fn traffic(&self) -> Traffic {
        *lock(&self.0.traffic)
    }

    fn start<T, F>(&self, run: impl FnOnce(http::Platform<T>) -> F) -> Operation<T>
    where
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let client = self.clone();
        Operation::new(|host| run(http::Platform { client, host }))
    }
}

/// No holder of these locks can leave their data half written.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn random() -> Zeroizing<Seed> {
    let mut seed = Zeroizing::new(Seed::default());
    getrandom::fill(&mut *seed).expect("the system has a source of randomness");
    seed
}

/// Must precede all arithmetic on big numbers, which would panic on a mistyped `VEILWAY_BIGNUM`.
fn check_environment() -> Result<()> {
    match veilway_bignum::Backend::from_environment() {
        Ok(_) => Ok(()),
        Err(error) => Err(Error::InvalidInput(error.to_string())),
    }
}

/// The operator's names go into paths as they are.
fn check_name(what: &str, name: &str) -> Result<()> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    let starts_well = name.starts_with(|c: char| c.is_ascii_alphanumeric());
    if starts_well && name.len() <= MAX_NAME_BYTES && name.chars().all(is_allowed) {
        return Ok(());
    }
    Err(Error::InvalidInput(format!(
        "a {what}'s name is 1 to {MAX_NAME_BYTES} letters, digits, dots, hyphens or underscores"
    )))
}

fn check_seconds(what: &str, time: Duration, most: u64) -> Result<()> {
    if time.is_zero() || time > Duration::from_secs(most) {
        return Err(Error::InvalidInput(format!(
            "{what} must be above 0 and at most {most} seconds"
        )));
    }
    Ok(())
}

/// A file's name for any text. Some file systems ignore letter case.
fn file_name(text: &str) -> String {
    hex::encode(&blake3::hash(text.as_bytes()).as_bytes()[..16])
}

fn random_name() -> String {
    hex::encode(&random()[..16])
}
