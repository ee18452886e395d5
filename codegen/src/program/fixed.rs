//! Between `f32` bits and fixed point: an `i32` with some fraction bits.

use minifloat_tables::binary32::{BIAS, INFINITY, MANTISSA_BITS, SIGN};

use super::binades::{normalize, split};
use super::round;
use crate::ir::{Builder, Function, Signature, Type};

/// The exponent field of 2^31.
const TOP_FIELD: u32 = BIAS as u32 + 31;
/// With no more fraction bits than this, no value is subnormal in an `f32`.
const NORMAL_FRACTION_BITS: u32 = BIAS as u32 - 1;

pub fn to_f32() -> Function {
    let doc = "The f32 bits of a fixed-point value, rounded to odd: rounding that again is as good as\n\
               rounding once.";
    let params = [("value", Type::I32), ("fraction_bits", Type::U32)];
    Builder::function(Signature::new("impl_from_fixed", &params, Type::U32, doc), |_, params| {
        let (value, fraction_bits) = (params[0], params[1]);
        let magnitude = value.is_above(!SIGN).select(0 - value, value).named("magnitude");
        let (normal, zeros) = normalize(magnitude, 31, 31);
        // Taken apart so that the steps for subnormals vanish when `fraction_bits` is a constant.
        let usual_bits = fraction_bits.min(NORMAL_FRACTION_BITS).named("usual_bits");
        let excess = (fraction_bits - usual_bits).named("excess");
        let binades = ((TOP_FIELD - 1) - usual_bits - zeros).named("binades");
        let lost = excess.min(binades).named("lost");
        let shift = ((excess - lost).min(MANTISSA_BITS) + 8).named("shift");
        let is_inexact = (normal << (32 - shift)).is_above(0).named("is_inexact");
        let significand = normal >> shift | is_inexact.select(1, 0);
        let bits = (significand + ((binades - lost) << MANTISSA_BITS)).named("bits");
        magnitude.is_zero().select(0, bits | value & SIGN)
    })
}

pub fn from_f32() -> Function {
    let doc = "The nearest fixed-point value to an f32, saturating. NaN gives 0.";
    let params = [("bits", Type::U32), ("fraction_bits", Type::U32)];
    Builder::function(Signature::new("impl_to_fixed", &params, Type::I32, doc), |_, params| {
        // The field at which a significand is an integer.
        const WHOLE: u32 = BIAS as u32 + MANTISSA_BITS;
        let magnitude = (params[0] & !SIGN).named("magnitude");
        let (significand, field) = split(magnitude);
        let scaled = (field + params[1].min(WHOLE + 32)).named("scaled");
        let left = (scaled.max(WHOLE) - WHOLE).min(31).named("left");
        let right = (WHOLE - scaled.min(WHOLE)).min(MANTISSA_BITS + 2).named("right");
        let whole = round::to_even(significand << 1, right + 1).named("whole");
        let limit = ((params[0] >> 31) + !SIGN).named("limit");
        let bounded = whole.is_above(limit >> left).select(limit, whole << left).named("bounded");
        let signed = params[0].is_above(!SIGN).select(0 - bounded, bounded);
        magnitude.is_above(INFINITY).select(0, signed)
    })
}
