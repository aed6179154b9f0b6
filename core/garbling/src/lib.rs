//! Half-gates garbling with free XOR (Zahur, Rosulek and Evans, Eurocrypt 2015).
//!
//! A wire's label for 1 is its label for 0 XOR the garbler's offset. The tables are the hash key,
//! then two blocks per AND gate in the order of the circuit's layers. Gate g hashes its left
//! operand under the tweak 2g and its right operand under 2g + 1.
//!
//! ```
//! use veilway_blocks::{Block, Prg};
//! use veilway_circuits::Builder;
//! use veilway_garbling::{Garbler, evaluate};
//!
//! let mut builder = Builder::new();
//! let (left, right) = (builder.input(), builder.input());
//! let both = builder.and(left, right);
//! let circuit = builder.finish(&[both]);
//!
//! // Real seeds are secret, and serve one circuit.
//! let garbler = Garbler::new(&[1; 32]);
//! let zeros = Prg::new(Block::from_bytes([2; 16])).blocks(2);
//! let ones: Vec<_> = zeros.iter().map(|&zero| zero ^ garbler.offset()).collect();
//! let mut tables = Vec::new();
//! let decoding_bit = garbler.garble(&circuit, &zeros, &mut tables)[0].lsb();
//!
//! assert!(evaluate(&circuit, &tables, &ones)?[0].lsb() ^ decoding_bit);
//! # Ok::<(), veilway_garbling::Error>(())
//! ```

mod error;
mod evaluator;
mod garbler;
mod labels;
mod tables;

pub use error::Error;
pub use evaluator::evaluate;
pub use garbler::Garbler;
pub use tables::table_bytes;
