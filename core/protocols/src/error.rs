//! Refusals. None of them carries a secret.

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
    /// A signature is not that of the key that it should be.
    #[error("the signature is not by the expected key")]
    WrongSignature,
    /// A leg names a provider that the platform does not list.
    #[error("there is no provider called {0}")]
    UnknownProvider(String),
    /// A provider refused, or gave no usable answer. Its detail may quote a leg.
    #[error("provider {provider}: {detail}")]
    Provider {
        /// Its name.
        provider: String,
        /// The cause, for programs.
        code: String,
        /// The cause, for people.
        detail: String,
    },
    /// A garbled circuit's output is not one of its labels.
    #[error("the garbled circuit does not decode")]
    Undecodable,
    /// A value is outside its stated limits.
    #[error("{0}")]
    Invalid(String),
    /// An oblivious transfer failed.
    #[error(transparent)]
    Transfer(#[from] veilway_ot::Error),
    /// A ticket or a query does not fit its map.
    #[error(transparent)]
    Lattice(#[from] veilway_rlwe::WrongLength),
    /// A Paillier key or ciphertext was refused.
    #[error(transparent)]
    Paillier(#[from] veilway_paillier::Error),
    /// A Joye-Libert key, ciphertext or proof was refused.
    #[error(transparent)]
    JoyeLibert(#[from] veilway_joye_libert::Error),
    /// A SEAL key or ciphertext was refused.
    #[error(transparent)]
    Seal(#[from] veilway_seal::Error),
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
