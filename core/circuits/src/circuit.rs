//! A finished circuit, as a program over reusable registers.

use std::fmt;

/// A circuit scheduled in layers, as few as its AND depth allows.
///
/// To run it, make [`registers`](Self::registers) values. Put the constant 0 in register 0 and the
/// inputs in the registers after it, run the [`layers`](Self::layers) in order, and read the
/// [`output_operands`](Self::output_operands). A register is reused once its value has been read
/// for the last time, which keeps the working set in cache.
#[derive(Clone, PartialEq, Eq)]
pub struct Circuit {
    pub(crate) inputs: usize,
    pub(crate) registers: usize,
    pub(crate) xors: Vec<XorGate>,
    pub(crate) ands: Vec<AndGate>,
    /// Where each layer starts in `xors` and in `ands`, then where the last one ends.
    pub(crate) bounds: Vec<[usize; 2]>,
    pub(crate) outputs: Vec<Operand>,
}

/// XOR gates to run in order, then AND gates.
///
/// No AND gate needs the result of another in its layer, so their operands may be read early and
/// in one batch. Their results must be written in order.
#[derive(Clone, Copy, Debug)]
pub struct Layer<'a> {
    /// The gates that run first.
    pub xors: &'a [XorGate],
    /// The gates that run second.
    pub ands: &'a [AndGate],
}

/// Writes the XOR of two registers to a third, which may be one of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct XorGate {
    /// The first register read.
    pub left: u32,
    /// The second register read.
    pub right: u32,
    /// The register written.
    pub out: u32,
}

/// Writes the AND of two operands to a register, which may be one of theirs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AndGate {
    /// The first operand.
    pub left: Operand,
    /// The second operand.
    pub right: Operand,
    /// The register written.
    pub out: u32,
}

/// A register's value or its inverse.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Operand(u32);

impl Operand {
    pub(crate) fn new(register: u32, inverted: bool) -> Self {
        Self(register << 1 | u32::from(inverted))
    }

    /// The register to read.
    #[inline]
    pub fn register(self) -> usize {
        (self.0 >> 1) as usize
    }

    /// Whether to invert what was read.
    #[inline]
    pub fn is_inverted(self) -> bool {
        self.0 & 1 == 1
    }
}

impl Circuit {
    /// The number of input bits.
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// The number of output bits.
    pub fn outputs(&self) -> usize {
        self.outputs.len()
    }

    /// The number of AND gates, which is what a circuit costs to send.
    pub fn and_gates(&self) -> usize {
        self.ands.len()
    }

    /// The number of XOR gates.
    pub fn xor_gates(&self) -> usize {
        self.xors.len()
    }

    /// The number of values that a run holds at once.
    pub fn registers(&self) -> usize {
        self.registers
    }

    /// The layers, in the order they run.
    pub fn layers(&self) -> impl ExactSizeIterator<Item = Layer<'_>> {
        self.bounds.windows(2).map(|bounds| Layer {
            xors: &self.xors[bounds[0][0]..bounds[1][0]],
            ands: &self.ands[bounds[0][1]..bounds[1][1]],
        })
    }

    /// Where the outputs are after the last layer.
    pub fn output_operands(&self) -> &[Operand] {
        &self.outputs
    }

    /// Runs the circuit on bits in the clear.
    ///
    /// # Panics
    /// If there is not one bit per input.
    pub fn evaluate_plain(&self, inputs: &[bool]) -> Vec<bool> {
        assert_eq!(inputs.len(), self.inputs, "one bit per input");
        let mut bits = vec![false; self.registers];
        bits[1..=self.inputs].copy_from_slice(inputs);
        let read =
            |bits: &[bool], operand: Operand| bits[operand.register()] ^ operand.is_inverted();
        for layer in self.layers() {
            for gate in layer.xors {
                bits[gate.out as usize] = bits[gate.left as usize] ^ bits[gate.right as usize];
            }
            for gate in layer.ands {
                bits[gate.out as usize] = read(&bits, gate.left) & read(&bits, gate.right);
            }
        }
        self.outputs.iter().map(|&out| read(&bits, out)).collect()
    }

    /// All that defines it, for a hash that is the same on every machine.
    pub fn words(&self) -> impl Iterator<Item = u32> {
        let counts = [self.inputs, self.bounds.len(), self.outputs.len()]
            .into_iter()
            .chain(self.bounds.iter().flatten().copied());
        (counts.map(|count| count as u32))
            .chain(
                self.xors
                    .iter()
                    .flat_map(|gate| [gate.left, gate.right, gate.out]),
            )
            .chain(
                self.ands
                    .iter()
                    .flat_map(|gate| [gate.left.0, gate.right.0, gate.out]),
            )
            .chain(self.outputs.iter().map(|output| output.0))
    }
}

impl fmt::Debug for Circuit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Circuit")
            .field("inputs", &self.inputs)
            .field("outputs", &self.outputs())
            .field("and_gates", &self.and_gates())
            .field("xor_gates", &self.xor_gates())
            .field("layers", &self.layers().len())
            .field("registers", &self.registers)
            .finish()
    }
}
