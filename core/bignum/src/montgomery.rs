//! The kernel: Montgomery reduction of a sum of products, by columns of `T` × `T` tiles.
//!
//! A column of tiles is summed in `2 * T` accumulators, few enough to stay in registers. Its lower
//! half is then complete, and its upper half moves down into the next column.
//!
//! The loops here use indices, because a closure that is not inlined would be compiled without the
//! back end's instructions.

#![allow(clippy::needless_range_loop)]

use crypto_bigint::BoxedUint;
use zeroize::Zeroizing;

use crate::lanes::Lanes;
use crate::limbs;

/// `T` consecutive limbs, least significant first.
pub(crate) type Tile<L, const T: usize> = [<L as Lanes>::Limb; T];

/// R must exceed the modulus by this many bits, so that operands under 2m give results under 2m
/// and no step needs a conditional subtraction.
const HEADROOM_BITS: u32 = 4;

/// `for $t in 0..T`, written out.
///
/// The compiler leaves a loop over a tile's rows rolled up. Its index then picks the accumulators
/// at run time, which moves all of them from registers to memory.
macro_rules! unrolled {
    (for $t:ident in 0..$limbs:ident $body:block) => {
        const { assert!($limbs <= 5, "a larger tile needs more copies") };
        unrolled!($t, $limbs, $body, 0 1 2 3 4);
    };
    ($t:ident, $limbs:ident, $body:block, $($index:literal)*) => {
        $(if $index < $limbs {
            let $t: usize = $index;
            $body
        })*
    };
}

/// Reduction modulo m, with R = 2^(`L::BITS` * `T` * tiles).
pub(crate) struct Montgomery<L: Lanes, const T: usize> {
    lanes: L,
    modulus: Zeroizing<Vec<Tile<L, T>>>,
    /// −1/m modulo 2^`L::BITS`.
    inverse: Zeroizing<L::Limb>,
}

impl<L: Lanes, const T: usize> Montgomery<L, T> {
    /// `modulus` must be odd.
    pub(crate) fn new(lanes: L, modulus: &BoxedUint) -> Self {
        let tiles = (modulus.bit_width() + HEADROOM_BITS).div_ceil(L::BITS * T as u32) as usize;
        let mut words = Zeroizing::new(vec![0; tiles * T]);
        limbs::split(modulus, L::BITS, &mut words);
        let tile = |words: &[u64; T]| words.map(|word| lanes.splat(word));
        Self {
            lanes,
            modulus: Zeroizing::new(words.as_chunks().0.iter().map(tile).collect()),
            inverse: Zeroizing::new(lanes.splat(limbs::negated_inverse(words[0]) & L::MASK)),
        }
    }

    pub(crate) fn tiles(&self) -> usize {
        self.modulus.len()
    }

    /// Sets `out` to (x + u·m) / R and `quotient` to u, where x is the sum of `terms`.
    ///
    /// If `CHAINED`, x also includes the value that `quotient` had before the call.
    #[inline(always)]
    pub(crate) fn reduce<const CHAINED: bool>(
        &self,
        terms: impl Terms<L, T>,
        quotient: &mut [Tile<L, T>],
        out: &mut [Tile<L, T>],
    ) {
        let (lanes, modulus, tiles) = (self.lanes, &self.modulus[..], self.tiles());
        lanes.enter(
            #[inline(always)]
            || {
                let mut pending = [lanes.zero(); T];
                for k in 0..2 * tiles {
                    let mut column = Column::new(lanes);
                    terms.add_to(&mut column, k);
                    if L::CARRIES_EARLY {
                        column.carry_once();
                    }
                    for t in 0..T {
                        column.add_at(t, pending[t]);
                    }
                    if k < tiles {
                        if CHAINED {
                            for t in 0..T {
                                column.add_at(t, lanes.widen(quotient[k][t]));
                            }
                        }
                        column.add_tiles(&quotient[..k], &modulus[1..=k]);
                        column.cancel(&modulus[0], *self.inverse, &mut quotient[k]);
                    } else {
                        let first = k + 1 - tiles;
                        column.add_tiles(&quotient[first..], &modulus[first..]);
                        column.emit(&mut out[k - tiles]);
                    }
                    pending = column.sums[1];
                }
            },
        );
    }
}

/// A double-length value that can be produced one column of tiles at a time.
pub(crate) trait Terms<L: Lanes, const T: usize> {
    /// Adds the value's column `k` to an empty `column`.
    fn add_to(&self, column: &mut Column<L, T>, k: usize);
}

/// a·b.
pub(crate) struct Product<'a, X>(pub &'a [X], pub &'a [X]);
/// 2·a·b.
pub(crate) struct TwiceProduct<'a, X>(pub &'a [X], pub &'a [X]);
/// a·b + c·d.
pub(crate) struct TwoProducts<'a, X>(pub Product<'a, X>, pub Product<'a, X>);
/// a².
pub(crate) struct Square<'a, X>(pub &'a [X]);

