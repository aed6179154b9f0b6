//! What an app has to handle. No message holds a scan, a position or a secret.

/// Why an operation failed.
#[derive(Debug, thiserror::Error)]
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
    /// The platform did not accept the token, even a fresh one.
    #[error("{0}")]
    Authentication(String),
    /// The operator has no such venue.
    #[error("{0}")]
    NotFound(String),
    /// A ration is used up.
    #[error("{detail}")]
    Quota {
        /// Which ration.
        detail: String,
        /// The seconds until it is renewed.
        retry_after: u64,
    },
    /// Retries ran out. The same call may well work later.
    #[error("the platform is unavailable ({0}): try again later")]
    Unavailable(String),
    /// The platform refused for a reason that retrying will not cure.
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
}

/// The result of any operation.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn is_refusal(&self, wanted: &str) -> bool {
        matches!(self, Self::Refused { code, .. } if code == wanted)
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::State(error.to_string())
    }
}
