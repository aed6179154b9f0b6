//! The garbled top-k circuit, from both sides.
//!
//! The tables come with two tags per output wire, which are hashes of its labels under a decoding
//! key. They say nothing until that key is released. After that they decode the output, and a
//! damaged or mismatched circuit gives an error where plain decoding bits would give a wrong fix.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError, Weak};

use veilway_blocks::Block;
use veilway_circuits::{Circuit, index_bits, top_k};
use veilway_garbling::{Garbler, evaluate};
use veilway_ot::{ReceiverKeys, SenderKeys};
use zeroize::Zeroizing;

use super::shape::DISTANCE_BITS;
use super::{Shape, messages};
use crate::labels::{Labels, expand_labels, flip};
use crate::{Error, Result, Seed, derive};

const TAG_BYTES: usize = 8;

pub(super) struct Selection {
    pub circuit: Circuit,
    rows: usize,
}

/// What the garbler sends, other than its own input labels.
#[derive(Default)]
pub(super) struct Garbled {
    pub corrections: Vec<u8>,
    pub tables: Vec<u8>,
    pub tags: Vec<u8>,
}

/// A circuit with all that opens it.
pub(super) struct Whole {
    garbled: Garbled,
    label_seed: Seed,
    decoding_key: Seed,
}

impl Whole {
    pub fn message(&self) -> messages::WholeCircuit<'_> {
        messages::WholeCircuit {
            circuit: self.garbled.message(),
            label_seed: self.label_seed,
            decoding_key: self.decoding_key,
        }
    }
}

impl Garbled {
    pub fn message(&self) -> messages::Circuit<'_> {
        messages::Circuit {
            corrections: &self.corrections,
            tables: &self.tables,
            tags: &self.tags,
        }
    }
}

impl Selection {
    /// The circuit must output indices into `rows` rows.
    pub fn new(circuit: Circuit, rows: usize) -> Self {
        Self { circuit, rows }
    }

    /// Venues of one shape share a circuit, which takes megabytes.
    pub fn of(shape: Shape) -> Arc<Self> {
        static IN_USE: LazyLock<Mutex<HashMap<Shape, Weak<Selection>>>> =
            LazyLock::new(Mutex::default);
        let mut in_use = IN_USE.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(selection) = in_use.get(&shape).and_then(Weak::upgrade) {
            return selection;
        }
        let circuit = top_k(shape.rows, shape.neighbours, DISTANCE_BITS);
        let selection = Arc::new(Self::new(circuit, shape.rows));
        in_use.retain(|_, selection| selection.strong_count() > 0);
        in_use.insert(shape, Arc::downgrade(&selection));
        selection
    }

    /// Garbles for an `input` that is already known. The circuit serves one step alone, so it
    /// depends on the `request`'s fields as well as on that step's `key`.
    pub fn garble_whole(
        &self,
        key: &Seed,
        request: [&[u8]; 2],
        transfers: SenderKeys,
        input: &[bool],
    ) -> Whole {
        let mut hasher = Zeroizing::new(blake3::Hasher::new_keyed(key));
        hasher.update(request[0]).update(request[1]);
        let seed = &Zeroizing::new(Seed::from(hasher.finalize()));
        let garbler = Garbler::new(&derive(seed, "garbler"));
        let (label_seed, decoding_key) =
            (*derive(seed, "active labels"), *derive(seed, "decoding"));
        let zeros = flip(expand_labels(&label_seed, input.len()), &garbler, input);
        Whole {
            garbled: self.garble(garbler, transfers, &zeros, &decoding_key),
            label_seed,
            decoding_key,
        }
    }

    /// The nearest rows, from the message of [`Self::garble_whole`].
    pub fn evaluate_whole(
        &self,
        keys: ReceiverKeys,
        whole: &messages::WholeCircuit,
    ) -> Result<Vec<usize>> {
        let own = Labels::new(keys.receive_labels(whole.circuit.corrections)?);
        let theirs = expand_labels(&whole.label_seed, own.len());
        let (tables, tags) = (whole.circuit.tables, whole.circuit.tags);
        self.evaluate(tables, tags, [&own, &theirs], &whole.decoding_key)
    }

    /// `transfers` carry the device's labels, and `own_zeros` are the garbler's zero labels.
    pub fn garble(
        &self,
        garbler: Garbler,
        transfers: SenderKeys,
        own_zeros: &[Block],
        decoding_key: &Seed,
    ) -> Garbled {
        let (mut garbled, offset) = (Garbled::default(), Zeroizing::new(garbler.offset()));
        let device_zeros = Labels::new(transfers.send_labels(*offset, &mut garbled.corrections));
        let zeros = Labels::new([&device_zeros, own_zeros].concat());
        let outputs = Labels::new(garbler.garble(&self.circuit, &zeros, &mut garbled.tables));
        for (wire, &zero) in outputs.iter().enumerate() {
            garbled.tags.extend(tag(decoding_key, wire, zero));
            garbled.tags.extend(tag(decoding_key, wire, zero ^ *offset));
        }
        garbled
    }

    /// The nearest rows. `labels` are the device's and then the garbler's.
    pub fn evaluate(
        &self,
        tables: &[u8],
        tags: &[u8],
        labels: [&[Block]; 2],
        decoding_key: &Seed,
    ) -> Result<Vec<usize>> {
        let outputs = Labels::new(evaluate(
            &self.circuit,
            tables,
            &Labels::new(labels.concat()),
        )?);
        if tags.len() != outputs.len() * 2 * TAG_BYTES {
            return Err(Error::Malformed);
        }
        let width = index_bits(self.rows);
        let (mut rows, mut decodes) = (vec![0; outputs.len() / width], true);
        let pairs = tags.as_chunks::<TAG_BYTES>().0.as_chunks::<2>().0;
        for (wire, (&label, pair)) in outputs.iter().zip(pairs).enumerate() {
            let found = u64::from_le_bytes(tag(decoding_key, wire, label));
            let [is_zero, is_one] = pair.map(|tag| u64::from_le_bytes(tag) == found);
            decodes &= is_zero ^ is_one;
            rows[wire / width] |= usize::from(is_one) << (wire % width);
        }
        if decodes && rows.iter().all(|&row| row < self.rows) {
            Ok(rows)
        } else {
            Err(Error::Undecodable)
        }
    }
}

fn tag(key: &Seed, wire: usize, label: Block) -> [u8; TAG_BYTES] {
    let mut hasher = Zeroizing::new(blake3::Hasher::new_keyed(key));
    hasher
        .update(&(wire as u64).to_le_bytes())
        .update(&label.to_bytes());
    hasher.finalize().as_bytes().as_chunks().0[0]
}

/// The low `width` bits of each word, low bit first.
pub(super) fn bits(
    words: impl ExactSizeIterator<Item = u16>,
    width: usize,
) -> Zeroizing<Vec<bool>> {
    let mut bits = Zeroizing::new(Vec::with_capacity(words.len() * width));
    for word in words {
        bits.extend((0..width).map(|bit| word >> bit & 1 == 1));
    }
    bits
}

/// The device's input: `offset` − 2·share for each row.
pub(super) fn device_input(offset: u16, shares: &[u16]) -> Zeroizing<Vec<bool>> {
    bits(
        shares.iter().map(|share| offset.wrapping_sub(share << 1)),
        DISTANCE_BITS,
    )
}

pub(super) fn read_labels(bytes: &[u8]) -> Result<Labels> {
    match bytes.as_chunks() {
        (labels, []) => Ok(Labels::new(
            labels.iter().map(|&label| label.into()).collect(),
        )),
        _ => Err(Error::Malformed),
    }
}
