//! Decoding any format, and integers, in 32-bit lanes.

use minifloat_tables::binary32::{BIAS, INFINITY, MANTISSA, MANTISSA_BITS, QUIET_NAN, SIGN};

use super::{Decoder, Form};
use crate::arch::Vector;
use crate::arch::codes::{read_bytes, read_lanes};
use crate::arch::vector::rarely;
use crate::scalar::{ScalarCodec, step_exponent};

const BINADE: u32 = 1 << MANTISSA_BITS;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Shifted {
    pub form: Form,
    /// For integers, the power of two whose last place is their unit.
    anchor: u32,
    /// Moves a code to the top of its lane.
    to_top: u32,
    sign_mask: u32,
    magnitude_mask: u32,
    dropped_bits: u32,
    /// 0, or an impossible magnitude if the format has no zero.
    zero: u32,
    /// The magnitudes below this are subnormal.
    min_normal_code: u32,
    /// Added to a normal magnitude's bits, and to those of a subnormal one converted to a float.
    rebias: [u32; 2],
    reaches_f32_subnormals: bool,
    max_code: u32,
    infinity: u32,
    /// The code of -0 if it is NaN, or else an impossible one.
    unsigned_nan: u32,
    payload_mask: u32,
}

impl Shifted {
    #[inline]
    pub const fn new(codec: &ScalarCodec) -> Self {
        let format = codec.format();
        let has_unsigned_nan = format.is_signed() && !format.has_negative_zero();
        Self {
            form: Form::Floats,
            anchor: 0,
            to_top: 32 - format.bits(),
            sign_mask: format.sign_mask(),
            magnitude_mask: format.magnitude_mask(),
            dropped_bits: codec.dropped_bits(),
            zero: if format.has_zero() { 0 } else { u32::MAX },
            min_normal_code: format.min_normal_code(),
            rebias: [
                ((BIAS - format.bias()) << MANTISSA_BITS) as u32,
                (step_exponent(format) << MANTISSA_BITS) as u32,
            ],
            reaches_f32_subnormals: step_exponent(format) < 1 - BIAS,
            max_code: format.max_code(),
            infinity: codec.infinity,
            unsigned_nan: if has_unsigned_nan { format.sign_mask() } else { u32::MAX },
            payload_mask: codec.payload_mask,
        }
    }

    pub const fn of_integers(self, bits: u32, unit: f32) -> Self {
        let (anchor, sign_mask) = (unit.to_bits() + MANTISSA_BITS * BINADE, 1 << (bits - 1));
        Self { form: Form::Integers, anchor, sign_mask, magnitude_mask: sign_mask - 1, ..self }
    }

    /// With its sign flipped, an integer counts up from the least. That goes in the anchor's mantissa.
    #[inline(always)]
    fn integers<V: Vector>(&self, stream: &[u8], width: u32) -> [V; 4] {
        let (sign, mask) = (self.sign_mask, self.sign_mask | self.magnitude_mask);
        let anchored = if width <= 8 {
            let counts = read_bytes::<V>(stream, width) & V::splat::<8>(mask) ^ V::splat::<8>(sign);
            let ([first, second], high) =
                (counts.zip::<8>(V::zero()), V::splat::<16>(self.anchor >> 16));
            let ([a, b], [c, d]) = (first.zip::<16>(high), second.zip::<16>(high));
            [a, b, c, d]
        } else {
            let codes = read_lanes::<V>(stream, width);
            each!(4, |i| codes[i] & V::splat::<32>(mask) ^ V::splat::<32>(self.anchor | sign))
        };
        each!(4, |i| anchored[i].float_add(V::splat::<32>(SIGN | self.anchor | sign)))
    }

    /// The bits of finite magnitudes other than zero, with an exponent field that may be below 1.
    #[inline(always)]
    fn normalised<V: Vector>(&self, magnitudes: V) -> V {
        let normal =
            magnitudes.shl::<32>(self.dropped_bits).add::<32>(V::splat::<32>(self.rebias[0]));
        let subnormal = magnitudes.to_floats().add::<32>(V::splat::<32>(self.rebias[1]));
        V::splat::<32>(self.min_normal_code).gt::<32>(magnitudes).select::<32>(subnormal, normal)
    }

    #[inline(always)]
    fn with_specials<V: Vector>(&self, values: V, codes: V, magnitudes: V) -> V {
        let payload = (codes & V::splat::<32>(self.payload_mask)).shl::<32>(self.dropped_bits);
        let nan = V::splat::<32>(QUIET_NAN);
        let is_infinite = magnitudes.eq::<32>(V::splat::<32>(self.infinity));
        let special = is_infinite.select::<32>(V::splat::<32>(INFINITY), nan | payload);
        let is_beyond = magnitudes.gt::<32>(V::splat::<32>(self.max_code));
        let values = is_beyond.select::<32>(special | self.signs(codes), values);
        self.is_unsigned_nan(codes).select::<32>(nan, values)
    }

    #[inline(always)]
    fn signs<V: Vector>(&self, codes: V) -> V {
        (codes & V::splat::<32>(self.sign_mask)).shl::<32>(self.to_top)
    }

    #[inline(always)]
    fn is_unsigned_nan<V: Vector>(&self, codes: V) -> V {
        (codes & V::splat::<32>(self.sign_mask | self.magnitude_mask))
            .eq::<32>(V::splat::<32>(self.unsigned_nan))
    }
}

impl Decoder for Shifted {
    const GIVES_BF16S: bool = false;

    #[inline(always)]
    fn form(&self) -> Form {
        self.form
    }

    #[inline(always)]
    fn with_form(self, form: Form) -> Self {
        Self { form, ..self }
    }

    #[inline(always)]
    fn values<V: Vector>(&self, stream: &[u8], width: u32) -> [V; 4] {
        if self.form == Form::Integers {
            return self.integers(stream, width);
        }
        let codes = read_lanes::<V>(stream, width);
        let magnitudes @ [a, b, c, d] =
            each!(4, |i| codes[i] & V::splat::<32>(self.magnitude_mask));
        let mut values = each!(4, |i| self.normalised(magnitudes[i]));
        if self.reaches_f32_subnormals {
            values = each!(4, |i| denormalise(values[i]));
        }
        values = each!(4, |i| {
            let is_zero = magnitudes[i].eq::<32>(V::splat::<32>(self.zero));
            values[i].without(is_zero) | self.signs(codes[i])
        });
        let largest = a.max::<32>(b).max::<32>(c.max::<32>(d));
        let mut is_special = largest.gt::<32>(V::splat::<32>(self.max_code));
        if self.unsigned_nan != u32::MAX {
            let [a, b, c, d] = each!(4, |i| self.is_unsigned_nan(codes[i]));
            is_special = is_special | a | b | c | d;
        }
        if is_special.any() {
            rarely();
            values = each!(4, |i| self.with_specials(values[i], codes[i], magnitudes[i]));
        }
        values
    }
}

/// Makes a subnormal of each magnitude whose exponent field is below 1.
#[inline(always)]
fn denormalise<V: Vector>(bits: V) -> V {
    let shifts = V::splat::<32>(1).sub::<32>(bits.shr_signed::<32>(MANTISSA_BITS));
    let subnormal = (bits & V::splat::<32>(MANTISSA) | V::splat::<32>(BINADE)).shr_each(shifts);
    V::splat::<32>(BINADE).gt::<32>(bits).select::<32>(subnormal, bits)
}
