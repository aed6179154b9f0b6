//! What an app has to handle. No message holds a secret, and only a provider's quotes user data.

use std::panic::{AssertUnwindSafe, catch_unwind};

/// Why an operation failed.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// An argument is outside its limits.
    #[error("{0}")]
    InvalidInput(String),
    /// No access point in the scan is on the venue's map.
    #[error("the scan hears none of this venue's access points")]
    NothingHeard,
    /// The venue is too large for a fix with no stock.
    #[error("this venue is too large for a fix with no stock: call prepare first")]
    StockRequired,
    /// The user has no template on this device.
    #[error("the user has no face enrolled on this device")]
    NotEnrolled,
    /// Earlier attempts failed, and the next must wait.
    #[error("too many attempts have failed: wait {retry_after} s")]
    TooSoon {
        /// The seconds to wait.
        retry_after: u64,
    },
    /// So many attempts failed that it takes a grant to go on.
    #[error("too many attempts have failed: it takes a grant to unlock")]
    LockedOut,
    /// The platform did not accept the token, even a fresh one, or a grant or an attestation.
    #[error("{0}")]
    Authentication(String),
    /// The operator has no such thing.
    #[error("{0}")]
    NotFound(String),
    /// A provider refused, or gave no usable answer.
    #[error("provider {provider}: {detail}")]
    Provider {
        /// Its name.
        provider: String,
        /// The cause, for programs.
        code: String,
        /// The cause, for people. It may quote a leg.
        detail: String,
    },
    /// This provider is listed with keys that the device has no reason to trust.
    #[error(
        "provider {0}: its keys are not signed by the one that this device remembers or the app pinned"
    )]
    ProviderKey(String),
    /// The other device did not come, or has gone.
    #[error("the other side has not answered for {0} s")]
    PeerLeft(u64),
    /// The other device or the relay broke the protocol, and the run gave no output.
    #[error("the session was stopped: {0}")]
    Aborted(String),
    /// A quota is used up.
    #[error("{detail}")]
    Quota {
        /// Which quota.
        detail: String,
        /// The seconds until it is renewed.
        retry_after: u64,
    },
    /// Retries ran out, or the call reached its limit. The same call may well work later.
    #[error("the platform is unavailable ({0}): try again later")]
    Unavailable(String),
    /// The platform refused for a reason that retrying will not cure, or the app refuses its offer.
    #[error("{detail}")]
    Refused {
        /// The problem's code, as the API lists them.
        code: String,
        /// The platform's explanation.
        detail: String,
    },
    /// The platform's reply made no sense.
    #[error("the platform's reply cannot be used: {0}")]
    Protocol(#[from] veilway_protocols::Error),
    /// The state directory cannot be used.
    #[error("the device's state cannot be used: {0}")]
    State(String),
    /// A panic, whose own text could quote a private value, or a host that broke the rules.
    #[error("the SDK has a fault: please report it")]
    Bug,
}

/// The result of any operation.
pub type Result<T> = std::result::Result<T, Error>;

/// Turns a panic into an error. A bridge runs all that is not an operation's step inside this.
pub fn guard<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or(Err(Error::Bug))
}

impl Error {
    /// For a refusal by the core that is the app's doing.
    pub(crate) fn invalid_input(error: veilway_protocols::Error) -> Self {
        Self::InvalidInput(error.to_string())
    }

    /// Whether one-time material or the link was refused, so that starting again may work.
    pub(crate) fn is_void(&self) -> bool {
        let codes = ["void-entry", "used-entry", crate::link::VOID];
        codes.iter().any(|code| self.is_refusal(code))
    }

    pub(crate) fn is_refusal(&self, wanted: &str) -> bool {
        matches!(self, Self::Refused { code, .. } if code == wanted)
    }
}

impl From<veilway_gmw::Error> for Error {
    fn from(error: veilway_gmw::Error) -> Self {
        Self::Aborted(error.to_string())
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::State(error.to_string())
    }
}
