//! The generated functions that are the same for every format, compiled once for all types.

#![allow(missing_docs)]

use minifloat_tables::random::GOLDEN_RATIO;

use crate::float_mode::MAY_FLUSH;

picofloat_macros::shared_functions!();

/// The 32 random bits that stochastic rounding of a slice gives the element at `index`.
///
/// They depend on nothing but `seed` and `index`, and every generated language has the same
/// function, so a tensor rounds alike in any chunks, on any device. It is not cryptographic.
#[inline]
#[must_use]
pub const fn random_bits(seed: u64, index: u64) -> u32 {
    shared_random(seed as u32, (seed >> 32) as u32, index as u32, (index >> 32) as u32)
}

/// The offset and the key of the generator's last step, for indices with this high word.
#[inline]
pub(crate) const fn random_keys(seed: u64, index_high: u32) -> [u32; 2] {
    let (low, high) = (seed as u32, (seed >> 32) as u32);
    let first = shared_impl_mix(low.wrapping_add(GOLDEN_RATIO), high);
    let second = shared_impl_mix(first.wrapping_add(index_high.wrapping_mul(GOLDEN_RATIO)), low);
    [first ^ shared_impl_mix(high.wrapping_add(GOLDEN_RATIO), second), second]
}

/// `value / scale`. A NaN `value` comes through; any other NaN result is the positive quiet one.
///
/// This is the CPU's own division, for loops that run in its default mode.
#[inline]
pub const fn unscale(value: f32, scale: f32) -> f32 {
    f32::from_bits(shared_impl_divide(value.to_bits(), scale.to_bits()))
}

/// `value * scale`, with the NaNs and the mode of [`unscale`].
#[inline]
pub const fn scale(value: f32, scale: f32) -> f32 {
    f32::from_bits(shared_impl_multiply(value.to_bits(), scale.to_bits()))
}

/// [`unscale`] for a `const fn`, which cannot turn flush-to-zero off.
#[inline]
pub const fn unscale_unflushed(value: f32, scale: f32) -> f32 {
    if MAY_FLUSH {
        let quotient = f32::from_bits(shared_impl_quotient(value.to_bits(), scale.to_bits()));
        if !quotient.is_nan() {
            return quotient;
        }
    }
    unscale(value, scale)
}

/// [`scale`] for a `const fn`, which cannot turn flush-to-zero off.
#[inline]
pub const fn scale_unflushed(value: f32, scale: f32) -> f32 {
    if MAY_FLUSH {
        let product = f32::from_bits(shared_impl_product(value.to_bits(), scale.to_bits()));
        if !product.is_nan() {
            return product;
        }
    }
    self::scale(value, scale)
}

/// The nearest fixed-point value, saturating; 0 for NaN.
#[inline]
pub const fn to_fixed(value: f32, fraction_bits: u32) -> i32 {
    shared_impl_to_fixed(value.to_bits(), fraction_bits)
}
