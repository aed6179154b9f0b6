//! Garbled runs against plain ones.

use veilway_blocks::{Block, Prg};
use veilway_circuits::{Builder, Circuit, Wire, top_k};
use veilway_garbling::{Error, Garbler, evaluate, table_bytes};

fn assert_matches_a_plain_run(circuit: &Circuit, seed: u8) {
    let mut prg = Prg::new([seed; 16].into());
    let bits = Vec::from_iter(prg.blocks(circuit.inputs()).into_iter().map(Block::lsb));
    let zeros = prg.blocks(circuit.inputs());
    let garbler = Garbler::new(&[seed; 32]);
    let offset = garbler.offset();
    let mut tables = Vec::new();
    let output_zeros = garbler.garble(circuit, &zeros, &mut tables);

    let active = |zeros: &[Block], bits: &[bool]| {
        let pairs = zeros.iter().zip(bits);
        Vec::from_iter(pairs.map(|(&zero, &bit)| zero ^ offset.times(bit)))
    };
    assert_eq!(
        evaluate(circuit, &tables, &active(&zeros, &bits)).unwrap(),
        active(&output_zeros, &circuit.evaluate_plain(&bits)),
    );
}

#[test]
fn random_circuits_match() {
    for seed in 0..40 {
        let mut builder = Builder::new();
        let mut wires = [builder.input_word(9), vec![Wire::FALSE, Wire::TRUE]].concat();
        for draw in Prg::new([seed; 16].into()).blocks(600) {
            let [left, right, kind, ..] = draw.to_bytes().map(usize::from);
            let (left, right) = (wires[left % wires.len()], wires[right % wires.len()]);
            wires.push(match kind % 4 {
                0 => builder.and(left, right),
                1 => builder.and(!left, right),
                2 => !builder.and(!left, !right),
                _ => builder.xor(left, !right),
            });
        }
        assert_matches_a_plain_run(&builder.finish(&wires), seed);
    }
}

#[test]
fn layers_longer_than_a_batch_match() {
    assert_matches_a_plain_run(&top_k(1100, 3, 12), 1);
}

#[test]
fn equal_gates_get_different_rows() {
    let mut builder = Builder::new();
    let word = builder.input_word(2000);
    let outputs = Vec::from_iter(word.chunks(2).map(|pair| builder.and(pair[0], pair[1])));
    let zeros = Prg::new(Block::ZERO).blocks(2).repeat(1000);
    let mut tables = Vec::new();
    Garbler::new(&[1; 32]).garble(&builder.finish(&outputs), &zeros, &mut tables);
    let rows = std::collections::HashSet::<_>::from_iter(tables.chunks(Block::BYTES));
    assert_eq!(rows.len(), 2001);
}

#[test]
fn tables_and_labels_of_the_wrong_size_are_refused() {
    let circuit = top_k(2, 1, 2);
    let (tables, labels) = (vec![0; table_bytes(&circuit)], [Block::ZERO; 8]);
    let short_tables = evaluate(&circuit, &tables[1..], &labels);
    assert!(matches!(short_tables, Err(Error::TableLength { .. })));
    let few_labels = evaluate(&circuit, &tables, &labels[1..]);
    assert!(matches!(few_labels, Err(Error::LabelCount { .. })));
}
