//! Batches of residues, and their spread over lanes and cores.

use std::fmt;

use crypto_bigint::{BoxedUint, ConcatenatingMul, ConcatenatingSquare, NonZero, Resize};
use rayon::prelude::*;
use zeroize::Zeroizing;

use crate::engine::{Engine, Form, Operation};
use crate::{Backend, Error, limbs};

mod lookup;
mod products;

/// An odd modulus, which may be secret, prepared for one back end.
///
/// Methods that take [`Residues`] must be given ones that this modulus made.
pub struct Modulus {
    engine: Box<dyn Engine>,
    form: Form,
    /// m, where the modulus is m or m².
    root: Zeroizing<NonZero<BoxedUint>>,
    value: Zeroizing<NonZero<BoxedUint>>,
    /// The limbs of 1, R and R²: multiplying by them leaves, keeps and enters Montgomery form.
    radix_powers: [Zeroizing<Vec<u64>>; 3],
}

/// A batch of numbers in the internal form of one [`Modulus`].
#[derive(Clone)]
pub struct Residues {
    limbs: Zeroizing<Vec<u64>>,
    stride: usize,
}

impl Residues {
    fn len(&self) -> usize {
        self.limbs.len() / self.stride
    }

    fn get(&self, index: usize) -> &[u64] {
        &self.limbs[index * self.stride..][..self.stride]
    }
}

impl Modulus {
    /// The longest modulus supported.
    pub const MAX_BITS: u32 = 6144;

    /// Arithmetic modulo `value`, on the active back end.
    pub fn new(value: &BoxedUint) -> Result<Self, Error> {
        Self::new_on(Backend::active(), value)
    }

    /// Arithmetic modulo `root`², which is faster than passing the square to [`Self::new`].
    pub fn square_of(root: &BoxedUint) -> Result<Self, Error> {
        Self::square_of_on(Backend::active(), root)
    }

    /// [`Self::new`] on a given back end.
    pub fn new_on(backend: Backend, value: &BoxedUint) -> Result<Self, Error> {
        Self::prepare(backend, value, Form::Plain)
    }

    /// [`Self::square_of`] on a given back end.
    pub fn square_of_on(backend: Backend, root: &BoxedUint) -> Result<Self, Error> {
        Self::prepare(backend, root, Form::Square)
    }

    fn prepare(backend: Backend, root: &BoxedUint, form: Form) -> Result<Self, Error> {
        let bits = root.bit_width();
        if bits < 2 || !root.bit(0).to_bool() {
            return Err(Error::InvalidModulus);
        }
        if bits > Self::MAX_BITS / form.digits() as u32 {
            return Err(Error::ModulusTooLong);
        }
        let root = root.resize_unchecked(bits);
        let value = match form {
            Form::Plain => root.clone(),
            Form::Square => root.concatenating_square(),
        };
        let nonzero = |odd: BoxedUint| Zeroizing::new(odd.into_nz().expect("odd is not zero"));
        let mut modulus = Self {
            engine: backend.engine(&root, form),
            form,
            root: nonzero(root),
            value: nonzero(value),
            radix_powers: Default::default(),
        };
        let radix_bits = modulus.engine.digit_limbs() as u32 * modulus.engine.limb_bits();
        modulus.radix_powers = [0, radix_bits, 2 * radix_bits].map(|shift| {
            let mut limbs = Zeroizing::new(vec![0; modulus.stride()]);
            modulus.split(
                &BoxedUint::one_with_precision(shift + 1).shl(shift),
                &mut limbs,
            );
            limbs
        });
        Ok(modulus)
    }

    /// Reduces `values`, which may have any size.
    pub fn import(&self, values: &[BoxedUint]) -> Residues {
        let mut batch = self.ones(values.len());
        let numbers = batch.limbs.par_chunks_mut(self.stride());
        numbers
            .zip(values)
            .for_each(|(limbs, value)| self.split(value, limbs));
        self.mul_each(&mut batch, |_| &self.radix_powers[2]);
        batch
    }

    /// The least non-negative representatives, all with the precision of the modulus.
    pub fn export(&self, batch: &Residues) -> Zeroizing<Vec<BoxedUint>> {
        let mut batch = batch.clone();
        self.mul_each(&mut batch, |_| &self.radix_powers[0]);
        let numbers = batch.limbs.par_chunks(self.stride());
        Zeroizing::new(numbers.map(|limbs| self.join(limbs)).collect())
    }

    /// A batch of `count` empty products.
    pub fn ones(&self, count: usize) -> Residues {
        Residues {
            limbs: Zeroizing::new(self.one().repeat(count)),
            stride: self.stride(),
        }
    }

    /// Multiplies each number by the factor at the same position.
    ///
    /// # Panics
    /// If the batches differ in length.
    pub fn mul(&self, batch: &mut Residues, factors: &Residues) {
        assert_eq!(batch.len(), factors.len(), "the batches differ in length");
        self.mul_each(batch, |index| factors.get(index));
    }

    /// Multiplies number i by `table[j]` for every j in `selections[i]`.
    ///
    /// Timing and memory access depend on `selections`.
    ///
    /// # Panics
    /// Unless there is one selection per number, and every index is within `table`.
    pub fn mul_selected(&self, batch: &mut Residues, table: &Residues, selections: &[Vec<usize>]) {
        assert_eq!(
            batch.len(),
            selections.len(),
            "each number needs one selection"
        );
        let mut work: Vec<_> = selections.iter().zip(self.numbers(batch)).collect();
        work.retain(|(selection, _)| !selection.is_empty());
        // A group takes as long as its longest selection, so similar lengths go together.
        work.sort_by_key(|(selection, _)| std::cmp::Reverse(selection.len()));
        let (selections, mut numbers): (Vec<_>, Vec<_>) = work.into_iter().unzip();

        let lanes = self.engine.lanes();
        let groups = numbers
            .par_chunks_mut(lanes)
            .zip(selections.par_chunks(lanes));
        groups.for_each(|(group, selections)| {
            let factor = &|lane: usize, step: usize| {
                let index = selections
                    .get(lane)
                    .and_then(|selection| selection.get(step));
                index.map_or(self.one(), |&index| table.get(index))
            };
            self.engine.apply(
                group,
                Operation::Mul {
                    steps: selections[0].len(),
                    factor,
                },
            );
        });
    }

