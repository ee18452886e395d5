//! Fixed point: an `i32` with some fraction bits.

use minifloat_tables::binary32::{BIAS, INFINITY, MANTISSA_BITS, SIGN};

use super::binades::{normalize, split};
use super::{BITS, FRACTION_BITS, round};
use crate::ir::{Builder, Function, Helper, Intrinsic, Named, Signature, Type, Value};

const OFFSET: Named = ("offset: Added to exponents, to keep them positive.", 256);
const MAX_FRACTION_BITS: Named =
    ("max_fraction_bits: With this many, every value rounds as the tiniest do.", 192);
const WHOLE_FIELD: Named = (
    "whole_field: The exponent field at which a significand is an integer.",
    BIAS as u32 + MANTISSA_BITS,
);

const LEADING_ZEROS: Helper<1> = Helper {
    name: "impl_leading_zeros",
    params: ["value"],
    doc: "The leading zeros of a value that is not 0.",
    body: |[value]| normalize(value, 31, 31).1,
};

/// The magnitude as an exponent field above 23 mantissa bits, rounded to odd, where field 1 starts
/// at 2^`min_exponent`. Normalising only that far lines the subnormals up with no further shift.
pub fn magnitude<'b>(value: Value<'b>, fraction_bits: Value<'b>, min_exponent: i32) -> Value<'b> {
    // These depend on `fraction_bits` alone, so they vanish where it is a constant.
    let (offset, last) = (value.constant(OFFSET), value.constant(OFFSET) + 31);
    let min_exponent = (
        "min_exponent: Of the smallest normal value, plus the offset.",
        OFFSET.1.wrapping_add_signed(min_exponent),
    );
    let normal_bit = (fraction_bits.min(MAX_FRACTION_BITS) + min_exponent).named(
        "normal_bit: The bit of `value` that is worth the smallest normal value, plus the offset.",
    );
    let stop_bit = (normal_bit.max(offset).min(last) - offset)
        .named("stop_bit: The nearest bit that a word has, and by how far that one lies outside.");
    let below_word = (offset - normal_bit.min(offset)).named("below_word");
    let above_word = (normal_bit.max(last) - last).min(31).named("above_word");

    let magnitude = value.is_above(!SIGN).select(0 - value, value).named("magnitude");
    let magnitude = round::TO_ODD.call([magnitude, above_word]).named("magnitude");
    let zeros = (magnitude | 1 << stop_bit).pass_to(leading_zeros()).at_most(31);
    let zeros =
        zeros.named("zeros: Normalise no further than that bit, which lines the subnormals up.");
    let extra_binades = magnitude.is_zero().select(0, below_word).named("extra_binades");
    let binades = (31 - stop_bit + extra_binades - zeros).named("binades");
    let significand = round::TO_ODD.call([magnitude << zeros, value.constant(31 - MANTISSA_BITS)]);
    significand.named("significand") + (binades << MANTISSA_BITS)
}

/// By halving, where a language has no instruction.
pub fn leading_zeros() -> Function {
    Function { intrinsic: Some(Intrinsic::LeadingZeros), ..LEADING_ZEROS.function() }
}

pub fn from_f32() -> Function {
    let doc = "The nearest fixed-point value to an f32, saturating. NaN gives 0.";
    let signature = Signature::new("impl_to_fixed", &[BITS, FRACTION_BITS], Type::I32, doc);
    Builder::function(signature, |builder, params| {
        let (bits, whole_field) = (params[0], builder.constant(WHOLE_FIELD));
        let magnitude = (bits & !SIGN).named("magnitude");
        let (significand, field) = split(magnitude);
        let scaled = (field.named("field") + params[1].min(whole_field + 32)).named("scaled_field");
        let left = (scaled.max(whole_field) - whole_field).min(31).named("left");
        let right = (whole_field - scaled.min(whole_field)).min(MANTISSA_BITS + 2).named("right");
        let whole =
            round::TO_EVEN.call([significand.named("significand") << 1, right]).named("whole");
        let limit = ((bits >> 31) + !SIGN).named("limit: A negative value can go one further.");
        let bounded = whole.is_above(limit >> left).select(limit, whole << left).named("bounded");
        let signed = bits.is_above(!SIGN).select(0 - bounded, bounded).named("with_sign");
        magnitude.is_above(INFINITY).select(0, signed)
    })
}
