//! The top-k circuit against a plain sort.

mod common;

use common::{Random, bits, number};
use veilway_circuits::{Circuit, index_bits, top_k, top_k_of_bins};

type Distances<'a> = &'a dyn Fn(&mut Random, usize) -> u64;

/// Splits the distances into random shares, about half of which wrap around when added.
fn nearest(circuit: &Circuit, distances: &[u64], width: usize, random: &mut Random) -> Vec<usize> {
    let masks: Vec<_> = distances.iter().map(|_| random.below(1 << width)).collect();
    let rest = (distances.iter().zip(&masks)).map(|(sum, &mask)| sum.wrapping_sub(mask));
    let words = masks.iter().copied().chain(rest);
    let inputs: Vec<_> = words.flat_map(|word| bits(word, width)).collect();
    let outputs = circuit.evaluate_plain(&inputs);
    let indices = outputs.chunks(index_bits(distances.len()));
    indices.map(|index| number(index) as usize).collect()
}

fn sorted(distances: &[u64], k: usize) -> Vec<usize> {
    let mut indices: Vec<_> = (0..distances.len()).collect();
    indices.sort_by_key(|&index| (distances[index], index));
    indices.truncate(k);
    indices
}

fn assert_matches_a_sort(rows: usize, k: usize, width: usize, repeats: usize) {
    let circuit = top_k(rows, k, width);
    assert_eq!(circuit.inputs(), 2 * rows * width);
    let mut random = Random::new((rows * 8 + k) as u64);
    let largest = (1 << width) - 1;
    for _ in 0..repeats {
        let cluster = random.below(rows as u64) as usize;
        let kinds: [Distances; 6] = [
            &|random, _| random.below(largest + 1),
            &|random, _| random.below(2),
            &|_, _| largest,
            &|random, _| largest - u64::from(random.below(rows as u64) < 2),
            &|_, row| (rows - row) as u64 & largest,
            &|random, row| (row.abs_diff(cluster) as u64 / 4 + random.below(3)).min(largest),
        ];
        for (kind, draw) in kinds.iter().enumerate() {
            let distances: Vec<_> = (0..rows).map(|row| draw(&mut random, row)).collect();
            assert_eq!(
                nearest(&circuit, &distances, width, &mut random),
                sorted(&distances, k),
                "{rows} rows, k = {k}, width {width}, kind {kind}"
            );
        }
    }
}

#[test]
fn every_small_size_and_k_matches_a_sort() {
    for rows in 1..=70 {
        for k in 1..=rows.min(7) {
            assert_matches_a_sort(rows, k, [1, 3, 12][rows % 3], 8);
        }
    }
}

#[test]
fn only_the_smallest_of_each_bin_is_ranked() {
    let mut random = Random::new(0);
    for k in 1..=7 {
        let circuit = top_k_of_bins(48, 2, k, 7);
        for bound in [1, 2, 5, 128].repeat(20) {
            let distances = Vec::from_iter((0..48).map(|_| random.below(bound)));
            let mut ranking = sorted(&distances, 48);
            let mut is_seen = [false; 12];
            ranking.retain(|row| !std::mem::replace(&mut is_seen[row / 4], true));
            assert_eq!(nearest(&circuit, &distances, 7, &mut random), ranking[..k]);
        }
    }
    assert!(top_k_of_bins(48, 2, 3, 7).and_gates() <= 1_308);
}

#[test]
fn venue_sizes_match_a_sort() {
    for rows in [127, 128, 129, 505, 513, 933] {
        for k in 1..=7 {
            assert_matches_a_sort(rows, k, 12, 3);
        }
    }
    assert_matches_a_sort(505, 3, 16, 3);
}

#[test]
fn the_largest_size_matches_a_sort() {
    assert_matches_a_sort(10_000, 7, 12, 1);
}

#[test]
fn every_pattern_of_ties_in_seven_rows_matches_a_sort() {
    let mut random = Random::new(0);
    for k in 1..=7 {
        let circuit = top_k(7, k, 2);
        for pattern in 0..1 << 14 {
            let distances: Vec<_> = (0..7).map(|row| pattern >> (2 * row) & 3).collect();
            let found = nearest(&circuit, &distances, 2, &mut random);
            assert_eq!(found, sorted(&distances, k));
        }
    }
}

#[test]
fn a_k_beyond_the_rows_ranks_them_all() {
    assert_matches_a_sort(3, 7, 12, 4);
    assert_eq!(top_k(0, 3, 12).outputs(), 0);
    assert_eq!(top_k(5, 0, 12).outputs(), 0);
}

#[test]
fn indices_are_just_wide_enough() {
    let widths = [0, 1, 2, 3, 4, 5, 512, 513, 10_000].map(index_bits);
    assert_eq!(widths, [1, 1, 1, 2, 2, 3, 9, 10, 14]);
}

#[test]
fn the_reference_venue_stays_within_its_budget() {
    let circuit = top_k(505, 3, 12);
    assert!(circuit.and_gates() <= 27_500, "{circuit:?}");
    assert!(
        circuit.registers() <= circuit.inputs() * 5 / 4,
        "{circuit:?}"
    );
}
