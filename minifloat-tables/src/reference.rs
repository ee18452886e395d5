//! The exact rules, written to be read and not to be fast.
//!
//! Encoding is a search among the format's values. Every value and midpoint has at most 20
//! significant bits, so an `f64` holds it exactly and no operation here rounds. Nothing that this
//! module judges shares code with it.

use core::cmp::Ordering;
use core::num::FpCategory;

use crate::{Format, NanTo, Overflow, Policy, Rounding, Specials, binary32};

/// The bits of the `f32` that `code` means. Bits above the format's width are ignored.
pub fn decode(format: Format, code: u32) -> u32 {
    let sign = if code & format.sign_mask() == 0 { 0 } else { binary32::SIGN };
    let magnitude = code & format.magnitude_mask();
    match (format.classify(code), format.specials()) {
        (FpCategory::Nan, Specials::Ieee) => {
            let payload = (code & format.mantissa_mask()) << dropped_bits(format);
            sign | binary32::QUIET_NAN | payload
        }
        (FpCategory::Nan, Specials::FnNan) => sign | binary32::QUIET_NAN,
        (FpCategory::Nan, _) => binary32::QUIET_NAN,
        (FpCategory::Infinite, _) => sign | binary32::INFINITY,
        _ => sign | (value_of(format, magnitude) as f32).to_bits(),
    }
}

/// The code of the `f32` with these bits.
pub fn encode(format: Format, policy: Policy, bits: u32) -> u32 {
    let value = f32::from_bits(bits);
    if value.is_nan() {
        encode_nan(format, policy, bits)
    } else {
        encode_number(format, policy, value.into())
    }
}

fn encode_nan(format: Format, policy: Policy, bits: u32) -> u32 {
    let sign = if bits & binary32::SIGN == 0 { 0 } else { format.sign_mask() };
    match (format.nan_code(), policy.nan_to()) {
        (Some(nan), _) if format.specials() == Specials::Ieee => {
            sign | nan | (bits & binary32::MANTISSA) >> dropped_bits(format)
        }
        // A NaN in the place of -0 has the sign bit set already.
        (Some(nan), _) => sign | nan,
        (None, NanTo::Max) => sign | format.max_code(),
        (None, NanTo::Zero) => 0,
    }
}

fn encode_number(format: Format, policy: Policy, value: f64) -> u32 {
    let negative = value.is_sign_negative();
    let below_unsigned_range = match format.nan_code() {
        Some(nan) if policy.overflow() == Overflow::NoSaturate => nan,
        _ => 0,
    };
    if !format.has_zero() && value <= 0.0 {
        return below_unsigned_range;
    }

    let rounding = policy.rounding();
    let truncates = matches!(
        (rounding, negative),
        (Rounding::TowardZero, _) | (Rounding::Up, true) | (Rounding::Down, false)
    );
    let magnitude = round(format, rounding, truncates, value.abs());
    if negative && !format.is_signed() {
        let reaches_zero = magnitude == 0 || (truncates && value.is_finite());
        return if reaches_zero { 0 } else { below_unsigned_range };
    }
    if magnitude == 0 && !format.has_negative_zero() {
        return 0;
    }

    let sign = if negative { format.sign_mask() } else { 0 };
    let max = format.max_code();
    if magnitude <= max {
        return sign | magnitude;
    }
    let saturates = match policy.overflow() {
        Overflow::Saturate => true,
        Overflow::SaturateFinite => value.is_finite(),
        Overflow::NoSaturate => false,
    };
    let beyond = format.infinity_code().or(format.nan_code()).unwrap_or(max);
    sign | if saturates { max } else { beyond }
}

/// The code that a magnitude rounds to; `max_code() + 1` stands for all that overflow.
fn round(format: Format, rounding: Rounding, truncates: bool, magnitude: f64) -> u32 {
    if magnitude.is_infinite() {
        return format.max_code() + 1;
    }
    let below = last_code_at_most(format, magnitude);
    if magnitude <= value_of(format, below) {
        return below;
    }
    let below_is_odd = below % 2 == 1;
    let side = magnitude.total_cmp(&midpoint_above(format, below));
    let goes_up = match rounding {
        Rounding::NearestEven => side.is_gt() || (side.is_eq() && below_is_odd),
        Rounding::NearestAway => side != Ordering::Less,
        Rounding::TowardZero | Rounding::Up | Rounding::Down => !truncates,
        Rounding::Odd => !below_is_odd,
    };
    below + u32::from(goes_up)
}

/// The last finite code whose value is at most `magnitude`, or code 0 if there is none.
fn last_code_at_most(format: Format, magnitude: f64) -> u32 {
    let (mut low, mut high) = (0, format.max_code());
    while low < high {
        let middle = (low + high).div_ceil(2);
        if value_of(format, middle) <= magnitude {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    low
}

/// The value of a code with no sign, as if the finite codes went on for ever.
pub(crate) fn value_of(format: Format, code: u32) -> f64 {
    let m = format.mantissa_bits();
    let (field, mantissa) = (code >> m, code & format.mantissa_mask());
    let (significand, exponent) = if field == 0 && format.has_zero() {
        (mantissa, 1 - format.bias())
    } else {
        ((1 << m) + mantissa, field as i32 - format.bias())
    };
    f64::from(significand) * power_of_two(exponent - m as i32)
}

pub(crate) fn midpoint_above(format: Format, code: u32) -> f64 {
    (value_of(format, code) + value_of(format, code + 1)) / 2.0
}

pub(crate) fn dropped_bits(format: Format) -> u32 {
    binary32::MANTISSA_BITS - format.mantissa_bits()
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}
