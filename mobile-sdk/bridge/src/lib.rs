//! The private bridge under the Kotlin and Swift SDKs: a call goes in, and steps come out.

mod calls;
mod failure;
mod operation;
mod session;
mod values;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use veilway_client::{Client, Error, Traffic};

use calls::Call;
use failure::{Failure, guard};
use operation::Operation;

uniffi::setup_scaffolding!();

#[derive(uniffi::Object)]
struct Device(Client);

#[uniffi::export]
impl Device {
    #[uniffi::constructor]
    fn new(directory: String, key: Option<Vec<u8>>, patience_ms: i64) -> Result<Self, Failure> {
        guard(|| {
            Client::new(
                Path::new(&directory),
                key.as_deref(),
                milliseconds(patience_ms),
            )
            .map(Self)
        })
    }

    /// Checks the call's arguments, and gives the operation that makes it.
    fn start(&self, call: Call) -> Result<Arc<Operation>, Failure> {
        guard(|| call.start(&self.0).map(Arc::new))
    }

    fn invitation(&self, link: String) -> Result<Arc<session::Invitation>, Failure> {
        guard(|| self.0.invitation(&link).map(session::Invitation::new))
    }

    fn traffic(&self) -> Result<Traffic, Failure> {
        guard(|| Ok(self.0.traffic()))
    }
}

fn milliseconds(count: i64) -> Duration {
    Duration::from_millis(count.try_into().unwrap_or(0))
}

/// Both languages prefer signed numbers.
fn narrow<T: TryFrom<i64>>(what: &str, number: i64) -> Result<T, Error> {
    T::try_from(number).map_err(|_| Error::InvalidInput(format!("{what} is negative or too large")))
}
