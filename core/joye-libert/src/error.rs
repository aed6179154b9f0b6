//! Why a key or a message was refused.

/// A refusal. None carries a secret.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Bytes have the wrong length.
    #[error("the {what} has {actual} bytes, and should have {expected}")]
    Length {
        /// What the bytes were to be.
        what: &'static str,
        /// The length that they should have.
        expected: usize,
        /// The length that they have.
        actual: usize,
    },
    /// A vector is empty, too long or out of range.
    #[error("a vector has 1 to 512 values, each from -128 to 128")]
    InvalidVector,
    /// A key is malformed.
    #[error("this is no Joye-Libert key of 3072 bits")]
    InvalidKey,
    /// A number is not under N, or shares a factor with it.
    #[error("a ciphertext or its randomness is not a unit")]
    NotUnit,
    /// The probe is not shown to be well formed and in range.
    #[error("the probe's range proof is wrong")]
    WrongProof,
}

/// The result of anything that reads bytes.
pub type Result<T> = std::result::Result<T, Error>;

pub(crate) fn check_length(what: &'static str, bytes: &[u8], expected: usize) -> Result<()> {
    match bytes.len() {
        actual if actual == expected => Ok(()),
        actual => Err(Error::Length {
            what,
            expected,
            actual,
        }),
    }
}

pub(crate) fn check_count(values: usize) -> Result<()> {
    let fits = (1..=crate::MAX_VALUES).contains(&values);
    fits.then_some(()).ok_or(Error::InvalidVector)
}

pub(crate) fn check_vector(vector: &[i16]) -> Result<()> {
    check_count(vector.len())?;
    let fits = |all, value: &i16| all & (value.unsigned_abs() <= crate::BOUND as u16);
    vector
        .iter()
        .fold(true, fits)
        .then_some(())
        .ok_or(Error::InvalidVector)
}
