//! The fields of an `f32`, and casts that no flush-to-zero mode affects. Not part of the public API.

pub const MANTISSA_BITS: u32 = 23;
pub const BIAS: i32 = 127;
pub const SIGN: u32 = 0x8000_0000;
pub const INFINITY: u32 = 0x7F80_0000;
pub const QUIET_NAN: u32 = 0x7FC0_0000;
pub const MANTISSA: u32 = 0x007F_FFFF;

/// The smallest positive `f32`. As an `f64` it is normal.
pub(crate) const SMALLEST: f64 = f32::from_bits(1) as f64;

/// `value as f64`.
#[inline]
pub const fn widen(value: f32) -> f64 {
    let bits = value.to_bits();
    if bits & INFINITY != 0 {
        return value as f64;
    }
    let magnitude = (bits & MANTISSA) as f64 * SMALLEST;
    if bits & SIGN == 0 { magnitude } else { -magnitude }
}

/// `value as f32`.
pub(crate) fn narrow(value: f64) -> f32 {
    if value.abs() >= f32::MIN_POSITIVE.into() || value.is_nan() {
        return value as f32;
    }
    let steps = value.abs() / SMALLEST;
    let below = steps as u32;
    let fraction = steps - f64::from(below);
    let goes_up = fraction > 0.5 || (fraction == 0.5 && below % 2 == 1);
    let sign = if value.is_sign_negative() { SIGN } else { 0 };
    f32::from_bits(sign | (below + u32::from(goes_up)))
}
