//! What the garbler and the evaluator agree on about the tables.

use veilway_blocks::Block;
use veilway_circuits::Circuit;

/// The length of a circuit's garbled tables, hash key included.
pub fn table_bytes(circuit: &Circuit) -> usize {
    Block::BYTES * (1 + 2 * circuit.and_gates())
}

/// The tweak of a half gate, counted from the start of the circuit.
#[inline(always)]
pub(crate) fn tweak(half_gate: usize) -> Block {
    Block::from(half_gate as u128)
}