impl<L: Lanes, const T: usize> Terms<L, T> for Product<'_, Tile<L, T>> {
    #[inline(always)]
    fn add_to(&self, column: &mut Column<L, T>, k: usize) {
        let (first, end) = overlap(self.0.len(), k);
        column.add_tiles(&self.0[first..end], &self.1[first..end]);
    }
}

impl<L: Lanes, const T: usize> Terms<L, T> for TwiceProduct<'_, Tile<L, T>> {
    #[inline(always)]
    fn add_to(&self, column: &mut Column<L, T>, k: usize) {
        Product(self.0, self.1).add_to(column, k);
        column.double();
    }
}

impl<L: Lanes, const T: usize> Terms<L, T> for TwoProducts<'_, Tile<L, T>> {
    #[inline(always)]
    fn add_to(&self, column: &mut Column<L, T>, k: usize) {
        self.0.add_to(column, k);
        self.1.add_to(column, k);
    }
}

impl<L: Lanes, const T: usize> Terms<L, T> for Square<'_, Tile<L, T>> {
    #[inline(always)]
    fn add_to(&self, column: &mut Column<L, T>, k: usize) {
        let (first, end) = overlap(self.0.len(), k);
        let pairs = (end - first) / 2;
        column.add_tiles(&self.0[first..first + pairs], &self.0[end - pairs..end]);
        column.double();
        if k.is_multiple_of(2) {
            column.add_tile(&self.0[k / 2], &self.0[k / 2]);
        }
    }
}

/// The range of i for which tiles i and k − i both exist.
#[inline(always)]
fn overlap(tiles: usize, k: usize) -> (usize, usize) {
    ((k + 1).saturating_sub(tiles), tiles.min(k + 1))
}

/// The accumulators of one column of tiles.
pub(crate) struct Column<L: Lanes, const T: usize> {
    lanes: L,
    sums: [[L::Sum; T]; 2],
}

impl<L: Lanes, const T: usize> Column<L, T> {
    #[inline(always)]
    fn new(lanes: L) -> Self {
        Self {
            lanes,
            sums: [[lanes.zero(); T]; 2],
        }
    }

    #[inline(always)]
    fn at(&mut self, position: usize) -> &mut L::Sum {
        &mut self.sums.as_flattened_mut()[position]
    }

    #[inline(always)]
    fn add_at(&mut self, position: usize, sum: L::Sum) {
        *self.at(position) = self.lanes.add(*self.at(position), sum);
    }

    #[inline(always)]
    fn add_row(&mut self, position: usize, a: L::Limb, b: &Tile<L, T>) {
        for t in 0..T {
            let pair = [*self.at(position + t), *self.at(position + t + 1)];
            let [low, high] = self.lanes.mul_add(pair, a, b[t]);
            *self.at(position + t) = low;
            *self.at(position + t + 1) = high;
        }
    }

    #[inline(always)]
    fn add_tile(&mut self, a: &Tile<L, T>, b: &Tile<L, T>) {
        let b = *b;
        unrolled!(for t in 0..T {
            self.add_row(t, a[t], &b);
        });
    }

    /// Multiplies the tiles of `a`, rising, by those of `b`, falling.
    #[inline(always)]
    fn add_tiles(&mut self, a: &[Tile<L, T>], b: &[Tile<L, T>]) {
        for (a, b) in a.iter().zip(b.iter().rev()) {
            self.add_tile(a, b);
        }
    }

    #[inline(always)]
    fn double(&mut self) {
        for position in 0..2 * T {
            let sum = *self.at(position);
            self.add_at(position, sum);
        }
    }

    /// Moves each accumulator's excess one place up, which nearly empties it.
    #[inline(always)]
    fn carry_once(&mut self) {
        for position in (0..2 * T - 1).rev() {
            let sum = *self.at(position);
            self.add_at(position + 1, self.lanes.carry(sum));
            *self.at(position) = self.lanes.widen(self.lanes.low(sum));
        }
    }

    /// Adds the multiple of the modulus's lowest tile that clears the lower half.
    #[inline(always)]
    fn cancel(&mut self, modulus: &Tile<L, T>, inverse: L::Limb, quotient: &mut Tile<L, T>) {
        let lanes = self.lanes;
        unrolled!(for t in 0..T {
            let [product, _] = lanes.mul_add([lanes.zero(); 2], lanes.low(*self.at(t)), inverse);
            quotient[t] = lanes.low(product);
            self.add_row(t, quotient[t], modulus);
            let carry = lanes.carry(*self.at(t));
            self.add_at(t + 1, carry);
        });
    }

    /// Writes out the lower half as limbs.
    #[inline(always)]
    fn emit(&mut self, out: &mut Tile<L, T>) {
        for t in 0..T {
            let sum = *self.at(t);
            out[t] = self.lanes.low(sum);
            self.add_at(t + 1, self.lanes.carry(sum));
        }
    }
}
