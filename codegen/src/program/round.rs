//! Rounding a fixed-point `position` that has `shift` fraction bits, at least one, to an integer.

use crate::ir::Value;

pub fn to_even<'b>(position: Value<'b>, shift: Value<'b>) -> Value<'b> {
    let is_odd = (position >> shift & 1).named("odd");
    (position + (half_step(shift) - 1) + is_odd) >> shift
}

pub fn to_odd<'b>(position: Value<'b>, shift: Value<'b>) -> Value<'b> {
    position >> shift | by_increment(position, shift, u32::MAX) & 1
}

/// Adds a 32-bit fraction of a step, and truncates.
pub fn by_increment<'b>(position: Value<'b>, shift: Value<'b>, fraction: u32) -> Value<'b> {
    (position + increment(shift, fraction)) >> shift
}

/// A 32-bit fraction of a step (none, a half, or all but nothing) in units of `position`.
pub fn increment(shift: Value<'_>, fraction: u32) -> Value<'_> {
    match fraction {
        0 => shift.constant(0),
        u32::MAX => (1 << shift).named("step") - 1,
        _ => half_step(shift),
    }
}

fn half_step(shift: Value<'_>) -> Value<'_> {
    (1 << shift).named("step") >> 1
}

/// Goes up if the top 32 fraction bits and `random` carry. `shift` may pass 31.
pub fn stochastic<'b>(position: Value<'b>, shift: Value<'b>, random: Value<'b>) -> Value<'b> {
    let (left, right) = (32 - shift.min(32), (shift.max(32) - 32).min(31));
    let fraction = (position << left >> right).named("fraction");
    (position >> shift.min(31)) + fraction.is_above(!random).named("carries").select(1, 0)
}
