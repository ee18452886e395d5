//! Narrowing to `f32` by rounding to odd, in integers.
//!
//! An inexact result has its last bit set. Every format stops at least two bits short of `f32`, so
//! that bit is all an encoder needs to round as if it had seen the wide value.

use minifloat_tables::binary32::{BIAS, INFINITY, MANTISSA, MANTISSA_BITS, QUIET_NAN};

const F64_MANTISSA_BITS: u32 = 52;
const F64_BIAS: i32 = 1023;
const F64_SPECIAL_FIELD: i32 = 0x7FF;

/// `significand` times 2^`exponent`, with a sign. A finite value stays finite.
#[inline]
pub const fn from_parts(negative: bool, significand: u64, exponent: i32) -> f32 {
    let sign = (negative as u32) << 31;
    if significand == 0 {
        return f32::from_bits(sign);
    }
    let zeros = significand.leading_zeros();
    let field = exponent.saturating_add(BIAS + 63 - zeros as i32);
    if field >= 0xFF {
        return f32::from_bits(sign | (INFINITY - 1));
    }
    let (binades, subnormal_shift) =
        if field > 0 { (field as u32 - 1, 0) } else { (0, field.unsigned_abs() + 1) };
    let (normal, shift) = (significand << zeros, 63 - MANTISSA_BITS + subnormal_shift);
    let kept = normal.unbounded_shr(shift);
    let is_inexact = kept.unbounded_shl(shift) != normal;
    f32::from_bits(sign | ((binades << MANTISSA_BITS) + (kept as u32 | is_inexact as u32)))
}

/// A NaN keeps its sign and the top of its payload.
#[inline]
pub const fn from_f64(value: f64) -> f32 {
    let bits = value.to_bits();
    let (negative, field) =
        (bits >> 63 == 1, (bits >> F64_MANTISSA_BITS) as i32 & F64_SPECIAL_FIELD);
    let mantissa = bits & ((1 << F64_MANTISSA_BITS) - 1);
    if field == F64_SPECIAL_FIELD {
        let payload = (mantissa >> (F64_MANTISSA_BITS - MANTISSA_BITS)) as u32 & MANTISSA;
        let special = if mantissa == 0 { INFINITY } else { QUIET_NAN | payload };
        return f32::from_bits((negative as u32) << 31 | special);
    }
    // A subnormal `f64` is far below every `f32`, so its exact exponent does not matter.
    let hidden_bit = ((field != 0) as u64) << F64_MANTISSA_BITS;
    from_parts(negative, hidden_bit | mantissa, field - F64_BIAS - F64_MANTISSA_BITS as i32)
}

/// The same value as an `f64`. Unlike `as`, this promises a NaN's sign and payload.
#[inline]
pub const fn to_f64(value: f32) -> f64 {
    let bits = value.to_bits() as u64;
    let special = (F64_SPECIAL_FIELD as u64) << F64_MANTISSA_BITS;
    let payload = (bits & MANTISSA as u64) << (F64_MANTISSA_BITS - MANTISSA_BITS);
    if value.is_nan() { f64::from_bits(bits >> 31 << 63 | special | payload) } else { value as f64 }
}
