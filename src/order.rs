//! Signs and IEEE comparison, on the codes, so that a core with no FPU needs no soft-float.

use core::cmp::Ordering;
use core::num::FpCategory;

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
    let code = value.to_bits().into();
    let magnitude = (code & T::FORMAT.magnitude_mask()).cast_signed();
    let rank = if code & T::FORMAT.sign_mask() == 0 { magnitude } else { -magnitude };
    (T::FORMAT.classify(code) != FpCategory::Nan).then_some(rank)
}
