//! The device's logic, once for every SDK: protocol steps, retries, defaults, the rules for each
//! argument, and the stock on disk.
//!
//! Each call returns an [`Operation`], a step machine that the host drives with its own HTTP
//! client. The host also supplies the access token and the key that seals stored state.

mod catalogue;
mod checks;
mod compare;
pub mod defaults;
mod error;
mod face;
mod http;
mod link;
mod loan;
mod locate;
mod machine;
mod numbers;
mod otp;
mod quote;
mod scalar_product;
mod session;
#[cfg(test)]
mod simulation;
mod store;
mod trust;
mod turns;

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, UNIX_EPOCH};

use veilway_protocols::Seed;
use zeroize::Zeroizing;

pub use catalogue::{Catalogue, Item, ListedProvider};
pub use checks::base_url;
pub use error::{Error, Result, guard};
pub use face::{Face, Login, attest as attest_face};
pub use http::Traffic;
pub use locate::{
    Bounds, Floor, Located, MAX_STOCK, Plan, Recorder, Site, Survey, Tracker, Units, Venue, Zone,
    average_readings,
};
pub use machine::{Operation, Outcome, Pending, Request, Response, Step, Steps};
pub use numbers::{MAX_ENTRIES, Numbers, normalise};
pub use otp::{ProviderTable, read_otp};
pub use session::{Area, RunOptions, Session, Terms, calendar_period, meeting_days};
pub use veilway_protocols::meet::{Event, Meeting, Place};
pub use veilway_protocols::quote::invoice::{Bill, Receipt};
pub use veilway_protocols::quote::price::{Options as QuoteOptions, Quote};
pub use veilway_protocols::quote::{Leg, Mode, Scheme};
pub use veilway_protocols::session::Source;

const MAX_SECONDS: u64 = 86_400;

/// What a client is opened with.
pub struct Settings<'a> {
    /// The platform's address.
    pub url: &'a str,
    /// Where the state is kept.
    pub directory: &'a Path,
    /// What seals the state. With none, a key is kept beside it, readable only by its owner.
    pub key: Option<&'a [u8]>,
    /// How long a request may go without progress, over all its attempts.
    pub patience: Duration,
    /// How long one attempt may. Only tests have a use for other than [`defaults::SILENCE`].
    pub silence: Duration,
}

/// One device. Clones share their state, and any thread may use them.
#[derive(Clone)]
pub struct Client {
    shared: Arc<Shared>,
    /// How long each call may take in all.
    limit: Option<Duration>,
    /// Whether it uses post-quantum keys with each party that has them.
    is_post_quantum: bool,
    /// Whether it also refuses a party or a protocol that has none.
    requires_post_quantum: bool,
}

type Clock = Box<dyn Fn() -> Instant + Send + Sync>;

struct Shared {
    store: store::Store,
    connection: http::Connection,
    clock: Clock,
    layouts: Mutex<HashMap<String, Arc<locate::Map>>>,
    providers: Mutex<Option<(Instant, Vec<veilway_protocols::quote::Provider>)>>,
}

impl Client {
    /// Opens the state. Nothing is sent.
    pub fn new(settings: Settings) -> Result<Self> {
        Self::with_clock(settings, Box::new(Instant::now))
    }

    /// The same device, on which a call that has taken `limit` fails as unavailable.
    pub fn within(&self, limit: Duration) -> Result<Self> {
        checks::seconds("a call's limit", limit, MAX_SECONDS)?;
        Ok(Self {
            limit: Some(limit),
            ..self.clone()
        })
    }

    /// The same device, which uses no ML-KEM, and so sets a link up in 430 KB less. A quantum
    /// computer could then open its recorded traffic.
    pub fn without_post_quantum(&self) -> Self {
        Self {
            is_post_quantum: false,
            requires_post_quantum: false,
            ..self.clone()
        }
    }

    /// The same device, which refuses a provider or a peer that has no post-quantum key, an exact
    /// fix, and face login by JL-CF, before it sends any input.
    pub fn require_post_quantum(&self) -> Self {
        Self {
            is_post_quantum: true,
            requires_post_quantum: true,
            ..self.clone()
        }
    }

    /// What has been sent and received since [`Self::new`].
    pub fn traffic(&self) -> Traffic {
        self.shared.connection.traffic()
    }

    /// Panics, so that each SDK's tests can see what an app would then get.
    pub fn provoke_bug(&self) -> Operation<()> {
        self.start(|_| async { panic!("a test asked for this") })
    }

    fn with_clock(settings: Settings, clock: Clock) -> Result<Self> {
        let connection = http::Connection::new(&settings)?;
        checks::environment()?;
        let key = settings.key.map(<&Seed>::try_from).transpose();
        let key =
            key.map_err(|_| Error::InvalidInput("the state's key must be 32 bytes long".into()))?;
        let shared = Shared {
            store: store::Store::open(settings.directory, key)?,
            connection,
            clock,
            layouts: Mutex::default(),
            providers: Mutex::default(),
        };
        Ok(Self {
            shared: Arc::new(shared),
            limit: None,
            is_post_quantum: true,
            requires_post_quantum: false,
        })
    }

    /// For what the platform has chosen, and a quantum computer could read from recorded traffic.
    fn allow_classical(&self, what: &str) -> Result<()> {
        if !self.requires_post_quantum {
            return Ok(());
        }
        Err(Error::Refused {
            code: "not-post-quantum".into(),
            detail: format!("{what} is not post-quantum, and this app requires that"),
        })
    }

    fn now(&self) -> Instant {
        (self.shared.clock)()
    }

    fn start<T: Send + 'static, F>(&self, run: impl FnOnce(http::Platform) -> F) -> Operation<T>
    where
        F: Future<Output = Result<T>> + Send + 'static,
    {
        Operation::new(|host| run(http::Platform::new(self.clone(), host)))
    }
}

/// No holder of these locks can leave their data half written.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn unix_time() -> u64 {
    UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs())
}

fn random() -> Zeroizing<Seed> {
    let mut seed = Zeroizing::new(Seed::default());
    getrandom::fill(&mut *seed).expect("the system has a source of randomness");
    seed
}

/// A file's name for any text. Some file systems ignore letter case.
fn file_name(text: &str) -> String {
    hex::encode(&blake3::hash(text.as_bytes()).as_bytes()[..16])
}

fn random_name() -> String {
    hex::encode(&random()[..16])
}
