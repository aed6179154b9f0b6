//! The plain model: what two shares must add up to, from D·f in integers and the noise of a run.
//!
//! It multiplies with another transform and reads messages bit by bit. Of the crate's own code it
//! uses only the polynomials that seeds stand for.

use veilway_ntt::Ntt;
use zeroize::Zeroizing;

use crate::ring::Spectrum;
use crate::{Backend, Basis, Plan, Seed, sampling};

const N: usize = 1024;
const Q: i64 = 2_056_193;
const DELTA: i64 = 2_008;

/// A matrix in the clear.
pub struct Model {
    ntt: Ntt,
    entries: Vec<Vec<u8>>,
    plan: Plan,
    uniform: Vec<Vec<i64>>,
    hints: Vec<Vec<i64>>,
}

/// What one row comes to.
pub struct Sum {
    /// D·f.
    pub product: i64,
    /// The noise on it.
    pub noise: f64,
    /// The two shares' sum as an integer. Outside 0 to 127, the real one has wrapped.
    pub rounded: i64,
}

impl Model {
    /// Takes what [`crate::Matrix::new`] does.
    pub fn new(name: &[u8], entries: &[Vec<u8>]) -> Self {
        let (plan, backend) = (Plan::best(entries).unwrap(), Backend::PORTABLE);
        let one = Zeroizing::new(std::array::from_fn(|at| i32::from(at == 0)));
        let one = Spectrum::of(backend, &one);
        let basis = Basis::on(backend, name, plan);
        let uniform = basis.uniform.iter();
        let mut model = Self {
            ntt: Ntt::new(Q as u64, N),
            entries: entries.to_vec(),
            plan,
            uniform: Vec::from_iter(uniform.map(|a| widen(&*a.times(backend, &one)))),
            hints: Vec::new(),
        };
        for group in 0..plan.groups() {
            let mut hint = vec![0; N];
            for block in 0..plan.blocks() {
                let term = model.times(&model.uniform[1 + block], &model.block(group, block));
                hint = Vec::from_iter(hint.iter().zip(term).map(|(sum, term)| sum + term));
            }
            model.hints.push(hint);
        }
        model
    }

    /// Each row's sum in a run, given each side's seed and message.
    ///
    /// # Panics
    /// If a message is not what it should be plus a little noise.
    pub fn sums(&self, vector: &[u8], ticket: (&Seed, &[u8]), query: (&Seed, &[u8])) -> Vec<Sum> {
        let (e, s) = (self.plan.group_rows, widen(&*sampling::secret(query.0, 0)));
        let query_noise = self.query_noise(vector, &s, query.1);
        let mut sums = Vec::new();
        for (group, h) in read(ticket.1, 13).chunks(N).enumerate() {
            let u = widen(&*sampling::secret(ticket.0, group));
            // In 8,192ths, which is what rounding to 13 bits leaves.
            let exact = self.times(&self.uniform[0], &u).into_iter();
            let errors = (exact.zip(&self.hints[group]).zip(h))
                .map(|((mask, hint), h)| centre(h * Q - (mask + hint) * 8192, Q * 8192));
            let ticket_noise = Vec::from_iter(errors);
            assert!(ticket_noise.iter().all(|noise| noise.abs() <= 147 * 8192));

            let blocks = (0..self.plan.blocks()).map(|block| self.block(group, block));
            let smalls = Vec::from_iter([u].into_iter().chain(blocks));
            for (r, row) in self.entries.iter().skip(group * e).take(e).enumerate() {
                let terms = row.iter().zip(vector);
                let product: i64 = terms.map(|(&d, &f)| i64::from(d) * i64::from(f)).sum();
                let terms = query_noise.iter().zip(&smalls);
                let from_query: i64 = terms.map(|(noise, p)| coefficient(noise, p, r)).sum();
                let noise = coefficient(&ticket_noise, &s, r) - from_query * 8192;
                // What the device's share drops is lost before the platform's is rounded.
                let dropped = coefficient(h, &s, r).rem_euclid(64) * Q;
                let total = (992 - product) * DELTA * 8192 + noise - dropped;
                sums.push(Sum {
                    product,
                    noise: noise as f64 / (DELTA * 8192) as f64,
                    rounded: total.div_euclid(64 * Q) + 1,
                });
            }
        }
        sums
    }

    fn query_noise(&self, vector: &[u8], s: &[i64], query: &[u8]) -> Vec<Vec<i64>> {
        let (e, samples) = (self.plan.group_rows, read(query, 18));
        let mut exact = Vec::from_iter(self.uniform.iter().map(|a| self.times(a, s)));
        for (column, &value) in vector.iter().enumerate() {
            exact[1 + column / (N / e)][column % (N / e) * e] += DELTA * i64::from(value);
        }
        let error = |(b, exact): (&i64, &i64)| centre(((b * Q + (1 << 17)) >> 18) - exact, Q);
        let errors = (samples.chunks(N).zip(&exact))
            .map(|(sample, exact)| Vec::from_iter(sample.iter().zip(exact).map(error)));
        let errors = Vec::from_iter(errors);
        assert!(errors.iter().flatten().all(|noise| noise.abs() <= 25));
        errors
    }

    fn block(&self, group: usize, block: usize) -> Vec<i64> {
        let (e, mut p) = (self.plan.group_rows, vec![0; N]);
        for (r, row) in self.entries.iter().skip(group * e).take(e).enumerate() {
            for (j, &entry) in row.iter().skip(block * (N / e)).take(N / e).enumerate() {
                let power = r as i64 - (j * e) as i64;
                let sign = if power < 0 { -1 } else { 1 };
                p[power.rem_euclid(N as i64) as usize] += sign * i64::from(entry);
            }
        }
        p
    }

    fn times(&self, left: &[i64], right: &[i64]) -> Vec<i64> {
        let [left, right] = [left, right].map(|factor| {
            let mut values = Vec::from_iter(factor.iter().map(|one| one.rem_euclid(Q) as u64));
            self.ntt.forward(&mut values);
            values
        });
        let mut values = Vec::from_iter(left.iter().zip(right).map(|(a, b)| a * b % Q as u64));
        self.ntt.backward(&mut values);
        Vec::from_iter(values.into_iter().map(|value| value as i64))
    }
}

/// Coefficient `r` of a product, by the definition.
pub(crate) fn coefficient(left: &[i64], right: &[i64], r: usize) -> i64 {
    let term = |i: usize| match i <= r {
        true => left[i] * right[r - i],
        false => -left[i] * right[N + r - i],
    };
    (0..N).map(term).sum()
}

pub(crate) fn widen(coefficients: &[i32]) -> Vec<i64> {
    coefficients.iter().map(|&one| one.into()).collect()
}

fn centre(number: i64, modulus: i64) -> i64 {
    (number + modulus / 2).rem_euclid(modulus) - modulus / 2
}

fn read(message: &[u8], width: usize) -> Vec<i64> {
    let bit = |at: usize| i64::from(message[at / 8] >> (at % 8) & 1);
    let number = |index: usize| (0..width).map(|at| bit(index * width + at) << at).sum();
    (0..message.len() * 8 / width).map(number).collect()
}
