//! Each back end against the portable one, and both against the plain model.

use veilway_blocks::Prg;
use zeroize::Zeroizing;

use crate::model::{Model, coefficient, widen};
use crate::ring::{Reflected, Spectrum, Unrolled};
use crate::{Backend, Basis, DEGREE, MAX_ROWS, MODULUS, Matrix, Plan, sampling};

fn backends() -> [Backend; 2] {
    [Backend::PORTABLE, Backend::fastest()]
}

/// One number in `sparsity` is from 0 to 15, and the others are 0.
fn numbers(seed: u8, count: usize, sparsity: usize) -> Vec<u8> {
    let blocks = Prg::new([seed; 16].into()).blocks(count).into_iter();
    let number = |draw: u128| u8::from(draw.is_multiple_of(sparsity as u128)) * (draw >> 124) as u8;
    blocks.map(|block| number(block.into())).collect()
}

#[test]
#[cfg(target_arch = "aarch64")]
fn phones_use_neon() {
    assert_eq!(Backend::fastest().name(), "neon");
}

#[test]
fn products_match_their_definition() {
    let draws = sampling::uniform(&[1; 32], 0).0;
    let cases = [
        (draws, sampling::secret(&[2; 32], 0)),
        ([MODULUS - 1; DEGREE].into(), [255; DEGREE].into()),
        ([MODULUS / 2; DEGREE].into(), [-255; DEGREE].into()),
    ];
    for (large, small) in &cases {
        let factors = (widen(&**large), widen(&**small));
        let plain = Vec::from_iter((0..DEGREE).map(|r| coefficient(&factors.0, &factors.1, r)));
        for backend in backends() {
            let whole = Spectrum::of(backend, large).times(backend, &Spectrum::of(backend, small));
            for (&found, plain) in whole.iter().zip(&plain) {
                assert!(found.abs() < MODULUS);
                assert_eq!((plain - i64::from(found)) % i64::from(MODULUS), 0);
            }
            let mut first = [0; MAX_ROWS];
            Unrolled::of(large).add_product(backend, &Reflected::of(small), &mut first);
            assert_eq!(first, plain[..MAX_ROWS]);
        }
    }
}

#[test]
fn secrets_and_noise_have_their_distributions() {
    let variance = |draws: &[i32]| draws.iter().map(|x| f64::from(x * x)).sum::<f64>() / 1024.0;
    let mut seen = Vec::new();
    for index in 0..4 {
        let (secret, mut noise) = (
            sampling::secret(&[3; 32], index),
            Zeroizing::new([0; DEGREE]),
        );
        sampling::add_noise(Backend::fastest(), &[3; 32], index, &mut noise);
        assert!((0.6..0.73).contains(&variance(&*secret)));
        assert!((9.0..12.0).contains(&variance(&*noise)));
        assert!(!seen.contains(&secret) && !seen.contains(&noise));
        seen.extend([secret, noise]);
    }
}

#[test]
fn shares_add_up_to_the_plain_model_on_every_back_end() {
    for (seed, (rows, columns)) in (0..).zip([(1, 1), (2, 1025), (47, 64), (48, 1792), (5, 700)]) {
        let entries = Vec::from_iter((0..rows).map(|row| numbers(row, columns, 4)));
        let vector = numbers(99, columns, columns / 8 + 1);
        let [portable, fastest] = backends().map(|backend| {
            let matrix = Matrix::on(backend, &[seed], &entries).unwrap();
            let (basis, ticket) = (
                Basis::on(backend, &[seed], matrix.plan()),
                matrix.ticket(&[seed; 32]),
            );
            let (query, ours) = basis.query(&[!seed; 32], &ticket, &vector).unwrap();
            let theirs = matrix.answer(&[seed; 32], &query).unwrap();
            assert_eq!(ticket.len(), matrix.plan().ticket_bytes());
            assert_eq!(query.len(), matrix.plan().query_bytes());
            (ticket, query, ours, theirs)
        });
        assert!(portable == fastest);

        let (ticket, query, ours, theirs) = fastest;
        let model = Model::new(&[seed], &entries);
        let sums = model.sums(&vector, (&[seed; 32], &ticket), (&[!seed; 32], &query));
        let shares = ours.iter().zip(theirs.iter());
        assert_eq!(
            Vec::from_iter(shares.map(|(ours, theirs)| i64::from((ours + theirs) % 128))),
            Vec::from_iter(sums.iter().map(|sum| sum.rounded))
        );
    }
}

#[test]
fn at_the_bound_the_noise_is_as_planned_and_far_from_wrapping() {
    // 118 × 120² is just under the bound.
    let entries = vec![vec![120; 118]; MAX_ROWS];
    let (matrix, model) = (
        Matrix::new(b"", &entries).unwrap(),
        Model::new(b"", &entries),
    );
    let (basis, mut squares) = (Basis::new(b"", matrix.plan()), Vec::new());
    assert_eq!(matrix.plan().group_rows(), 1);
    assert!(Plan::best(&vec![vec![120; 119]; MAX_ROWS]).is_none());
    for seed in 0..40 {
        // The two ends of the range: products of 0 and of 960.
        let mut vector = vec![0; 118];
        vector[0] = seed % 2 * 8;
        let ticket = matrix.ticket(&[seed; 32]);
        let (query, _) = basis.query(&[!seed; 32], &ticket, &vector).unwrap();
        for sum in model.sums(&vector, (&[seed; 32], &ticket), (&[!seed; 32], &query)) {
            assert!((1..127).contains(&sum.rounded));
            squares.push(sum.noise * sum.noise);
        }
    }
    let measured = squares.iter().sum::<f64>() / squares.len() as f64;
    let planned = matrix.plan().variances(&entries)[0];
    assert!((0.6..1.4).contains(&(measured / planned)), "{measured}");
}

#[test]
fn a_message_of_the_wrong_length_is_refused() {
    let matrix = Matrix::new(b"", &[vec![1, 2]]).unwrap();
    let (basis, ticket) = (Basis::new(b"", matrix.plan()), matrix.ticket(&[1; 32]));
    assert!(basis.query(&[2; 32], &ticket[1..], &[0, 0]).is_err());
    let (query, _) = basis.query(&[2; 32], &ticket, &[0, 0]).unwrap();
    assert!(
        matrix
            .answer(&[1; 32], &[&query[..], &[0]].concat())
            .is_err()
    );
}

#[test]
fn a_plan_that_would_waste_a_devices_bytes_is_refused() {
    assert!(Plan::new(48, 100_000, 1).is_some());
    for (rows, columns, group_rows) in [(48, 100_000, 48), (49, 1, 1), (1, 0, 1), (2, 1, 0)] {
        assert!(Plan::new(rows, columns, group_rows).is_none());
    }
}
