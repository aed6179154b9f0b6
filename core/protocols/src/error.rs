//! Refusals. None of them carries a user's data.

/// Why a step could not be taken.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The bytes are not the message that was expected.
    #[error("the message is malformed")]
    Malformed,
    /// The bytes come from a newer release.
    #[error("the message has format version {0}, which this release does not know")]
    UnknownVersion(u8),
    /// Sealed bytes were altered, or sealed under another key.
    #[error("sealed data does not open under this key")]
    BrokenSeal,
    /// A garbled circuit's output is not one of its labels.
    #[error("the garbled circuit does not decode")]
    Undecodable,
    /// A value is outside its stated limits.
    #[error("{0}")]
    Invalid(String),
    /// An oblivious transfer failed.
    #[error(transparent)]
    Transfer(#[from] veilway_ot::Error),
    /// A Paillier key or ciphertext was refused.
    #[error(transparent)]
    Paillier(#[from] veilway_paillier::Error),
    /// A Joye-Libert key, ciphertext or proof was refused.
    #[error(transparent)]
    JoyeLibert(#[from] veilway_joye_libert::Error),
    /// Tables or labels do not fit their circuit.
    #[error(transparent)]
    Garbling(#[from] veilway_garbling::Error),
}

/// The result of any step.
pub type Result<T> = std::result::Result<T, Error>;

pub(crate) fn require(holds: bool, rule: impl FnOnce() -> String) -> Result<()> {
    if holds {
        Ok(())
    } else {
        Err(Error::Invalid(rule()))
    }
}
