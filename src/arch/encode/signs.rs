//! From rounded magnitudes to codes: signs, overflow, infinity and NaN.

use minifloat_tables::binary32::{INFINITY, SIGN};
use minifloat_tables::outcomes::Outcomes;
use minifloat_tables::stream::mask;

use crate::arch::Vector;
use crate::arch::codes::narrow;
use crate::scalar::ScalarCodec;

/// Each pair is for a positive and for a negative value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Signs {
    pub negation: Negation,
    /// What a magnitude that overflows becomes.
    limits: [u32; 2],
    /// What a negative magnitude is joined to, or subtracted from.
    negative_gains: u32,
    negative_zero: u32,
    infinities: [u32; 2],
    nans: [u32; 2],
    payload_mask: u32,
    dropped_bits: u32,
    infinity_overflows: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Negation {
    /// As `Mirrored`, where the sign is the top bit of a byte.
    TopBit,
    /// A negative code is the positive one with its sign set.
    Mirrored,
    /// The negative side may have its own zero or limit, or no values.
    Lopsided,
    /// The format has no zero, so +0 is on the negative side.
    NoZero,
    TwosComplement,
}

impl Signs {
    #[inline]
    pub const fn new(codec: &ScalarCodec) -> Self {
        let Outcomes { positive, negative, zero_is_negative, payload_mask, .. } = codec.outcomes;
        let (negative_limit, negative_gains) = match negative.sign {
            _ if negative.last == 0 => (0, negative.overflow),
            // Where overflow gives the code of -0, that is one more than the largest magnitude.
            sign => (if negative.overflow == sign { sign } else { negative.overflow ^ sign }, sign),
        };
        let is_mirrored = negative_limit == positive.overflow && negative.zero == negative_gains;
        Self {
            negation: match (is_mirrored, negative_gains) {
                _ if zero_is_negative => Negation::NoZero,
                (true, 0x80) => Negation::TopBit,
                (true, _) => Negation::Mirrored,
                (false, _) => Negation::Lopsided,
            },
            limits: [positive.overflow, negative_limit],
            negative_gains,
            negative_zero: negative.zero,
            infinities: [positive.infinity, negative.infinity],
            nans: [positive.nan, negative.nan],
            payload_mask,
            dropped_bits: codec.dropped_bits(),
            infinity_overflows: positive.infinity == positive.overflow
                && negative.infinity == negative.overflow,
        }
    }

    /// Integers are only a block's elements, and a block that holds a NaN has codes of 0.
    pub const fn of_integers(bits: u32) -> Self {
        let limits = [mask(bits) >> 1, 1 << (bits - 1)];
        Self {
            negation: Negation::TwosComplement,
            limits,
            negative_gains: 1 << bits,
            negative_zero: 0,
            infinities: limits,
            nans: [0; 2],
            payload_mask: 0,
            dropped_bits: 0,
            infinity_overflows: true,
        }
    }

    /// Whether infinity has the code of any other overflow, and so is not special.
    #[inline]
    pub const fn infinity_overflows(&self) -> bool {
        self.infinity_overflows
    }

    /// The bits of the largest `f32` magnitude that is not special.
    #[inline]
    pub const fn last_ordinary(&self) -> u32 {
        INFINITY - !self.infinity_overflows as u32
    }

    #[inline]
    pub const fn largest_magnitude(&self) -> u32 {
        if self.limits[0] > self.limits[1] { self.limits[0] } else { self.limits[1] }
    }

    /// The codes of `values` that are not special, from their `magnitudes`.
    #[inline(always)]
    pub fn codes<V: Vector, const BITS: u32>(
        &self,
        mut magnitudes: [V; 4],
        values: [V; 4],
    ) -> [V; 4] {
        // Saturation keeps each value's sign, and whether it is +0.
        let signs = narrow::<V, BITS>(values, true);
        for i in 0..BITS as usize / 8 {
            magnitudes[i] = self.code::<V, BITS>(magnitudes[i], signs[i]);
        }
        magnitudes
    }

    #[inline(always)]
    fn code<V: Vector, const BITS: u32>(&self, magnitudes: V, signs: V) -> V {
        let positive = magnitudes.min::<BITS>(V::splat::<BITS>(self.limits[0]));
        let gains = V::splat::<BITS>(self.negative_gains);
        if BITS == 8 && self.negation == Negation::TopBit {
            return positive | signs & gains;
        }
        let least_positive = V::splat::<BITS>((self.negation == Negation::NoZero).into());
        let is_negative = least_positive.gt::<BITS>(signs);
        let limited = magnitudes.min::<BITS>(V::splat::<BITS>(self.limits[1]));
        let negative = match self.negation {
            Negation::TopBit | Negation::Mirrored => return positive | is_negative & gains,
            Negation::Lopsided | Negation::NoZero => limited | gains,
            Negation::TwosComplement => gains.sub::<BITS>(limited),
        };
        let zero = V::splat::<BITS>(self.negative_zero);
        let negative = magnitudes.eq::<BITS>(V::zero()).select::<BITS>(zero, negative);
        is_negative.select::<BITS>(negative, positive)
    }

    /// Puts the code of each NaN and infinity in its place.
    #[inline(always)]
    pub fn with_specials<V: Vector, const BITS: u32>(
        &self,
        mut codes: [V; 4],
        values: [V; 4],
    ) -> [V; 4] {
        let magnitudes = each!(4, |i| values[i] & V::splat::<32>(!SIGN));
        let excess = narrow::<V, BITS>(
            each!(4, |i| magnitudes[i].sub::<32>(V::splat::<32>(INFINITY))),
            true,
        );
        let signs = narrow::<V, BITS>(values, true);
        let mut payloads = [V::zero(); 4];
        if self.payload_mask != 0 {
            let mask = V::splat::<32>(self.payload_mask);
            payloads = narrow::<V, BITS>(
                each!(4, |i| values[i].shr::<32>(self.dropped_bits) & mask),
                false,
            );
        }
        for i in 0..BITS as usize / 8 {
            let [infinity, nan] = each!(2, |special| {
                let [positive, negative] = [self.infinities, self.nans][special];
                let is_negative = signs[i].is_negative::<BITS>();
                is_negative.select::<BITS>(V::splat::<BITS>(negative), V::splat::<BITS>(positive))
            });
            let special =
                excess[i].eq::<BITS>(V::zero()).select::<BITS>(infinity, nan | payloads[i]);
            codes[i] = excess[i].is_negative::<BITS>().select::<BITS>(codes[i], special);
        }
        codes
    }
}
