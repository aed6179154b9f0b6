//! The two sides' shares add up to the plain product.

use std::sync::LazyLock;

use veilway_paillier::{CIPHERTEXT_BYTES, Packing, SecretKey, encrypt_masks};

static KEY: LazyLock<SecretKey> = LazyLock::new(|| SecretKey::generate(&[1; 32]));

type Matrix = Vec<Vec<(u16, u8)>>;

fn draws(label: &str) -> impl FnMut() -> u16 + use<> {
    let mut reader = blake3::Hasher::new()
        .update(label.as_bytes())
        .finalize_xof();
    move || {
        let mut bytes = [0; 2];
        reader.fill(&mut bytes);
        u16::from_be_bytes(bytes)
    }
}

fn random_vectors(count: usize, columns: usize) -> Vec<Vec<u16>> {
    let mut draw = draws("vectors");
    (0..count)
        .map(|_| (0..columns).map(|_| draw() % 2048).collect())
        .collect()
}

/// Row i has i mod 10 elements, so some rows are empty and lanes finish at different times.
fn random_matrix(rows: usize, columns: u16) -> Matrix {
    let mut draw = draws("matrix");
    let mut element = move || (draw() % columns, (draw() % 15 + 1) as u8);
    (0..rows)
        .map(|row| (0..row % 10).map(|_| element()).collect())
        .collect()
}

fn assert_shares_add_up(matrix: &Matrix, vectors: &[Vec<u16>]) {
    let (public, mask_seed) = (KEY.public_key(), [3; 32]);
    let packing = Packing::new(matrix.len(), vectors[0].len(), vectors.len()).unwrap();
    let request = packing.encrypt(&KEY, vectors, &[2; 32]);
    let masks = encrypt_masks(public, &mask_seed, 0..packing.reply_ciphertexts());
    let reply = packing
        .multiply(public, matrix, &request, || masks)
        .unwrap();
    assert_eq!(request.len(), vectors[0].len() * CIPHERTEXT_BYTES);
    assert_eq!(
        reply.len(),
        matrix.len().div_ceil(43 / vectors.len()) * CIPHERTEXT_BYTES
    );

    let device = packing.decrypt(&KEY, &reply).unwrap();
    assert_eq!(device.len(), vectors.len());
    for (index, (vector, device)) in vectors.iter().zip(&device).enumerate() {
        let server = packing.mask_share(public, &mask_seed, index);
        assert!(device.iter().chain(&server).all(|&share| share < 2048));
        let sums: Vec<_> = device
            .iter()
            .zip(&server)
            .map(|(a, b)| u64::from(a + b) % 2048)
            .collect();
        let term = |&(column, value): &(u16, u8)| {
            u64::from(vector[usize::from(column)]) * u64::from(value)
        };
        let products: Vec<_> = matrix
            .iter()
            .map(|row| row.iter().map(term).sum::<u64>() % 2048)
            .collect();
        assert_eq!(sums, products, "vector {index} of {}", vectors.len());
    }
}

#[test]
fn every_way_of_packing_rows_is_exact() {
    for (rows, vectors) in [(21, 43), (5, 22), (11, 21), (19, 5), (90, 1), (3, 1)] {
        assert_shares_add_up(&random_matrix(rows, 11), &random_vectors(vectors, 11));
    }
}

#[test]
fn columns_in_several_blocks_are_all_counted() {
    let mut matrix = random_matrix(20, 520);
    matrix.push(vec![(0, 15), (511, 14), (512, 13), (519, 1)]);
    assert_shares_add_up(&matrix, &random_vectors(4, 520));
}

#[test]
fn the_largest_products_fit_their_slots() {
    // Repeating a column gives the largest sum of elements without 2047 encryptions.
    let heaviest = vec![(0, 1); 2047];
    let steepest = [vec![(1, 15); 9], vec![(0, 4), (0, 2), (1, 1), (1, 1)]].concat();
    let matrix = vec![heaviest.clone(), steepest, heaviest];
    for count in [43, 14] {
        assert_shares_add_up(&matrix, &vec![vec![2047; 2]; count]);
    }
}

#[test]
fn elements_are_taken_modulo_the_share_size() {
    let packing = Packing::new(1, 2, 1).unwrap();
    let request = |vector: [u16; 2]| packing.encrypt(&KEY, &[vector.to_vec()], &[2; 32]);
    assert_eq!(request([u16::MAX, 2048]), request([2047, 0]));
}
