//! Rounding to integers of up to 8 bits, to nearest with ties to even.

use minifloat_tables::binary32::{MANTISSA_BITS, SIGN};

use super::{Rounder, any_is_nan};
use crate::arch::Vector;
use crate::arch::codes::narrow;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Integers {
    /// The power of two whose last place is the integers' unit. Adding it to a magnitude rounds.
    anchor: u32,
}

impl Integers {
    pub const fn new(unit: f32) -> Self {
        Self { anchor: unit.to_bits() + (MANTISSA_BITS << MANTISSA_BITS) }
    }
}

impl Rounder for Integers {
    #[inline(always)]
    fn round<V: Vector, const BITS: u32>(&mut self, _: usize, values: [V; 4]) -> ([V; 4], bool) {
        let anchor = V::splat::<32>(self.anchor);
        let sums = each!(4, |i| (values[i] & V::splat::<32>(!SIGN)).float_add(anchor));
        (narrow::<V, BITS>(each!(4, |i| sums[i].sub::<32>(anchor)), false), any_is_nan(sums))
    }
}
