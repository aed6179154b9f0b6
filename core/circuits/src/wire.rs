//! A bit of a circuit under construction.

use std::ops::Not;

/// A constant, an input or a gate's result, possibly inverted. `!wire` costs nothing.
///
/// A wire other than a constant means something only to the builder that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wire(u32);

impl Wire {
    /// The constant 0.
    pub const FALSE: Self = Self(0);

    /// The constant 1.
    pub const TRUE: Self = Self(1);

    /// The constant `bit`.
    pub fn constant(bit: bool) -> Self {
        Self(u32::from(bit))
    }

    pub(crate) fn of_node(node: usize) -> Self {
        Self(u32::try_from(node * 2).expect("a circuit has fewer than 2^31 wires"))
    }

    pub(crate) fn node(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub(crate) fn is_inverted(self) -> bool {
        self.0 & 1 == 1
    }

    pub(crate) fn inverted_if(self, invert: bool) -> Self {
        Self(self.0 ^ u32::from(invert))
    }
}

impl Not for Wire {
    type Output = Self;

    fn not(self) -> Self {
        self.inverted_if(true)
    }
}
