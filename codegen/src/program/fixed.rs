//! Fixed point: an `i32` with some fraction bits.

use minifloat_tables::binary32::{BIAS, INFINITY, MANTISSA_BITS, SIGN};

use super::binades::{normalize, split};
use super::round;
use crate::ir::{Builder, Function, Intrinsic, Signature, Type, Value};

/// Added to exponents to keep them positive.
const OFFSET: u32 = 256;
/// With this many fraction bits, every value is less than half of any format's smallest step.
const VANISHING_FRACTION_BITS: u32 = 192;

/// The magnitude as an exponent field above 23 mantissa bits, rounded to odd, where field 1 starts
/// at 2^`min_exponent`. Normalising only that far lines the subnormals up with no further shift.
pub fn magnitude<'b>(value: Value<'b>, fraction_bits: Value<'b>, min_exponent: i32) -> Value<'b> {
    // These depend on `fraction_bits` alone, so they vanish where it is a constant.
    let floor = (fraction_bits.min(VANISHING_FRACTION_BITS)
        + OFFSET.wrapping_add_signed(min_exponent))
    .named("floor: 256 + the bit of `value` that is worth the smallest normal value.");
    let top = (floor.max(OFFSET).min(OFFSET + 31) - OFFSET).named("top");
    let under = (OFFSET - floor.min(OFFSET)).named("under");
    let over = (floor.max(OFFSET + 31) - (OFFSET + 31)).min(31).named("over");

    let magnitude = value.is_above(!SIGN).select(0 - value, value).named("magnitude");
    let magnitude = round::to_odd(magnitude, over).named("magnitude");
    let marked = (magnitude | 1 << top)
        .named("marked: Normalising stops at that bit, which lines subnormals up.");
    let zeros = marked.through(leading_zeros()).at_most(31).named("zeros");
    let binades = (31 - top + magnitude.is_zero().select(0, under) - zeros).named("binades");
    let significand =
        round::to_odd((magnitude << zeros).named("normalized"), value.constant(31 - MANTISSA_BITS));
    significand + (binades << MANTISSA_BITS)
}

/// By halving, where a language has no instruction.
pub fn leading_zeros() -> Function {
    let doc = "The leading zeros of a value that is not 0.";
    let signature = Signature::new("impl_leading_zeros", &[("value", Type::U32)], Type::U32, doc);
    let function = Builder::function(signature, |_, params| normalize(params[0], 31, 31).1);
    Function { intrinsic: Some(Intrinsic::LeadingZeros), ..function }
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
        let whole = round::to_even(significand << 1, right).named("whole");
        let limit = ((params[0] >> 31) + !SIGN).named("limit");
        let bounded = whole.is_above(limit >> left).select(limit, whole << left).named("bounded");
        let signed = params[0].is_above(!SIGN).select(0 - bounded, bounded).named("with_sign");
        magnitude.is_above(INFINITY).select(0, signed)
    })
}
