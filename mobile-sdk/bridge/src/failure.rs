//! Every error, and every panic, as one type.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use veilway_client::Error;

#[derive(Debug, PartialEq, uniffi::Enum)]
pub enum Cause {
    InvalidInput,
    NothingHeard,
    StockRequired,
    NotEnrolled,
    TooSoon { retry_after: u64 },
    LockedOut,
    Authentication,
    NotFound,
    Provider { provider: String, code: String },
    PeerLeft,
    Aborted,
    Quota { retry_after: u64 },
    Unavailable,
    Platform,
    State,
    Bug,
    ProviderKey { provider: String },
}

#[derive(Debug, uniffi::Error)]
pub enum Failure {
    Failed { reason: Cause, detail: String },
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::Failed { detail, .. } = self;
        f.write_str(detail)
    }
}

/// Every exported function runs inside this. A panic's own text could quote a private value.
pub fn guard<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Failure> {
    let (detail, reason) = match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(error)) => (error.to_string(), cause(error)),
        Err(_) => ("the SDK has a fault: please report it".into(), Cause::Bug),
    };
    Err(Failure::Failed { reason, detail })
}

fn cause(error: Error) -> Cause {
    match error {
        Error::InvalidInput(_) => Cause::InvalidInput,
        Error::NothingHeard => Cause::NothingHeard,
        Error::StockRequired => Cause::StockRequired,
        Error::NotEnrolled => Cause::NotEnrolled,
        Error::TooSoon { retry_after } => Cause::TooSoon { retry_after },
        Error::LockedOut => Cause::LockedOut,
        Error::Authentication(_) => Cause::Authentication,
        Error::NotFound(_) => Cause::NotFound,
        Error::Provider { provider, code, .. } => Cause::Provider { provider, code },
        Error::ProviderKey(provider) => Cause::ProviderKey { provider },
        Error::PeerLeft(_) => Cause::PeerLeft,
        Error::Aborted(_) => Cause::Aborted,
        Error::Quota { retry_after, .. } => Cause::Quota { retry_after },
        Error::Unavailable(_) => Cause::Unavailable,
        Error::Refused { .. } | Error::Protocol(_) => Cause::Platform,
        Error::State(_) => Cause::State,
    }
}

#[test]
fn a_panic_becomes_a_failure_without_its_text() {
    let Failure::Failed { reason, detail } = guard::<()>(|| panic!("a secret")).unwrap_err();
    assert!(reason == Cause::Bug && !detail.contains("secret"));
}
