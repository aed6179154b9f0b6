//! Products modulo m or m², on one register's worth of numbers.
//!
//! Modulo m² a number is two digits (a, b) that stand for a − b·m. Reducing a·c modulo m gives t
//! and u with a·c = t·R − u·m, so
//!
//! ```text
//! (a − b·m)(c − d·m) / R = t − ((u + a·d + b·c) / R mod m)·m    (mod m²).
//! ```
//!
//! That is 5 half-size products in place of 8, and 3.5 in place of 6 for a square.

use crypto_bigint::BoxedUint;
use zeroize::Zeroizing;

use crate::engine::Form;
use crate::lanes::{Lanes, MAX_LANES};
use crate::montgomery::{Montgomery, Product, Square, Tile, TwiceProduct, TwoProducts};

/// One number in each lane, every digit under 2m.
pub(crate) type Group<L, const T: usize> = Zeroizing<Vec<Tile<L, T>>>;

pub(crate) struct Ring<L: Lanes, const T: usize> {
    pub(crate) lanes: L,
    montgomery: Montgomery<L, T>,
    form: Form,
}

impl<L: Lanes, const T: usize> Ring<L, T> {
    pub(crate) fn new(lanes: L, root: &BoxedUint, form: Form) -> Self {
        Self {
            lanes,
            montgomery: Montgomery::new(lanes, root),
            form,
        }
    }

    pub(crate) fn digit_limbs(&self) -> usize {
        self.montgomery.tiles() * T
    }

    pub(crate) fn zeros(&self) -> Group<L, T> {
        let tiles = self.montgomery.tiles() * self.form.digits();
        Zeroizing::new(vec![[self.lanes.splat(0); T]; tiles])
    }

    /// Puts the limbs of `number(lane)` in each lane.
    pub(crate) fn load<'a>(&self, group: &mut Group<L, T>, number: impl Fn(usize) -> &'a [u64]) {
        let numbers: [&[u64]; MAX_LANES] = std::array::from_fn(|lane| number(lane % L::COUNT));
        for (i, limb) in group.as_flattened_mut().iter_mut().enumerate() {
            *limb = self
                .lanes
                .pack(std::array::from_fn(|lane| numbers[lane % L::COUNT][i]));
        }
    }

    /// Copies the first lanes to `numbers`.
    pub(crate) fn store(&self, group: &Group<L, T>, numbers: &mut [&mut [u64]]) {
        for (i, limb) in group.as_flattened().iter().enumerate() {
            for (number, word) in numbers.iter_mut().zip(self.lanes.unpack(*limb)) {
                number[i] = word;
            }
        }
    }

    fn mul(
        &self,
        x: &[Tile<L, T>],
        y: &[Tile<L, T>],
        u: &mut [Tile<L, T>],
        out: &mut [Tile<L, T>],
    ) {
        let tiles = self.montgomery.tiles();
        let ((a, b), (c, d)) = (x.split_at(tiles), y.split_at(tiles));
        let (low, high) = out.split_at_mut(tiles);
        self.montgomery
            .reduce::<false>(Product(a, c), &mut u[..tiles], low);
        if self.form == Form::Square {
            let cross = TwoProducts(Product(a, d), Product(b, c));
            self.montgomery.reduce::<true>(cross, &mut u[..tiles], high);
        }
    }

    fn square(&self, x: &[Tile<L, T>], u: &mut [Tile<L, T>], out: &mut [Tile<L, T>]) {
        let tiles = self.montgomery.tiles();
        let (a, b) = x.split_at(tiles);
        let (low, high) = out.split_at_mut(tiles);
        self.montgomery
            .reduce::<false>(Square(a), &mut u[..tiles], low);
        if self.form == Form::Square {
            self.montgomery
                .reduce::<true>(TwiceProduct(a, b), &mut u[..tiles], high);
        }
    }
}

/// A running product, with the scratch space that updating it needs.
pub(crate) struct Accumulator<'a, L: Lanes, const T: usize> {
    pub(crate) ring: &'a Ring<L, T>,
    pub(crate) value: Group<L, T>,
    next: Group<L, T>,
    quotient: Group<L, T>,
}

impl<'a, L: Lanes, const T: usize> Accumulator<'a, L, T> {
    pub(crate) fn new(ring: &'a Ring<L, T>) -> Self {
        Self {
            ring,
            value: ring.zeros(),
            next: ring.zeros(),
            quotient: ring.zeros(),
        }
    }

    pub(crate) fn mul(&mut self, factor: &Group<L, T>) {
        self.ring
            .mul(&self.value, factor, &mut self.quotient, &mut self.next);
        std::mem::swap(&mut self.value, &mut self.next);
    }

    pub(crate) fn square(&mut self, times: u32) {
        for _ in 0..times {
            self.ring
                .square(&self.value, &mut self.quotient, &mut self.next);
            std::mem::swap(&mut self.value, &mut self.next);
        }
    }
}
