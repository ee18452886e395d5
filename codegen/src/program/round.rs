//! Rounding a fixed-point `position` that has `shift` fraction bits, at least one, to an integer.

use crate::ir::Value;

/// Takes `shift` - 1, the fraction bits below half a step: at most 30 if `position` can be 0.
pub fn to_even<'b>(position: Value<'b>, below_half: Value<'b>) -> Value<'b> {
    // At 0 the two wraps cancel.
    let short = (position - 1)
        .named("short_of_tie: A tie falls short of half a step, unless `odd` lifts it.");
    let is_odd = (short >> below_half >> 1 & 1).named("odd");
    (((short + is_odd) >> below_half) + 1) >> 1
}

/// A 32-bit fraction of a step (none, a half, or all but nothing) in units of `position`.
pub fn increment(shift: Value<'_>, fraction: u32) -> Value<'_> {
    match fraction {
        0 => shift.constant(0),
        u32::MAX => (1 << shift).named("step") - 1,
        _ => (1 << shift).named("step") >> 1,
    }
}

/// Goes up if the top 32 fraction bits and `random` carry. `shift` may pass 31.
pub fn stochastic<'b>(position: Value<'b>, shift: Value<'b>, random: Value<'b>) -> Value<'b> {
    let (left, right) = (32 - shift.min(32), (shift.max(32) - 32).min(31));
    let fraction = (position << left >> right).named("fraction");
    (position >> shift.min(31)) + fraction.is_above(!random).named("carries").select(1, 0)
}

/// The floor, joined with the ceiling's lowest bit. Here `shift` may be 0.
pub fn to_odd<'b>(position: Value<'b>, shift: Value<'b>) -> Value<'b> {
    position >> shift | (0 - position) >> shift & 1
}
