//! Every back end against an unrelated big-number library.

use num_bigint::BigUint;
use veilway_bignum::{Backend, BoxedUint, Error, Modulus, Residues, powers};

/// Not a multiple of any back end's lanes.
const BATCH: usize = 11;

fn draw(label: &str, bits: usize) -> BigUint {
    let mut bytes = vec![0; bits.div_ceil(8)];
    let mut hasher = blake3::Hasher::new();
    let mut reader = hasher.update(label.as_bytes()).finalize_xof();
    reader.fill(&mut bytes);
    BigUint::from_bytes_be(&bytes) >> (8 * bytes.len() - bits)
}

fn ours(value: &BigUint) -> BoxedUint {
    BoxedUint::from_be_slice_vartime(&value.to_bytes_be())
}

/// A modulus under test, with its value for the oracle.
struct Case {
    modulus: Modulus,
    value: BigUint,
    name: String,
}

impl Case {
    /// Edge values, random ones, and one longer than the modulus.
    fn operands(&self, label: &str) -> Vec<BigUint> {
        let bits = self.value.bits() as usize;
        let mut values = vec![0u32.into(), 1u32.into(), &self.value - 1u32];
        values.push(draw(label, 2 * bits + 5));
        values.extend((values.len()..BATCH).map(|at| draw(&format!("{label}{at}"), bits)));
        values
    }

    fn import(&self, values: &[BigUint]) -> Residues {
        self.modulus
            .import(&Vec::from_iter(values.iter().map(ours)))
    }

    fn assert_holds(&self, batch: &Residues, expected: impl Iterator<Item = BigUint>) {
        let exported = self.modulus.export(batch);
        let actual = exported
            .iter()
            .map(|x| BigUint::from_bytes_be(&x.to_be_bytes()));
        let expected = expected.map(|x| x % &self.value);
        assert!(actual.eq(expected), "{}", self.name);
    }
}

/// Sizes on both sides of a tile's edge, and moduli of all ones, which carry the most.
fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for backend in [Backend::available(), vec![Backend::EMULATED_IFMA]].concat() {
        for bits in [2, 116, 117, 136, 137, 256, 257, 1536, 3072, 6144] {
            let one = BigUint::from(1u32);
            let random = draw("modulus", bits) | &one | &one << (bits - 1);
            for root in [random, (&one << bits) - 1u32] {
                cases.push(Case {
                    modulus: Modulus::new_on(backend, &ours(&root)).unwrap(),
                    value: root.clone(),
                    name: format!("{backend:?}, {bits} bits"),
                });
                if bits <= 3072 {
                    cases.push(Case {
                        modulus: Modulus::square_of_on(backend, &ours(&root)).unwrap(),
                        value: &root * &root,
                        name: format!("{backend:?}, the square of {bits} bits"),
                    });
                }
            }
        }
    }
    cases
}

#[test]
fn products_and_squares_match() {
    for case in cases() {
        let (left, mut right) = (case.operands("left"), case.operands("right"));
        right.rotate_left(2);
        let mut batch = case.import(&left);
        case.modulus.mul(&mut batch, &case.import(&right));
        let products = || left.iter().zip(&right).map(|(a, b)| a * b % &case.value);
        case.assert_holds(&batch, products());
        case.modulus.square(&mut batch, 3);
        case.assert_holds(&batch, products().map(|product| product.pow(8)));
    }
}

#[test]
fn secret_and_public_powers_match() {
    for case in cases() {
        let bases = case.operands("base");
        for exponent in [0u32.into(), 1u32.into(), 32u32.into(), draw("power", 131)] {
            let expected = Vec::from_iter(bases.iter().map(|x| x.modpow(&exponent, &case.value)));
            for raise in [Modulus::pow, Modulus::pow_public] {
                let mut batch = case.import(&bases);
                raise(&case.modulus, &mut batch, &ours(&exponent));
                case.assert_holds(&batch, expected.iter().cloned());
            }
        }
    }
}

#[test]
fn selections_of_uneven_length_match() {
    for case in cases() {
        let table = case.operands("table");
        let selection = |row: usize| Vec::from_iter((0..row % 5).map(|at| 1 + (row + at) % 10));
        let selections = Vec::from_iter((0..BATCH).map(selection));
        let mut batch = case.modulus.ones(BATCH);
        (case.modulus).mul_selected(&mut batch, &case.import(&table), &selections);
        let product = |selection: &Vec<usize>| selection.iter().map(|&at| &table[at]).product();
        case.assert_holds(&batch, selections.iter().map(product));
    }
}

#[test]
fn products_of_powers_match() {
    for (case, bits) in cases().iter().zip([128, 9, 1].into_iter().cycle()) {
        let (mut starts, bases) = (case.operands("start"), case.operands("base"));
        starts.rotate_left(5);
        let exponent = |row: usize, term: usize| draw(&format!("{row} {term}"), bits);
        let base = |row: usize, term: usize| 1 + (row + term) % (BATCH - 1);
        let (mut batch, table) = (case.import(&starts), case.import(&bases));
        let exponents = Vec::from_iter((0..2 * BATCH).map(|at| exponent(at / 2, at % 2)));
        (case.modulus).pow_product(&mut batch, bits as u32, 2, |row, term| {
            let exponent = u128::try_from(&exponents[2 * row + term]).unwrap();
            (&table, base(row, term), exponent)
        });
        let expected = Vec::from_iter(starts.iter().enumerate().map(|(row, start)| {
            let power = |term| bases[base(row, term)].modpow(&exponent(row, term), &case.value);
            start.modpow(&(BigUint::from(1u32) << bits), &case.value) * power(0) * power(1)
        }));
        case.assert_holds(&batch, expected.into_iter());

        let whole = [bases[1..].iter().product()];
        case.assert_holds(
            &case.modulus.product(&case.import(&bases[1..])),
            whole.into_iter(),
        );
    }
}

#[test]
fn secret_lookups_match() {
    for case in cases().iter().filter(|case| case.value.bits() > 100) {
        let table = Vec::from_iter(case.operands("table").iter().map(|x| x % &case.value));
        let choices = Vec::from_iter((0..BATCH as u8).map(|row| 1 + row * 7 % 10));
        let mut batch = case.modulus.ones(BATCH);
        (case.modulus).mul_chosen(&mut batch, &case.import(&table), &choices);
        case.assert_holds(
            &batch,
            choices.iter().map(|&at| table[usize::from(at)].clone()),
        );
        if !case.name.contains("square") {
            let candidates = Vec::from_iter(table.iter().map(ours));
            assert_eq!(*case.modulus.positions(&batch, &candidates), choices);
        }
    }
}

#[test]
fn a_full_length_power_matches() {
    let modulus = draw("modulus", 6144) | BigUint::from(1u32) | BigUint::from(1u32) << 6143;
    let (exponent, base) = (draw("exponent", 6144), &modulus - 2u32);
    let [m, e, b] = [&modulus, &exponent, &base].map(BigUint::to_bytes_be);
    let result = BigUint::from_bytes_be(&powers(&m, &e, &b).unwrap());
    assert_eq!(result, base.modpow(&exponent, &modulus));
}

#[test]
fn unusable_inputs_are_refused() {
    for modulus in [0, 1, 4] {
        assert_eq!(powers(&[modulus], &[1], &[1]), Err(Error::InvalidModulus));
    }
    assert_eq!(powers(&[255; 769], &[1], &[]), Err(Error::ModulusTooLong));
    assert_eq!(powers(&[1, 1], &[1], &[1; 3]), Err(Error::RaggedBases));
}
