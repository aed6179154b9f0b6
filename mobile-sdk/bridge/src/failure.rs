//! Every error, and every panic, as one type.

use std::fmt;

use veilway_client::Error;

#[derive(Debug, uniffi::Enum)]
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

pub type Result<T> = std::result::Result<T, Failure>;

/// Whatever can fail runs inside this.
pub fn guard<T>(work: impl FnOnce() -> veilway_client::Result<T>) -> Result<T> {
    veilway_client::guard(work).map_err(|error| Failure::Failed {
        detail: error.to_string(),
        reason: cause(error),
    })
}

pub fn cause(error: Error) -> Cause {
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
        Error::Bug => Cause::Bug,
    }
}
