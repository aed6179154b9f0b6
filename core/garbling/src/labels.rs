//! The labels that a run of a circuit holds, one per register.

use veilway_blocks::Block;
use veilway_circuits::{Circuit, XorGate};
use zeroize::Zeroizing;

/// The registers before the first layer. `inputs` must hold one label per input.
///
/// The constant 0 has the all-zero label, which gives away nothing as no gate reads it.
pub(crate) fn load(circuit: &Circuit, inputs: &[Block]) -> Zeroizing<Box<[Block]>> {
    let mut registers = Vec::with_capacity(circuit.registers());
    registers.push(Block::ZERO);
    registers.extend_from_slice(inputs);
    registers.resize(circuit.registers(), Block::ZERO);
    Zeroizing::new(registers.into_boxed_slice())
}

/// Room for the hashes of one batch of AND gates.
pub(crate) fn scratch(blocks: usize) -> Zeroizing<Box<[Block]>> {
    Zeroizing::new(vec![Block::ZERO; blocks].into_boxed_slice())
}

/// Free XOR is the same for zero labels and for active ones.
#[inline]
pub(crate) fn run_xors(registers: &mut [Block], gates: &[XorGate]) {
    for gate in gates {
        registers[gate.out as usize] =
            registers[gate.left as usize] ^ registers[gate.right as usize];
    }
}
