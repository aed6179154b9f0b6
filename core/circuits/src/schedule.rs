//! Turns a builder's nodes into a circuit: drops dead gates, sorts into layers, assigns registers.

use crate::builder::Node;
use crate::{AndGate, Circuit, Operand, Wire, XorGate};

pub(crate) fn schedule(nodes: Vec<Node>, inputs: &[Wire], outputs: &[Wire]) -> Circuit {
    let mut readers = count_readers(&nodes, outputs);
    let mut circuit = sort_into_layers(&nodes, &readers);
    drop(nodes);

    // The constant is never overwritten.
    readers[0] += 1;
    let mut registers = Registers::new(readers, inputs);
    for bounds in circuit.bounds.windows(2) {
        for gate in &mut circuit.xors[bounds[0][0]..bounds[1][0]] {
            gate.left = registers.read(gate.left as usize);
            gate.right = registers.read(gate.right as usize);
            gate.out = registers.write(gate.out as usize);
        }
        for gate in &mut circuit.ands[bounds[0][1]..bounds[1][1]] {
            gate.left = Operand::new(
                registers.read(gate.left.register()),
                gate.left.is_inverted(),
            );
            gate.right = Operand::new(
                registers.read(gate.right.register()),
                gate.right.is_inverted(),
            );
            gate.out = registers.write(gate.out as usize);
        }
    }
    circuit.outputs = outputs
        .iter()
        .map(|wire| Operand::new(registers.read(wire.node()), wire.is_inverted()))
        .collect();
    circuit.inputs = inputs.len();
    circuit.registers = registers.readers_left.len();
    circuit
}

/// How many outputs and live gates read each node. A node with no reader is dead.
fn count_readers(nodes: &[Node], outputs: &[Wire]) -> Vec<u32> {
    let mut readers = vec![0; nodes.len()];
    for wire in outputs {
        readers[wire.node()] += 1;
    }
    for (index, node) in nodes.iter().enumerate().rev() {
        if readers[index] > 0 && node.is_gate() {
            readers[node.left.node()] += 1;
            readers[node.right.node()] += 1;
        }
    }
    readers
}

/// A counting sort of the live gates by step. It is stable, so operands still precede their
/// gates. The result names nodes where a finished circuit names registers.
fn sort_into_layers(nodes: &[Node], readers: &[u32]) -> Circuit {
    let live = || {
        (0..)
            .zip(nodes.iter().zip(readers))
            .filter(|(_, (node, readers))| **readers > 0 && node.is_gate())
            .map(|(index, (node, _))| (index, node, node.step as usize))
    };

    let mut bounds = vec![[0; 2]];
    for (_, _, step) in live() {
        if bounds.len() < step / 2 + 2 {
            bounds.resize(step / 2 + 2, [0; 2]);
        }
        bounds[step / 2 + 1][step % 2] += 1;
    }
    let mut total = [0; 2];
    for bound in &mut bounds {
        total = [total[0] + bound[0], total[1] + bound[1]];
        *bound = total;
    }

    let mut xors = vec![XorGate::default(); total[0]];
    let mut ands = vec![AndGate::default(); total[1]];
    let mut next = bounds.concat();
    for (out, node, step) in live() {
        let (left, right) = (node.left.node() as u32, node.right.node() as u32);
        if step % 2 == 0 {
            xors[next[step]] = XorGate { left, right, out };
        } else {
            let left = Operand::new(left, node.left.is_inverted());
            let right = Operand::new(right, node.right.is_inverted());
            ands[next[step]] = AndGate { left, right, out };
        }
        next[step] += 1;
    }
    Circuit {
        inputs: 0,
        registers: 0,
        xors,
        ands,
        bounds,
        outputs: Vec::new(),
    }
}

/// Hands out registers, the most recently freed first, since that one is likeliest to be in cache.
struct Registers {
    /// Per node: its number of readers until it is written, and its register from then on.
    nodes: Vec<u32>,
    /// Per register: the reads that its value still awaits.
    readers_left: Vec<u32>,
    free: Vec<u32>,
}

impl Registers {
    fn new(readers: Vec<u32>, inputs: &[Wire]) -> Self {
        let mut registers = Self {
            nodes: readers,
            readers_left: Vec::new(),
            free: Vec::new(),
        };
        registers.write(Wire::FALSE.node());
        for input in inputs {
            registers.write(input.node());
        }
        registers
    }

    #[inline]
    fn read(&mut self, node: usize) -> u32 {
        let register = self.nodes[node];
        self.readers_left[register as usize] -= 1;
        if self.readers_left[register as usize] == 0 {
            self.free.push(register);
        }
        register
    }

    #[inline]
    fn write(&mut self, node: usize) -> u32 {
        let register = self.free.pop().unwrap_or_else(|| {
            self.readers_left.push(0);
            self.readers_left.len() as u32 - 1
        });
        self.readers_left[register as usize] = std::mem::replace(&mut self.nodes[node], register);
        register
    }
}