    /// Raises each number to 2^`times`.
    pub fn square(&self, batch: &mut Residues, times: u32) {
        self.each_group(batch, |_, group| {
            self.engine.apply(group, Operation::Square { times })
        });
    }

    /// Raises each number to a secret exponent. The time depends on the exponent's precision.
    pub fn pow(&self, batch: &mut Residues, exponent: &BoxedUint) {
        self.each_group(batch, |_, group| {
            self.engine.apply(
                group,
                Operation::Pow {
                    exponent,
                    one: self.one(),
                },
            );
        });
    }

    /// Raises each number to an exponent that timing may reveal. The numbers stay secret.
    pub fn pow_public(&self, batch: &mut Residues, exponent: &BoxedUint) {
        self.each_group(batch, |_, group| {
            self.engine.apply(
                group,
                Operation::PowPublic {
                    exponent,
                    one: self.one(),
                },
            );
        });
    }

    fn stride(&self) -> usize {
        self.engine.digit_limbs() * self.form.digits()
    }

    fn one(&self) -> &[u64] {
        &self.radix_powers[1]
    }

    fn numbers<'a>(&self, batch: &'a mut Residues) -> Vec<&'a mut [u64]> {
        assert_eq!(
            batch.stride,
            self.stride(),
            "the batch belongs to another modulus"
        );
        batch.limbs.chunks_mut(batch.stride).collect()
    }

    /// Calls `work` with each register's worth of numbers, and the index of the first.
    fn each_group(&self, batch: &mut Residues, work: impl Fn(usize, &mut [&mut [u64]]) + Sync) {
        let lanes = self.engine.lanes();
        let mut numbers = self.numbers(batch);
        numbers
            .par_chunks_mut(lanes)
            .enumerate()
            .for_each(|(i, group)| work(i * lanes, group));
    }

    fn mul_each<'a>(&self, batch: &mut Residues, factor: impl Fn(usize) -> &'a [u64] + Sync) {
        self.each_group(batch, |first, group| {
            let count = group.len();
            let factor = &|lane: usize, _| factor(first + lane % count);
            self.engine
                .apply(group, Operation::Mul { steps: 1, factor });
        });
    }

    /// Writes the digits of `value`: a, or (a, b) with `value` ≡ a − b·m.
    fn split(&self, value: &BoxedUint, limbs: &mut [u64]) {
        let (low, high) = limbs.split_at_mut(self.engine.digit_limbs());
        let digits = Zeroizing::new(value.div_rem(&*self.root));
        let (quotient, remainder) = &*digits;
        limbs::split(remainder, self.engine.limb_bits(), low);
        if self.form == Form::Square {
            let negated = self.negate(quotient);
            limbs::split(&negated, self.engine.limb_bits(), high);
        }
    }

    /// The inverse of [`Self::split`], for digits that need not be fully reduced.
    fn join(&self, limbs: &[u64]) -> BoxedUint {
        let (low, high) = limbs.split_at(self.engine.digit_limbs());
        let digit = |limbs| Zeroizing::new(limbs::join(limbs, self.engine.limb_bits()));
        let mut sum = digit(low);
        if self.form == Form::Square {
            let upper = Zeroizing::new(self.negate(&digit(high)).concatenating_mul(&**self.root));
            sum = Zeroizing::new(upper.concatenating_add(&*sum));
        }
        sum.rem(&*self.value)
    }

    /// −`value` modulo m, from 1 to m.
    fn negate(&self, value: &BoxedUint) -> Zeroizing<BoxedUint> {
        let reduced = Zeroizing::new(value.rem(&*self.root));
        Zeroizing::new(self.root.wrapping_sub(&*reduced))
    }
}

impl fmt::Debug for Modulus {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Modulus").finish_non_exhaustive()
    }
}

impl fmt::Debug for Residues {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Residues")
            .field("len", &self.len())
            .finish_non_exhaustive()
    }
}

/// Raises each of `bases` to `exponent`, which stays secret, on the active back end.
///
/// Integers are big-endian. Each base and each result is as long as `modulus`.
pub fn powers(modulus: &[u8], exponent: &[u8], bases: &[u8]) -> Result<Vec<u8>, Error> {
    let width = modulus.len();
    let modulus = Modulus::new(&integer(modulus))?;
    if !bases.len().is_multiple_of(width) {
        return Err(Error::RaggedBases);
    }
    let bases: Vec<_> = bases
        .chunks(width)
        .map(BoxedUint::from_be_slice_vartime)
        .collect();
    let mut batch = modulus.import(&Zeroizing::new(bases));
    modulus.pow(&mut batch, &integer(exponent));

    let mut results = vec![0; batch.len() * width];
    for (result, value) in results.chunks_mut(width).zip(modulus.export(&batch).iter()) {
        let bytes = Zeroizing::new(value.to_le_bytes());
        result
            .iter_mut()
            .rev()
            .zip(bytes.iter())
            .for_each(|(to, from)| *to = *from);
    }
    Ok(results)
}

/// The precision, and so the time, depends only on the length of `bytes`.
fn integer(bytes: &[u8]) -> Zeroizing<BoxedUint> {
    Zeroizing::new(BoxedUint::from_be_slice_vartime(bytes))
}
