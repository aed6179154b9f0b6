//! A garbled decision, whose inputs are the device's by OT and then the platform's.

use veilway_blocks::Block;
use veilway_circuits::Circuit;
use veilway_garbling::Garbler;
use veilway_ot::{ReceiverKeys, SenderKeys};
use zeroize::Zeroizing;

use super::messages;
use crate::labels::{Labels, expand_labels, flip};
use crate::{Result, Seed, derive};

pub(super) struct Garbled {
    corrections: Vec<u8>,
    tables: Vec<u8>,
    label_seed: Seed,
    /// The labels that mean no and yes.
    pub outputs: Zeroizing<[Block; 2]>,
}

impl Garbled {
    /// The seed must serve this request alone.
    pub fn new(circuit: &Circuit, seed: &Seed, keys: SenderKeys, input: &[bool]) -> Self {
        let garbler = Garbler::new(&derive(seed, "garbler"));
        let label_seed = *derive(seed, "active labels");
        let offset = Zeroizing::new(garbler.offset());
        let (mut corrections, mut tables) = (Vec::new(), Vec::new());
        let theirs = Labels::new(keys.send_labels(*offset, &mut corrections));
        let own = flip(expand_labels(&label_seed, input.len()), &garbler, input);
        let zeros = Labels::new([&theirs[..], &own].concat());
        let no = Labels::new(garbler.garble(circuit, &zeros, &mut tables));
        Self {
            corrections,
            tables,
            label_seed,
            outputs: Zeroizing::new([no[0], no[0] ^ *offset]),
        }
    }

    pub fn message<'a>(&'a self, continuation: &'a [u8]) -> messages::Circuit<'a> {
        messages::Circuit {
            corrections: &self.corrections,
            tables: &self.tables,
            label_seed: self.label_seed,
            continuation,
        }
    }
}

/// The output label of `circuit`, of whose inputs the platform has `platform_bits`.
pub(super) fn evaluate(
    circuit: &Circuit,
    platform_bits: usize,
    keys: ReceiverKeys,
    garbled: &messages::Circuit,
) -> Result<[u8; 16]> {
    let own = Labels::new(keys.receive_labels(garbled.corrections)?);
    let theirs = expand_labels(&garbled.label_seed, platform_bits);
    let labels = Labels::new([&own[..], &theirs].concat());
    Ok(veilway_garbling::evaluate(circuit, garbled.tables, &labels)?[0].to_bytes())
}
