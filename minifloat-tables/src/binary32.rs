//! The fields of an `f32`, and casts that no floating-point mode affects. Not part of the public API.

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

/// `value as f32`, to nearest with ties to even. No operation here rounds.
pub fn narrow(value: f64) -> f32 {
    if !value.is_finite() {
        return value as f32;
    }
    let magnitude = value.abs().min(power_of_two(BIAS + 1));
    let exponent = ((magnitude.to_bits() >> 52) as i32 - 1023).max(1 - BIAS);
    let steps = magnitude * power_of_two(MANTISSA_BITS as i32 - exponent);
    let below = steps as u32;
    let fraction = steps - f64::from(below);
    let goes_up = fraction > 0.5 || (fraction == 0.5 && below % 2 == 1);
    let binades = ((exponent + BIAS - 1) as u32) << MANTISSA_BITS;
    let sign = if value.is_sign_negative() { SIGN } else { 0 };
    f32::from_bits(sign | (binades + below + u32::from(goes_up)))
}

/// The result must be a normal `f64`.
#[inline]
pub const fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}
