//! The dot product of formats of up to 8 bits that have no more binades than an f16.
//!
//! With its fields moved into place, a code is an f16 but for its bias, subnormals included. So F16C
//! widens it with no table, and the two biases are made good once, at the end.

use core::arch::x86_64::*;

use minifloat_tables::reference::power_of_two;

use super::common::sum_products;
use super::{BLOCK, as_bytes, load, splat, splat16};
use crate::slice::as_bits;
use crate::{Format, Minifloat, Specials};

const F16_EXPONENT_BITS: u32 = 5;
const F16_MANTISSA_BITS: u32 = 10;
const F16_BIAS: i32 = 15;

/// Whether an f16 holds every finite code. Its own top binade is not finite.
pub(super) const fn suits(format: Format) -> bool {
    format.bits() <= 8
        && format.has_zero()
        && format.exponent_bits() <= F16_EXPONENT_BITS
        && format.max_exponent() + format.bias() <= 2 * F16_BIAS
}

/// The sum over the whole blocks and their length, unless a code's f16 would be wrong.
#[target_feature(enable = "avx2,fma,f16c")]
pub(super) fn of_codes<A: Minifloat, B: Minifloat>(a: &[A], b: &[B]) -> Option<(f32, usize)> {
    let (a, b) = (blocks(a), blocks(b));
    let (mut sums, mut specials) = ([_mm256_setzero_ps(); 4], splat(0));
    for (a, b) in a.iter().zip(b) {
        let (a, b) = (load(a), load(b));
        specials = _mm256_or_si256(
            specials,
            _mm256_or_si256(special_codes::<A>(a), special_codes::<B>(b)),
        );
        for (sum, (a, b)) in sums.iter_mut().zip(widen::<A>(a).into_iter().zip(widen::<B>(b))) {
            *sum = _mm256_fmadd_ps(a, b, *sum);
        }
    }
    let [w, x, y, z] = sums;
    let lanes = _mm256_add_ps(_mm256_add_ps(w, x), _mm256_add_ps(y, z));
    let sum = total(lanes, 2 * F16_BIAS - A::FORMAT.bias() - B::FORMAT.bias());
    (_mm256_testz_si256(specials, specials) == 1).then_some((sum, a.len() * BLOCK))
}

pub(super) fn blocks<T: Minifloat>(codes: &[T]) -> &[[u8; BLOCK]] {
    as_bytes(as_bits(codes)).as_chunks().0
}

/// The sum of the lanes, times 2 to the `exponent`.
#[inline]
pub(super) fn total(lanes: __m256, exponent: i32) -> f32 {
    let lanes: [f32; 8] = load(&[lanes]);
    scaled(lanes.iter().sum(), exponent)
}

#[inline]
pub(super) fn scaled(sum: f32, exponent: i32) -> f32 {
    (f64::from(sum) * power_of_two(exponent)) as f32
}

#[target_feature(enable = "avx2,fma,f16c")]
pub(super) fn of_f32s(a: &[f32], b: &[f32]) -> f32 {
    sum_products(a, b)
}

/// The values at an f16's bias, out of order.
#[inline]
#[target_feature(enable = "avx2,fma,f16c")]
fn widen<T: Minifloat>(codes: __m256i) -> [__m256; 4] {
    let format = T::FORMAT;
    let count = |bits: u32| _mm_cvtsi32_si128(bits as i32);
    let sign = u32::from(format.is_signed());
    let fields =
        sign << 15 | format.magnitude_mask() << (F16_MANTISSA_BITS - format.mantissa_bits());
    // A code goes to the top of its word. Shifting it back down copies any sign into the gap.
    let f16s = |up: u32| {
        let at_top = _mm256_sll_epi16(codes, count(up - format.bits()));
        let down = count(F16_EXPONENT_BITS + 1 - sign - format.exponent_bits());
        _mm256_and_si256(_mm256_sra_epi16(at_top, down), splat16(fields))
    };
    let low = |f16s| _mm256_cvtph_ps(_mm256_castsi256_si128(f16s));
    let high = |f16s| _mm256_cvtph_ps(_mm256_extracti128_si256::<1>(f16s));
    let (even, odd) = (f16s(16), f16s(8));
    [low(even), high(even), low(odd), high(odd)]
}

/// Not zero where a code is NaN or infinite, and its f16 is not the same.
#[inline]
#[target_feature(enable = "avx2")]
fn special_codes<T: Minifloat>(codes: __m256i) -> __m256i {
    let format = T::FORMAT;
    if format.specials() == Specials::Ieee && format.exponent_bits() == F16_EXPONENT_BITS {
        return splat(0);
    }
    let masked = |mask| _mm256_and_si256(codes, splat(mask));
    let excess = _mm256_subs_epu8(masked(format.magnitude_mask()), splat(format.max_code()));
    if format.has_negative_zero() || !format.is_signed() {
        return excess;
    }
    _mm256_or_si256(
        excess,
        _mm256_cmpeq_epi8(masked(format.code_mask()), splat(format.sign_mask())),
    )
}
