//! Signs and order, on the codes: nothing is rounded, and a core with no FPU needs no soft-float.

use core::cmp::Ordering;

use crate::traits::{from_code, nan};
use crate::{Format, Minifloat};

/// The code of the lowest finite value.
pub const fn min_code(format: Format) -> u32 {
    if format.is_signed() { format.sign_mask() | format.max_code() } else { 0 }
}

/// Whether a code decodes with its sign set. A NaN in the place of -0 does not.
#[inline]
pub const fn is_sign_negative(format: Format, code: u32) -> bool {
    code & format.sign_mask() != 0
        && (format.has_negative_zero() || code & format.magnitude_mask() != 0)
}

/// NaN is unordered, and the zeros are equal.
#[inline]
pub fn compare<T: Minifloat>(a: T, b: T) -> Option<Ordering> {
    Some(rank(a)?.cmp(&rank(b)?))
}

#[inline]
fn rank<T: Minifloat>(value: T) -> Option<i32> {
    let code = code(value);
    let magnitude = (code & T::FORMAT.magnitude_mask()).cast_signed();
    let rank = if code & T::FORMAT.sign_mask() == 0 { magnitude } else { -magnitude };
    (!value.is_nan()).then_some(rank)
}

#[inline]
fn code<T: Minifloat>(value: T) -> u32 {
    value.to_bits().into()
}

/// Flips the sign bit, unless that would swap zero and NaN.
#[inline]
pub fn flip_sign<T: Minifloat>(value: T) -> T {
    let has_twin = T::FORMAT.has_negative_zero() || code(value) & T::FORMAT.magnitude_mask() != 0;
    if has_twin { from_code(code(value) ^ T::FORMAT.sign_mask()) } else { value }
}

#[inline]
pub fn abs<T: Minifloat>(value: T) -> T {
    if value.is_sign_negative() { flip_sign(value) } else { value }
}

#[inline]
pub fn copysign<T: Minifloat>(value: T, sign: T) -> T {
    if value.is_sign_negative() == sign.is_sign_negative() { value } else { flip_sign(value) }
}

/// How many codes decode with their sign set.
#[inline]
const fn negatives(format: Format) -> u32 {
    format.sign_mask().saturating_sub(!format.has_negative_zero() as u32)
}

/// How many codes come before this one in the total order.
#[inline]
fn place<T: Minifloat>(value: T) -> u32 {
    let (format, code) = (T::FORMAT, code(value));
    if value.is_sign_negative() { format.code_mask() - code } else { negatives(format) + code }
}

#[inline]
fn at<T: Minifloat>(place: u32) -> T {
    let positive = place.checked_sub(negatives(T::FORMAT));
    from_code(positive.unwrap_or_else(|| T::FORMAT.code_mask() - place))
}

#[inline]
pub fn total_cmp<T: Minifloat>(a: &T, b: &T) -> Ordering {
    place(*a).cmp(&place(*b))
}

#[inline]
pub fn values<T: Minifloat>() -> impl DoubleEndedIterator<Item = T> + ExactSizeIterator + Clone {
    (0..T::FORMAT.code_mask() + 1).map(at)
}

#[inline]
pub fn min<T: Minifloat>(a: T, b: T) -> T {
    if b.is_nan() || (!a.is_nan() && place(a) <= place(b)) { a } else { b }
}

#[inline]
pub fn max<T: Minifloat>(a: T, b: T) -> T {
    if b.is_nan() || (!a.is_nan() && place(a) >= place(b)) { a } else { b }
}

#[inline]
pub fn clamp<T: Minifloat>(value: T, min: T, max: T) -> T {
    match compare(min, max) {
        None | Some(Ordering::Greater) => nan(),
        _ if value < min => min,
        _ if value > max => max,
        _ => value,
    }
}

#[inline]
pub fn next_up<T: Minifloat>(value: T) -> T {
    neighbour(value, 1).unwrap_or(value)
}

#[inline]
pub fn next_down<T: Minifloat>(value: T) -> T {
    neighbour(value, -1).unwrap_or(value)
}

#[inline]
fn neighbour<T: Minifloat>(value: T, direction: i32) -> Option<T> {
    let step = |from: T| {
        let place = place(from).checked_add_signed(direction)?;
        (place <= T::FORMAT.code_mask()).then(|| at(place))
    };
    let next = step(value)?;
    // The other zero is no step.
    if compare(next, value)?.is_eq() { step(next) } else { Some(next) }
}
