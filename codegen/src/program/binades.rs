//! Moving a magnitude (an exponent field above a mantissa) between exponent ranges.

use minifloat_tables::Format;
use minifloat_tables::binary32::MANTISSA_BITS;
use minifloat_tables::outcomes::min_normal_field;

use crate::ir::Value;

/// Where a format lies in `f32`'s range.
#[derive(Clone, Copy)]
pub struct Placement {
    /// How many of the format's normal binades lie among `f32`'s subnormals.
    pub lift: u32,
    /// The exponent field of its smallest normal value, once an `f32` is raised by `lift`.
    pub min_field: u32,
}

impl Placement {
    pub fn of(format: Format) -> Self {
        let field = min_normal_field(format);
        Self { lift: (1 - field).max(0).unsigned_abs(), min_field: field.max(1).unsigned_abs() }
    }
}

/// Adds `binades` to the exponent field, normalising a subnormal as far as they allow.
pub fn raise(magnitude: Value<'_>, mantissa_bits: u32, binades: u32) -> Value<'_> {
    let limit = binades.min(mantissa_bits);
    let (normal, shifts) = normalize(magnitude, mantissa_bits, limit);
    let raised = normal + ((binades - shifts) << mantissa_bits);
    if binades > limit { magnitude.is_zero().named("is_zero").select(0, raised) } else { raised }
}

/// Shifts `value` left until it reaches bit `top`, but by at most `limit`; and by how much.
pub fn normalize(mut value: Value<'_>, top: u32, mut limit: u32) -> (Value<'_>, Value<'_>) {
    let high = value.bounds().high.max(u32::MAX >> (31 - top));
    let mut shifts = value.constant(0);
    while limit > 0 {
        let step = limit.div_ceil(2);
        let shift = value.is_below(1 << (top + 1 - step)).select(step, 0).named("zeros");
        value = (value << shift).at_most(high).named("normalized");
        shifts = shifts + shift;
        limit -= step;
    }
    (value, shifts)
}

/// Takes `binades` from the exponent `field` of a magnitude. What that makes subnormal comes back as
/// a significand, with the right shift that it still needs.
pub fn lower<'b>(
    magnitude: Value<'b>,
    field: Value<'b>,
    mantissa_bits: u32,
    binades: u32,
) -> (Value<'b>, Value<'b>) {
    let kept = field
        .min(binades + 1)
        .named("rebias: Below the smallest normal value, the exponent becomes a shift.");
    (magnitude - ((kept - 1) << mantissa_bits), (binades + 1) - kept)
}

/// An `f32` magnitude as its significand, and its exponent field, where subnormals count as 1.
pub fn split(magnitude: Value<'_>) -> (Value<'_>, Value<'_>) {
    let field = (magnitude >> MANTISSA_BITS).max(1).named("field");
    let significand = magnitude - ((field - 1) << MANTISSA_BITS);
    (significand.at_most((2 << MANTISSA_BITS) - 1).named("significand"), field)
}
