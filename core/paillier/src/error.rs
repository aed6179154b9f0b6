//! Refusals. None of them carries a secret.

/// Why an input was refused.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A byte string has the wrong length.
    #[error("the {what} is {actual} bytes long, but must be {expected}")]
    Length {
        /// Which input it was.
        what: &'static str,
        /// The length required.
        expected: usize,
        /// The length given.
        actual: usize,
    },
    /// The modulus is short or even.
    #[error("the Paillier modulus must be odd and exactly 3072 bits long")]
    InvalidModulus,
    /// The modulus has a factor too small for the key proof to be sound.
    #[error("the Paillier modulus has a factor under 65536")]
    SmallFactor,
    /// The proof does not show that gcd(n, φ(n)) = 1.
    #[error("the key proof does not hold for this Paillier modulus")]
    InvalidProof,
    /// The bytes did not come from [`crate::SecretKey::to_bytes`].
    #[error("the stored Paillier secret key is damaged")]
    InvalidSecretKey,
    /// A ciphertext is n² or more.
    #[error("a ciphertext is not below the square of the modulus")]
    CiphertextOutOfRange,
    /// A ciphertext shares a factor with n.
    #[error("a ciphertext is not a unit")]
    CiphertextNotUnit,
    /// A packing was asked for sizes that it cannot hold.
    #[error("a packing takes 1 to 65536 rows, 1 to 65536 columns and 1 to 43 vectors")]
    InvalidShape,
    /// The matrix does not have the packing's number of rows.
    #[error("the matrix has {actual} rows, but the packing has {expected}")]
    RowCount {
        /// The packing's rows.
        expected: usize,
        /// The matrix's rows.
        actual: usize,
    },
    /// An element's column or value is out of range.
    #[error("row {0} of the matrix has an entry outside its columns, or a value outside 1 to 15")]
    InvalidElement(usize),
    /// A row's products could overflow their slot.
    #[error("row {0} of the matrix has a squared length above 2047")]
    RowTooLong(usize),
}

/// The result of anything in this crate that can refuse its input.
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
