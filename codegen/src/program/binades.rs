//! Moving a magnitude (an exponent field above a mantissa) between exponent ranges.

use minifloat_tables::Format;
use minifloat_tables::binary32::MANTISSA_BITS;
use minifloat_tables::outcomes::min_normal_field;

use crate::ir::{Named, Value};

/// Where a format lies in `f32`'s range.
#[derive(Clone, Copy)]
pub struct ExponentPlacement {
    /// How many of the format's normal binades lie among `f32`'s subnormals.
    pub lift: u32,
    /// The exponent field of its smallest normal value, once an `f32` is raised by `lift`.
    pub min_field: u32,
}

impl ExponentPlacement {
    pub fn of(format: Format) -> Self {
        let field = min_normal_field(format);
        Self { lift: (1 - field).max(0).unsigned_abs(), min_field: field.max(1).unsigned_abs() }
    }

    pub fn min_normal_field(self) -> Named {
        match self.lift {
            0 => (
                "min_normal_field: The f32 exponent field of the smallest normal value.",
                self.min_field,
            ),
            _ => ("", self.min_field),
        }
    }
}

/// Adds `binades` to the exponent field, normalising a subnormal as far as they allow.
pub fn raise(magnitude: Value<'_>, mantissa_bits: Named, binades: Named) -> Value<'_> {
    let limit = binades.1.min(mantissa_bits.1);
    let (normalized, zeros) = normalize(magnitude, mantissa_bits.1, limit);
    let raised = normalized + ((magnitude.constant(binades) - zeros) << mantissa_bits);
    if binades.1 > limit { magnitude.is_zero().select(0, raised.named("raised")) } else { raised }
}

/// Shifts `value` left until it reaches bit `top`, but by at most `limit`; and by how much.
pub fn normalize(mut value: Value<'_>, top: u32, mut limit: u32) -> (Value<'_>, Value<'_>) {
    let high = value.bounds().high.max(u32::MAX >> (31 - top));
    let mut zeros = value.constant(0);
    let mut label = "zeros: Shift the leading zeros out, and count them.";
    while limit > 0 {
        let length = limit.div_ceil(2);
        let step = value.is_below(1 << (top + 1 - length)).select(length, 0).named(label);
        value = (value << step).at_most(high).named("normalized");
        zeros = (zeros + step).named("zeros");
        (limit, label) = (limit - length, "step");
    }
    (value, zeros)
}

/// Rebiases a magnitude, so that its exponent `field` is 1 where it was `normal_field`. What that
/// makes subnormal comes back as a significand, with the right shift that it still needs.
pub fn rebias<'b>(
    magnitude: Value<'b>,
    field: Value<'b>,
    mantissa_bits: Named,
    normal_field: Named,
) -> (Value<'b>, Value<'b>) {
    let capped = field
        .min(normal_field)
        .named("capped_field: Below the smallest normal value, the exponent turns into a shift.");
    (magnitude - ((capped - 1) << mantissa_bits), field.constant(normal_field) - capped)
}

/// An `f32` magnitude as its significand, and its exponent field, where subnormals count as 1.
pub fn split(magnitude: Value<'_>) -> (Value<'_>, Value<'_>) {
    let field = (magnitude >> MANTISSA_BITS).max(1);
    let significand = magnitude - ((field - 1) << MANTISSA_BITS);
    (significand.at_most((2 << MANTISSA_BITS) - 1), field)
}
