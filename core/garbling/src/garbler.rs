//! The side that makes the tables.

use bytemuck::{cast_slice, cast_slice_mut};
use veilway_blocks::{Block, TweakableHash};
use veilway_circuits::{AndGate, Circuit, Operand};
use zeroize::{Zeroize, Zeroizing};

use crate::labels;
use crate::tables::{table_bytes, tweak};

/// AND gates per batch. Each hashes both labels of both operands.
const BATCH: usize = TweakableHash::BATCH / 4;

/// The secrets of one garbled circuit.
pub struct Garbler {
    offset: Block,
    hash_key: Block,
}

impl Garbler {
    /// Derives the offset and the hash key. A seed must serve one circuit and one set of labels.
    pub fn new(seed: &[u8; 32]) -> Self {
        let mut keys = Zeroizing::new(blake3::derive_key("veilway garbling v1 keys", seed));
        keys[0] |= 1;
        let (blocks, _) = keys.as_chunks();
        Self {
            offset: blocks[0].into(),
            hash_key: blocks[1].into(),
        }
    }

    /// The XOR of any wire's two labels. Its lowest bit is set.
    pub fn offset(&self) -> Block {
        self.offset
    }

    /// Appends [`table_bytes`] bytes to `tables`, and returns each output's zero label, whose
    /// lowest bit is the decoding bit.
    ///
    /// `zero_labels` must be pseudorandom. The returned labels are as secret as the offset: that
    /// of a constant 1 is the offset.
    ///
    /// # Panics
    /// If there is not one zero label per input.
    pub fn garble(
        self,
        circuit: &Circuit,
        zero_labels: &[Block],
        tables: &mut Vec<u8>,
    ) -> Vec<Block> {
        assert_eq!(zero_labels.len(), circuit.inputs(), "one label per input");
        tables.reserve(table_bytes(circuit));
        tables.extend_from_slice(&self.hash_key.to_bytes());

        let hash = TweakableHash::new(self.hash_key);
        let inversions = Zeroizing::new([Block::ZERO, self.offset]);
        let mut registers = labels::load(circuit, zero_labels);
        let mut hashes = labels::scratch(4 * BATCH);
        let mut rows = [[Block::ZERO; 2]; BATCH];
        let mut half_gates = 0;
        for layer in circuit.layers() {
            labels::run_xors(&mut registers, layer.xors);
            for gates in layer.ands.chunks(BATCH) {
                let hashes = &mut hashes[..4 * gates.len()];
                gather(gates, &registers, &inversions, cast_slice_mut(hashes));
                hash.hash(hashes, move |index| tweak(half_gates + index / 2));
                combine(
                    gates,
                    &mut registers,
                    &inversions,
                    cast_slice(hashes),
                    &mut rows,
                );
                tables.extend_from_slice(cast_slice(&rows[..gates.len()]));
                half_gates += 2 * gates.len();
            }
        }
        (circuit.output_operands().iter())
            .map(|&output| zero_label(&registers, &inversions, output))
            .collect()
    }
}

impl Drop for Garbler {
    fn drop(&mut self) {
        self.offset.zeroize();
    }
}

/// `inversions` is zero and the offset: inverting a wire exchanges its labels. Whether an operand
/// is inverted is part of the circuit, so it is public.
#[inline(always)]
fn zero_label(registers: &[Block], inversions: &[Block; 2], operand: Operand) -> Block {
    registers[operand.register()] ^ inversions[usize::from(operand.is_inverted())]
}

fn gather(
    gates: &[AndGate],
    registers: &[Block],
    inversions: &[Block; 2],
    labels: &mut [[Block; 4]],
) {
    let offset = inversions[1];
    for (gate, labels) in gates.iter().zip(labels) {
        let left = zero_label(registers, inversions, gate.left);
        let right = zero_label(registers, inversions, gate.right);
        *labels = [left, left ^ offset, right, right ^ offset];
    }
}

fn combine(
    gates: &[AndGate],
    registers: &mut [Block],
    inversions: &[Block; 2],
    hashes: &[[Block; 4]],
    rows: &mut [[Block; 2]],
) {
    let offset = inversions[1];
    for ((gate, &[left_0, left_1, right_0, right_1]), rows) in gates.iter().zip(hashes).zip(rows) {
        let left = zero_label(registers, inversions, gate.left);
        let right = zero_label(registers, inversions, gate.right);
        let garbler_row = left_0 ^ left_1 ^ offset.times_lsb(right);
        let garbler_half = left_0 ^ garbler_row.times_lsb(left);
        let evaluator_half = right_0 ^ (right_0 ^ right_1).times_lsb(right);
        *rows = [garbler_row, right_0 ^ right_1 ^ left];
        registers[gate.out as usize] = garbler_half ^ evaluator_half;
    }
}
