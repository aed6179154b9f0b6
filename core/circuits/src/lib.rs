//! Boolean circuits of XOR and AND gates: a builder, a schedule in layers, and top-k selection.
//!
//! XOR and NOT are free under garbling and under GMW, so everything here minimises AND gates.
//!
//! ```
//! use veilway_circuits::Builder;
//!
//! let mut builder = Builder::new();
//! let (left, right) = (builder.input_word(2), builder.input_word(2));
//! let less = builder.less_than(&left, &right);
//! let circuit = builder.finish(&[less]);
//!
//! assert_eq!(circuit.and_gates(), 2);
//! assert_eq!(circuit.evaluate_plain(&[true, false, false, true]), [true]); // 1 < 2
//! ```

mod bristol;
mod builder;
mod circuit;
mod lookup;
mod schedule;
mod shallow;
mod shuffle;
mod top_k;
mod wire;
mod words;

pub use bristol::Bristol;
pub use builder::Builder;
pub use circuit::{AndGate, Circuit, Layer, Operand, XorGate};
pub use shuffle::{route, switches};
pub use top_k::{index_bits, top_k, top_k_of_bins};
pub use wire::Wire;
