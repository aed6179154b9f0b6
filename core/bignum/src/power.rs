//! Windowed powers.

use crypto_bigint::{BoxedUint, CtEq, CtSelect, Word};

use crate::lanes::{Lanes, MAX_LANES};
use crate::ring::{Accumulator, Group};

/// Every step reads the whole table, so wider windows cost more than they save.
const SECRET_WINDOW: u32 = 5;

/// The same, for exponents of up to 128 bits.
const SHORT_WINDOW: u32 = 4;

impl<L: Lanes, const T: usize> Accumulator<'_, L, T> {
    /// Raises the value to `exponent`, revealing only the exponent's precision.
    pub(crate) fn pow(&mut self, exponent: &BoxedUint, one: &[u64]) {
        let base = self.value.clone();
        self.ring.load(&mut self.value, |_| one);
        let table = self.progression(&base, 1 << SECRET_WINDOW);
        let digit = |window| bits(exponent, window * SECRET_WINDOW, SECRET_WINDOW);

        let top = exponent.bits_precision().saturating_sub(1) / SECRET_WINDOW;
        select(
            self.ring.lanes,
            &table,
            [digit(top); MAX_LANES],
            &mut self.value,
        );
        let mut factor = base;
        for window in (0..top).rev() {
            self.square(SECRET_WINDOW);
            select(
                self.ring.lanes,
                &table,
                [digit(window); MAX_LANES],
                &mut factor,
            );
            self.mul(&factor);
        }
    }

    /// Straus's method: the terms share the value's `bits` squarings. Each lane has its own
    /// exponents, which stay secret.
    pub(crate) fn pow_product<'a>(
        &mut self,
        bits: u32,
        terms: usize,
        term: impl Fn(usize, usize) -> (&'a [u64], u128),
        one: &[u64],
    ) {
        let (start, mut factor) = (self.value.clone(), self.ring.zeros());
        let tables = Vec::from_iter((0..terms).map(|index| {
            self.ring.load(&mut factor, |lane| term(lane, index).0);
            self.ring.load(&mut self.value, |_| one);
            self.progression(&factor, 1 << SHORT_WINDOW)
        }));
        self.value = start;
        let mut remaining = bits;
        while remaining > 0 {
            let width = (remaining - 1) % SHORT_WINDOW + 1;
            remaining -= width;
            self.square(width);
            for (index, table) in tables.iter().enumerate() {
                let digit = |lane| (term(lane % L::COUNT, index).1 >> remaining) as u32;
                let digits = std::array::from_fn(|lane| digit(lane) & ((1 << width) - 1));
                select(self.ring.lanes, table, digits, &mut factor);
                self.mul(&factor);
            }
        }
    }

    /// Raises the value to `exponent` by sliding windows, which reveal it.
    pub(crate) fn pow_public(&mut self, exponent: &BoxedUint, one: &[u64]) {
        let length = exponent.bit_width_vartime();
        let cost = |width: &u32| (1 << (width - 1)) + length / (width + 1);
        let width = (1..=7).min_by_key(cost).expect("the range is not empty");

        let base = self.value.clone();
        self.square(1);
        let base_squared = std::mem::replace(&mut self.value, base);
        let odd_powers = self.progression(&base_squared, 1 << (width - 1));

        self.ring.load(&mut self.value, |_| one);
        let mut remaining = length;
        while remaining > 0 {
            if !exponent.bit_vartime(remaining - 1) {
                self.square(1);
                remaining -= 1;
                continue;
            }
            let start = remaining.saturating_sub(width);
            let window = bits(exponent, start, remaining - start);
            let zeros = window.trailing_zeros();
            self.square(remaining - start - zeros);
            self.mul(&odd_powers[(window >> (zeros + 1)) as usize]);
            remaining = start + zeros;
        }
    }

    /// The value times `ratio`^i for i under `count`. The value is left at the last of them.
    fn progression(&mut self, ratio: &Group<L, T>, count: usize) -> Vec<Group<L, T>> {
        let mut table = vec![self.value.clone()];
        while table.len() < count {
            self.mul(ratio);
            table.push(self.value.clone());
        }
        table
    }
}

/// Copies each lane of `out` from the element that its index names, reading every element.
fn select<L: Lanes, const T: usize>(
    lanes: L,
    table: &[Group<L, T>],
    indices: [u32; MAX_LANES],
    out: &mut Group<L, T>,
) {
    lanes.enter(
        #[inline(always)]
        || {
            out.fill([lanes.splat(0); T]);
            for (position, element) in (0u32..).zip(table) {
                let mask = |index: u32| 0u64.ct_select(&u64::MAX, position.ct_eq(&index));
                let mask = lanes.pack(indices.map(mask));
                for (out, limb) in out
                    .as_flattened_mut()
                    .iter_mut()
                    .zip(element.as_flattened())
                {
                    *out = lanes.or_masked(*out, *limb, mask);
                }
            }
        },
    );
}

/// The `count` bits of `value` from `start` up. Bits past its precision are zero.
fn bits(value: &BoxedUint, start: u32, count: u32) -> u32 {
    let word = |i: u32| u128::from(value.as_words().get(i as usize).copied().unwrap_or(0));
    let pair = word(start / Word::BITS) | word(start / Word::BITS + 1) << Word::BITS;
    (pair >> (start % Word::BITS)) as u32 & ((1 << count) - 1)
}
