//! The labels that a run of a circuit holds, one per slot.

use veilway_blocks::Block;
use veilway_circuits::{Circuit, XorGate};
use zeroize::Zeroizing;

/// The slots before the first layer. `inputs` must hold one label per input.
///
/// The constant 0 has the all-zero label, which gives away nothing as no gate reads it.
pub(crate) fn load(circuit: &Circuit, inputs: &[Block]) -> Zeroizing<Box<[Block]>> {
    let mut slots = Vec::with_capacity(circuit.slots());
    slots.push(Block::ZERO);
    slots.extend_from_slice(inputs);
    slots.resize(circuit.slots(), Block::ZERO);
    Zeroizing::new(slots.into_boxed_slice())
}

/// Room for the hashes of one batch of AND gates.
pub(crate) fn scratch(blocks: usize) -> Zeroizing<Box<[Block]>> {
    Zeroizing::new(vec![Block::ZERO; blocks].into_boxed_slice())
}

/// Free XOR is the same for zero labels and for active ones.
#[inline]
pub(crate) fn run_xors(slots: &mut [Block], gates: &[XorGate]) {
    for gate in gates {
        slots[gate.out as usize] = slots[gate.left as usize] ^ slots[gate.right as usize];
    }
}
