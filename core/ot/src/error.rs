//! Why a message was refused.

/// A message that is malformed or that fails the consistency check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A message has the wrong length.
    #[error("the OT message has {actual} bytes, and should have {expected}")]
    Length {
        /// The length that the message should have.
        expected: usize,
        /// The length that it has.
        actual: usize,
    },
    /// A point is the identity, or is no ristretto255 point at all.
    #[error("the OT message holds an invalid point")]
    InvalidPoint,
    /// An ML-KEM key has a number that is not reduced.
    #[error("the OT message holds an invalid ML-KEM key")]
    InvalidKey,
    /// The request failed the consistency check. The sender's seed must not be used again.
    #[error("the OT request failed its consistency check")]
    Inconsistent,
}

pub(crate) fn expect_length(message: &[u8], expected: usize) -> Result<(), Error> {
    match message.len() {
        actual if actual == expected => Ok(()),
        actual => Err(Error::Length { expected, actual }),
    }
}
