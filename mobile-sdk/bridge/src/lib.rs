//! The private bridge under the Kotlin and Swift SDKs.
//!
//! A host takes an `Operation` from its `Device`, and starts one call on it. That gives a holder of
//! the call's own type of result, which is filled once the host has driven the operation to its end.

mod catalogue;
mod defaults;
mod face;
mod failure;
mod locate;
mod operation;
mod quote;
mod recorder;
mod session;
mod site;

use std::path::Path;
use std::time::Duration;

use veilway_client::{Client, Settings, Traffic};

use failure::{Result, guard};
use operation::Operation;

uniffi::setup_scaffolding!();

#[derive(uniffi::Object)]
pub(crate) struct Device(Client);

#[uniffi::export]
impl Device {
    #[uniffi::constructor]
    fn new(url: &str, directory: &str, key: Option<Vec<u8>>, patience_ms: i64) -> Result<Self> {
        let settings = Settings {
            url,
            directory: Path::new(directory),
            key: key.as_deref(),
            patience: milliseconds(patience_ms),
            silence: veilway_client::defaults::SILENCE,
        };
        guard(|| Client::new(settings).map(Self))
    }

    fn within(&self, limit_ms: i64) -> Result<Self> {
        guard(|| self.0.within(milliseconds(limit_ms)).map(Self))
    }

    fn without_post_quantum(&self) -> Self {
        Self(self.0.without_post_quantum())
    }

    fn require_post_quantum(&self) -> Self {
        Self(self.0.require_post_quantum())
    }

    fn operation(&self) -> Operation {
        Operation::new(self.0.clone())
    }

    fn traffic(&self) -> Traffic {
        self.0.traffic()
    }
}

/// For a host that opens its device later, and should refuse a bad address at once.
#[uniffi::export]
fn base_url(url: &str) -> Result<String> {
    guard(|| veilway_client::base_url(url))
}

#[uniffi::remote(Record)]
pub struct Traffic {
    round_trips: u64,
    bytes_sent: u64,
    bytes_received: u64,
}

/// The client refuses zero, in its own words.
fn milliseconds(count: i64) -> Duration {
    Duration::from_millis(count.try_into().unwrap_or(0))
}
