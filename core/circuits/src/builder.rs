//! Records gates, folding those whose result is already known.

use crate::{Circuit, Wire, schedule};

/// Builds a [`Circuit`]. A word is a slice of wires, low bit first.
pub struct Builder {
    nodes: Vec<Node>,
    inputs: Vec<Wire>,
}

/// A gate, or with [`Node::SOURCE`] an input or the constant. Operands precede their gate.
#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub left: Wire,
    pub right: Wire,
    /// The earliest step at which the gate can run: 2n for the XOR gates of layer n, and 2n + 1
    /// for its AND gates.
    pub step: u32,
}

impl Node {
    const SOURCE: Self = Self {
        left: Wire::FALSE,
        right: Wire::FALSE,
        step: 0,
    };

    /// Folding leaves no gate with a constant operand.
    pub fn is_gate(&self) -> bool {
        self.left != Wire::FALSE
    }
}

impl Default for Builder {
    fn default() -> Self {
        Self::new()
    }
}

impl Builder {
    /// An empty circuit.
    pub fn new() -> Self {
        Self {
            nodes: vec![Node::SOURCE],
            inputs: Vec::new(),
        }
    }

    /// The next input. Inputs keep their order, whether or not anything reads them.
    pub fn input(&mut self) -> Wire {
        let wire = self.push(Node::SOURCE);
        self.inputs.push(wire);
        wire
    }

    /// The next `width` inputs.
    pub fn input_word(&mut self, width: usize) -> Vec<Wire> {
        (0..width).map(|_| self.input()).collect()
    }

    /// `left ^ right`, which is free.
    #[inline]
    pub fn xor(&mut self, left: Wire, right: Wire) -> Wire {
        let invert = left.is_inverted() != right.is_inverted();
        let (left, right) = (Wire::of_node(left.node()), Wire::of_node(right.node()));
        let plain = match (left, right) {
            (Wire::FALSE, other) | (other, Wire::FALSE) => other,
            _ if left == right => Wire::FALSE,
            _ => {
                let step = self.first_layer(left, right);
                self.push(Node { left, right, step })
            }
        };
        plain.inverted_if(invert)
    }

    /// `left & right`.
    #[inline]
    pub fn and(&mut self, left: Wire, right: Wire) -> Wire {
        match (left, right) {
            (Wire::FALSE, _) | (_, Wire::FALSE) => Wire::FALSE,
            (Wire::TRUE, other) | (other, Wire::TRUE) => other,
            _ if left == right => left,
            _ if left == !right => Wire::FALSE,
            _ => {
                let step = self.first_layer(left, right) + 1;
                self.push(Node { left, right, step })
            }
        }
    }

    /// `left | right`, for one AND gate.
    pub fn or(&mut self, left: Wire, right: Wire) -> Wire {
        !self.and(!left, !right)
    }

    /// Drops the gates that no output depends on, and schedules the others.
    pub fn finish(self, outputs: &[Wire]) -> Circuit {
        schedule::schedule(self.nodes, &self.inputs, outputs)
    }

    /// The first step of the first layer that can read both wires.
    #[inline]
    fn first_layer(&self, left: Wire, right: Wire) -> u32 {
        let step = |wire: Wire| self.nodes[wire.node()].step;
        step(left).max(step(right)).next_multiple_of(2)
    }

    #[inline]
    fn push(&mut self, node: Node) -> Wire {
        self.nodes.push(node);
        Wire::of_node(self.nodes.len() - 1)
    }
}
