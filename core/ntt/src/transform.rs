//! The negacyclic number-theoretic transform, in SEAL's order: position k holds a(ψ^(2·rev(k) + 1)),
//! where ψ is the smallest primitive 2n-th root of one.

use crate::modulus::{Factor, Modulus};

pub struct Ntt {
    pub modulus: Modulus,
    /// ψ^rev(k) at k.
    roots: Vec<Factor>,
    inverse_degree: Factor,
}

impl Ntt {
    /// The prime must be 1 modulo 2·`degree`.
    pub fn new(prime: u64, degree: usize) -> Self {
        let (modulus, n) = (Modulus::new(prime), degree as u64);
        let powers = |start, ratio| {
            std::iter::successors(Some(start), move |&x| Some(modulus.mul(x, ratio)))
        };
        let candidates = (2..).map(|base| modulus.pow(base, (prime - 1) / (2 * n)));
        let root = { candidates }
            .find(|&root| modulus.pow(root, n) == prime - 1)
            .expect("half of all bases give one");
        let smallest = powers(root, modulus.mul(root, root))
            .take(degree)
            .fold(root, u64::min);
        let natural = Vec::from_iter(powers(1, smallest).take(degree));
        Self {
            modulus,
            roots: Vec::from_iter(
                (0..degree).map(|at| modulus.factor(natural[reverse(at, degree)])),
            ),
            inverse_degree: modulus.factor(modulus.invert(n)),
        }
    }

    pub fn forward(&self, values: &mut [u64]) {
        let modulus = self.modulus;
        for blocks in (0..values.len().ilog2()).map(|level| 1 << level) {
            for (block, &root) in values
                .chunks_mut(self.roots.len() / blocks)
                .zip(&self.roots[blocks..])
            {
                let (low, high) = block.split_at_mut(block.len() / 2);
                for (x, y) in low.iter_mut().zip(high) {
                    let turned = modulus.scale(*y, root);
                    (*x, *y) = (modulus.add(*x, turned), modulus.sub(*x, turned));
                }
            }
        }
    }

    /// A level's roots, backwards and negated, are their inverses.
    pub fn backward(&self, values: &mut [u64]) {
        let modulus = self.modulus;
        for blocks in (0..values.len().ilog2()).rev().map(|level| 1 << level) {
            let roots = self.roots[blocks..2 * blocks].iter().rev();
            for (block, &root) in values.chunks_mut(self.roots.len() / blocks).zip(roots) {
                let (low, high) = block.split_at_mut(block.len() / 2);
                for (x, y) in low.iter_mut().zip(high) {
                    (*x, *y) = (
                        modulus.add(*x, *y),
                        modulus.scale(*y + modulus.value - *x, root),
                    );
                }
            }
        }
        for value in values {
            *value = modulus.scale(*value, self.inverse_degree);
        }
    }
}

/// `index` with its log2(`degree`) bits in reverse.
pub fn reverse(index: usize, degree: usize) -> usize {
    index.reverse_bits() >> (usize::BITS - degree.ilog2())
}

#[test]
fn it_evaluates_at_the_odd_powers_of_the_smallest_root() {
    let (ntt, degree) = (Ntt::new(40_961, 16), 16);
    let root = (2..).find(|&x| ntt.modulus.pow(x, 16) == 40_960).unwrap();
    let polynomial = Vec::from_iter((0..16).map(|at| at * at * 151 + 7));
    let mut values = polynomial.clone();
    ntt.forward(&mut values);
    for (at, &value) in values.iter().enumerate() {
        let point = ntt.modulus.pow(root, 2 * reverse(at, degree) as u64 + 1);
        assert_eq!(
            value,
            polynomial
                .iter()
                .rfold(0, |sum, c| (sum * point + c) % 40_961)
        );
    }
    ntt.backward(&mut values);
    assert_eq!(values, polynomial);
}
