//! The side that holds one label per wire.

use bytemuck::{cast_slice, cast_slice_mut};
use veilway_blocks::{Block, TweakableHash};
use veilway_circuits::{AndGate, Circuit};

use crate::tables::{table_bytes, tweak};
use crate::{Error, labels};

/// AND gates per batch. Each hashes one label of each operand.
const BATCH: usize = TweakableHash::BATCH / 2;

/// Each output's active label, given each input's.
///
/// An output's value is its label's lowest bit XOR its decoding bit. Wrong tables or labels of
/// the right length are not detected: they give meaningless labels.
pub fn evaluate(circuit: &Circuit, tables: &[u8], labels: &[Block]) -> Result<Vec<Block>, Error> {
    if tables.len() != table_bytes(circuit) {
        return Err(Error::TableLength {
            expected: table_bytes(circuit),
            actual: tables.len(),
        });
    }
    if labels.len() != circuit.inputs() {
        return Err(Error::LabelCount {
            expected: circuit.inputs(),
            actual: labels.len(),
        });
    }
    let (blocks, _) = tables.as_chunks();
    let hash = TweakableHash::new(blocks[0].into());
    let (rows, _) = blocks[1..].as_chunks();

    let mut registers = labels::load(circuit, labels);
    let mut hashes = labels::scratch(2 * BATCH);
    let mut done = 0;
    for layer in circuit.layers() {
        labels::run_xors(&mut registers, layer.xors);
        for gates in layer.ands.chunks(BATCH) {
            let hashes = &mut hashes[..2 * gates.len()];
            gather(gates, &registers, cast_slice_mut(hashes));
            hash.hash(hashes, move |index| tweak(2 * done + index));
            combine(gates, &mut registers, cast_slice(hashes), &rows[done..]);
            done += gates.len();
        }
    }
    let outputs = circuit.output_operands().iter();
    Ok(outputs.map(|output| registers[output.register()]).collect())
}

/// Inversions are ignored here: they change what a label means, and not the label.
fn gather(gates: &[AndGate], registers: &[Block], labels: &mut [[Block; 2]]) {
    for (gate, labels) in gates.iter().zip(labels) {
        *labels = [
            registers[gate.left.register()],
            registers[gate.right.register()],
        ];
    }
}

fn combine(
    gates: &[AndGate],
    registers: &mut [Block],
    hashes: &[[Block; 2]],
    rows: &[[[u8; 16]; 2]],
) {
    for ((gate, &[left_hash, right_hash]), rows) in gates.iter().zip(hashes).zip(rows) {
        let (left, right) = (
            registers[gate.left.register()],
            registers[gate.right.register()],
        );
        let garbler_half = left_hash ^ Block::from(rows[0]).times_lsb(left);
        let evaluator_half = right_hash ^ (Block::from(rows[1]) ^ left).times_lsb(right);
        registers[gate.out as usize] = garbler_half ^ evaluator_half;
    }
}
