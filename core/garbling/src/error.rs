//! Why a garbled circuit cannot be evaluated.

/// Tables or labels that do not fit the circuit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The tables are not [`table_bytes`](crate::table_bytes) long.
    #[error("the garbled tables have {actual} bytes, and the circuit needs {expected}")]
    TableLength {
        /// The length that the circuit needs.
        expected: usize,
        /// The length given.
        actual: usize,
    },
    /// There is not one label per input.
    #[error("there are {actual} input labels, and the circuit needs {expected}")]
    LabelCount {
        /// The circuit's number of inputs.
        expected: usize,
        /// The number of labels given.
        actual: usize,
    },
}
