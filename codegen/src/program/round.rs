//! Rounding to an integer: mostly a fixed-point `position` with `shift` fraction bits, at least one.

use minifloat_tables::Format;
use minifloat_tables::binary32::MANTISSA_BITS;

use super::binades::ExponentPlacement;
use super::constants::code_mask;
use crate::ir::{Helper, Op, Value};

/// `below_half` is at most 30 if `position` can be 0. There the two wraps cancel.
pub const TO_EVEN: Helper<2> = Helper {
    name: "impl_round_to_even",
    params: ["position", "below_half"],
    doc: "position / 2^(below_half + 1), to the nearest integer, and to the even one at a tie.",
    body: |[position, below_half]| {
        let just_below = (position - 1)
            .named("just_below: A tie now falls short of half a step, unless `odd` lifts it.");
        let odd = (just_below >> below_half >> 1 & 1).named("odd");
        (((just_below + odd) >> below_half).named("half_steps") + 1) >> 1
    },
};

/// The floor, joined with the ceiling's lowest bit. Here `shift` may be 0.
pub const TO_ODD: Helper<2> = Helper {
    name: "impl_round_to_odd",
    params: ["position", "shift"],
    doc: "position / 2^shift, rounded down, and made odd if that was inexact.",
    body: |[position, shift]| position >> shift | (0 - position) >> shift & 1,
};

/// The `f32` bits of a normal code's value, as if the codes went on for ever.
pub fn value_of(format: Format, code: u32) -> u32 {
    let (m, min_field) = (format.mantissa_bits(), ExponentPlacement::of(format).min_field);
    (code + ((min_field - 1) << m)) << (MANTISSA_BITS - m)
}

/// The nearest code to a positive `f32`, with ties to even. Every `f32` subnormal must round to 0,
/// and 2^(23 - m) times `clamped` must be finite.
pub fn by_adding(format: Format, clamped: Value<'_>) -> Value<'_> {
    let (m, placement) = (format.mantissa_bits(), ExponentPlacement::of(format));
    let field = (clamped >> MANTISSA_BITS).max(placement.min_normal_field()).named("field");
    let per_binade = ("anchor_per_binade", 1 << MANTISSA_BITS | 1 << m);
    let offset =
        ("anchor_offset", ((MANTISSA_BITS - m) << MANTISSA_BITS) - (placement.min_field << m));
    let anchor = (field * per_binade + offset).named(
        "anchor: A float whose last place is one step, and whose low bits count the binades.",
    );
    let sum = clamped.binary(Op::FloatAdd, anchor).named("sum: The adder rounds, once.");
    (sum & code_mask(format)).named("rounded")
}

/// A 32-bit fraction of a step (none, a half, or all but nothing) in units of `position`.
pub fn increment(shift: Value<'_>, fraction: u32) -> Value<'_> {
    match fraction {
        0 => shift.constant(0),
        u32::MAX => (1 << shift).named("one_step") - 1,
        _ => (1 << shift).named("one_step") >> 1,
    }
}

/// Goes up if the top 32 fraction bits and `random` carry. `shift` may pass 31.
pub fn stochastic<'b>(position: Value<'b>, shift: Value<'b>, random: Value<'b>) -> Value<'b> {
    let left = (32 - shift.min(32)).named("left: Take the top 32 bits of the fraction.");
    let right = (shift.max(32) - 32).min(31).named("right");
    let fraction = (position << left >> right).named("fraction");
    let truncated = (position >> shift.min(31)).named("truncated");
    truncated + fraction.is_above(!random).named("carries").select(1, 0)
}
