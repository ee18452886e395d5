//! Rounding to codes of up to 8 bits by one float addition.
//!
//! Let `p` be the power of two at or below `|x|`, or the format's smallest normal value if that is
//! larger. The last place of `p * 2^(23 - m) + |x|` then counts the format's steps, so the addition
//! rounds to nearest, subnormals included. The sum has the exponent in its high half and the rounded
//! significand in its low half. Only `p` is multiplied, since Intel's cores are slow to multiply a
//! subnormal.

use minifloat_tables::binary32::{BIAS, INFINITY, MANTISSA_BITS, SIGN};

use super::{Rounder, Signs, any_is_nan};
use crate::Rounding;
use crate::arch::Vector;
use crate::arch::codes::narrow;
use crate::scalar::ScalarCodec;

/// The mantissa bits in the high half of an `f32`.
const HIGH_MANTISSA_BITS: u32 = MANTISSA_BITS - 16;

/// To nearest, with ties to even.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Fused {
    /// The least `p`.
    floor: u32,
    multiplier: u32,
    /// Lines the exponent up with the significand.
    shift: u32,
}

impl Fused {
    #[inline]
    pub const fn nearest(codec: &ScalarCodec, signs: &Signs) -> Option<Self> {
        if matches!(codec.policy().rounding(), Rounding::NearestEven)
            && codec.outcomes.negative.increment == codec.outcomes.positive.increment
        {
            Self::new(codec, signs)
        } else {
            None
        }
    }

    #[inline]
    const fn new(codec: &ScalarCodec, signs: &Signs) -> Option<Self> {
        let (format, dropped) = (codec.format(), codec.dropped_bits());
        let m = format.mantissa_bits();
        // With no mantissa bit, an even significand is not an even code.
        let suits = matches!(m, 1..=HIGH_MANTISSA_BITS)
            && format.has_zero()
            && codec.lift == 0
            && format.max_exponent() + (dropped as i32) < BIAS;
        if !suits {
            return None;
        }
        // The product's low half starts the count of steps so far below 0 that it takes the bias off.
        // In the floor, those bits also make the sum NaN for an infinity.
        let rebias = ((codec.min_field + dropped) << m).wrapping_neg() & 0xFFFF;
        let in_floor = if signs.infinity_overflows() { 0 } else { rebias };
        Some(Self {
            floor: codec.min_field << MANTISSA_BITS | in_floor,
            multiplier: (BIAS as u32 + dropped) << MANTISSA_BITS | (rebias - in_floor),
            shift: HIGH_MANTISSA_BITS - m,
        })
    }

    #[inline(always)]
    fn power<V: Vector>(&self, values: V) -> V {
        (values & V::splat::<32>(INFINITY)).max::<16>(V::splat::<32>(self.floor))
    }

    #[inline(always)]
    fn sum<V: Vector>(&self, values: V) -> V {
        self.power(values).mul_add(V::splat::<32>(self.multiplier), magnitude(values))
    }

    #[inline(always)]
    fn codes<V: Vector>(&self, [a, b, c, d]: [V; 4]) -> (V, bool) {
        let words = [V::join_halves([a, b], self.shift), V::join_halves([c, d], self.shift)];
        (words[0].narrow_unsigned::<16>(words[1]), any_is_nan([a, b, c, d]))
    }
}

impl Rounder for Fused {
    #[inline(always)]
    fn round<V: Vector, const BITS: u32>(&mut self, _: usize, values: [V; 4]) -> ([V; 4], bool) {
        let (codes, has_specials) = self.codes(each!(4, |i| self.sum(values[i])));
        ([codes; 4], has_specials)
    }
}

/// The other rounding modes: to nearest, and then a step back or on if that went the wrong way.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Directed {
    nearest: Fused,
    ties_away: bool,
    /// 1 if an inexact magnitude goes up, for a positive and for a negative value.
    goes_up: [u32; 2],
    /// 1 if it stays where it is odd.
    odd_stays: u32,
}

impl Directed {
    #[inline]
    pub const fn new(codec: &ScalarCodec, signs: &Signs) -> Option<Self> {
        let Some(nearest) = Fused::new(codec, signs) else { return None };
        let increments = [codec.outcomes.positive.increment, codec.outcomes.negative.increment];
        let ties_away = matches!(codec.policy().rounding(), Rounding::NearestAway);
        let suits = match increments {
            // A magnitude that has saturated its byte must still overflow after a step back.
            [0 | u32::MAX, 0 | u32::MAX] => signs.largest_magnitude() < u8::MAX as u32,
            [positive, negative] => ties_away && positive == negative,
        };
        let (goes_up, odd_stays) =
            ([increments[0] & 1, increments[1] & 1], codec.outcomes.parity_counts as u32);
        if suits { Some(Self { nearest, ties_away, goes_up, odd_stays }) } else { None }
    }
}

impl Rounder for Directed {
    #[inline(always)]
    fn round<V: Vector, const BITS: u32>(&mut self, at: usize, values: [V; 4]) -> ([V; 4], bool) {
        let nearest = &mut self.nearest;
        if self.ties_away {
            // A tie has its last bit clear, and no other value is moved past one.
            return nearest.round::<V, BITS>(at, each!(4, |i| values[i] | V::splat::<32>(1)));
        }
        let sums = each!(4, |i| nearest.sum(values[i]));
        let errors = each!(4, |i| {
            let undo = V::splat::<32>(nearest.multiplier | SIGN);
            magnitude(values[i]).sub::<32>(nearest.power(values[i]).mul_add(undo, sums[i]))
        });
        let ((codes, has_specials), errors) =
            (nearest.codes(sums), narrow::<V, 8>(errors, true)[0]);
        // A mask is -1.
        let truncated = codes.add::<8>(errors.is_negative::<8>());
        let [positive, negative] = each!(2, |i| V::splat::<8>(self.goes_up[i]));
        let up = narrow::<V, 8>(values, true)[0].is_negative::<8>().select::<8>(negative, positive);
        let stays = errors.eq::<8>(V::zero()) | truncated & V::splat::<8>(self.odd_stays);
        ([truncated.saturating_add::<8>(up.without(stays)); 4], has_specials)
    }
}

#[inline(always)]
fn magnitude<V: Vector>(values: V) -> V {
    values & V::splat::<32>(!SIGN)
}
