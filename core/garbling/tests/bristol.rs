//! The standards' test vectors through garbled circuits, if the published ones are beside the checkout.

use std::fs::File;
use std::io::read_to_string;

use flate2::read::GzDecoder;
use veilway_blocks::{Block, Prg};
use veilway_circuits::Bristol;
use veilway_garbling::{Garbler, evaluate};

/// A value's first wire is its lowest bit.
fn bits(hex: &str) -> impl Iterator<Item = bool> {
    let digits = hex.chars().rev().map(|digit| digit.to_digit(16).unwrap());
    digits.flat_map(|digit| (0..4).map(move |bit| digit >> bit & 1 == 1))
}

fn assert_gives(name: &str, inputs: [&str; 2], expected: &str) {
    let Ok(file) = File::open(format!("../../../shared/data/circuits/{name}.txt.gz")) else {
        return eprintln!("Skipped: {name} is not in ../shared");
    };
    let circuit = Bristol::parse(&read_to_string(GzDecoder::new(file)).unwrap())
        .unwrap()
        .circuit;
    let (garbler, mut tables) = (Garbler::new(&[1; 32]), Vec::new());
    let (offset, zeros) = (
        garbler.offset(),
        Prg::new(Block::ZERO).blocks(circuit.inputs()),
    );
    let output_zeros = garbler.garble(&circuit, &zeros, &mut tables);
    let active = |zeros: &[Block], bits: Vec<bool>| {
        Vec::from_iter(
            zeros
                .iter()
                .zip(bits)
                .map(|(&zero, bit)| zero ^ offset.times(bit)),
        )
    };
    let labels = active(&zeros, inputs.into_iter().flat_map(bits).collect());
    assert_eq!(
        evaluate(&circuit, &tables, &labels).unwrap(),
        active(&output_zeros, bits(expected).collect())
    );
}

#[test]
fn aes_128_gives_the_vector_of_fips_197() {
    let inputs = [
        "000102030405060708090a0b0c0d0e0f",
        "00112233445566778899aabbccddeeff",
    ];
    assert_gives("aes_128", inputs, "69c4e0d86a7b0430d8cdb78070b4c55a");
}

#[test]
fn sha_256_gives_the_digest_of_abc() {
    let initial = "6a09e667bb67ae853c6ef372a54ff53a510e527f9b05688c1f83d9ab5be0cd19";
    let digest = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    assert_gives(
        "sha256",
        [&format!("61626380{:0120x}", 24), initial],
        digest,
    );
}
