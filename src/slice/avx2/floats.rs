//! A block's 32 values, to and from four vectors of `f32`, with the scale applied.

use core::arch::x86_64::*;

use minifloat_tables::binary32::MANTISSA;

use super::{BLOCK, load, order_halves, splat32, store};
use crate::slice::float::Kind;
use crate::slice::{Float, Options};

/// The mantissa bits of an `f64` that an `f32` lacks.
const F64_EXTRA: i64 = (1 << (f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS)) - 1;

/// Reads values. The kind of scale is a branch, and not a type, to keep the kernels few.
#[derive(Clone, Copy)]
pub(super) enum Source {
    Plain,
    Divided(f32),
    /// By the reciprocal of a power of two, which is exact.
    Multiplied(f32),
}

impl Source {
    #[inline]
    pub(super) fn new(options: Options) -> Self {
        match options.scale {
            None => Self::Plain,
            Some(scale) if scale.is_normal() && scale.to_bits() & MANTISSA == 0 => {
                Self::Multiplied(1.0 / scale)
            }
            Some(scale) => Self::Divided(scale),
        }
    }

    /// Each value is right, or else it is not finite.
    #[inline]
    #[target_feature(enable = "avx2,fma,f16c")]
    pub(super) fn read<F: Float>(self, block: &[F; BLOCK]) -> [__m256; 4] {
        let [a, b, c, d] = [read(block), read(&block[8..]), read(&block[16..]), read(&block[24..])];
        match self {
            Self::Plain => [a, b, c, d],
            Self::Divided(scale) => {
                let divide = |values| _mm256_div_ps(values, _mm256_set1_ps(scale));
                [divide(a), divide(b), divide(c), divide(d)]
            }
            Self::Multiplied(factor) => multiply([a, b, c, d], factor),
        }
    }
}

/// Writes values.
#[derive(Clone, Copy)]
pub(super) struct Sink {
    scale: Option<f32>,
}

impl Sink {
    /// For values that are scaled already, and so have to be rounded.
    pub(super) const ROUNDING: Self = Self { scale: Some(1.0) };

    /// The sink, unless the scale could make a NaN of a finite value.
    #[inline]
    pub(super) fn new(Options { scale, .. }: Options) -> Option<Self> {
        scale.is_none_or(f32::is_finite).then_some(Self { scale })
    }

    /// The values are finite bf16s.
    #[inline]
    #[target_feature(enable = "avx2,fma,f16c")]
    pub(super) fn write<F: Float>(self, mut values: [__m256; 4], block: &mut [F; BLOCK]) {
        if let Some(scale) = self.scale {
            values = multiply(values, scale);
            if let Kind::Bf16 = F::KIND {
                let [a, b, c, d] = values;
                values = [round_bf16(a), round_bf16(b), round_bf16(c), round_bf16(d)];
            }
        }
        let [a, b, c, d] = values;
        write(a, b, block);
        write(c, d, &mut block[16..]);
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn multiply([a, b, c, d]: [__m256; 4], factor: f32) -> [__m256; 4] {
    let multiply = |values| _mm256_mul_ps(values, _mm256_set1_ps(factor));
    [multiply(a), multiply(b), multiply(c), multiply(d)]
}

/// The first eight values.
#[inline]
#[target_feature(enable = "avx2,fma,f16c")]
fn read<F: Float>(values: &[F]) -> __m256 {
    match F::KIND {
        Kind::F64 => _mm256_setr_m128(narrow(load(values)), narrow(load(&values[4..]))),
        Kind::F32 => load(values),
        Kind::F16 => _mm256_cvtph_ps(load(values)),
        Kind::Bf16 => {
            _mm256_castsi256_ps(_mm256_slli_epi32::<16>(_mm256_cvtepu16_epi32(load(values))))
        }
    }
}

/// Sixteen values. A bf16 is truncated.
#[inline]
#[target_feature(enable = "avx2,fma,f16c")]
fn write<F: Float>(a: __m256, b: __m256, values: &mut [F]) {
    let f64s = |values| _mm256_castpd_si256(_mm256_cvtps_pd(values));
    let low = |values| f64s(_mm256_castps256_ps128(values));
    let high = |values| f64s(_mm256_extractf128_ps::<1>(values));
    let f16s = |values| _mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(values);
    let bf16s = |values| _mm256_srli_epi32::<16>(_mm256_castps_si256(values));
    match F::KIND {
        Kind::F64 => store([low(a), high(a), low(b), high(b)], values),
        Kind::F32 => store([a, b], values),
        Kind::F16 => store([f16s(a), f16s(b)], values),
        Kind::Bf16 => store(order_halves(_mm256_packus_epi32(bf16s(a), bf16s(b))), values),
    }
}

/// Rounds four `f64`s to odd. Those beyond `f32`'s normal values, zero apart, are not left finite.
#[inline]
#[target_feature(enable = "avx2")]
fn narrow(bits: __m256i) -> __m128 {
    let extra = _mm256_set1_epi64x(F64_EXTRA);
    let sticky = _mm256_add_epi64(_mm256_and_si256(bits, extra), extra);
    let odd = _mm256_andnot_si256(extra, _mm256_or_si256(bits, sticky));

    let magnitude = _mm256_and_si256(bits, _mm256_set1_epi64x(i64::MAX));
    let min_normal = _mm256_castpd_si256(_mm256_set1_pd(f32::MIN_POSITIVE.into()));
    let is_zero = _mm256_cmpeq_epi64(magnitude, _mm256_setzero_si256());
    let is_tiny = _mm256_andnot_si256(is_zero, _mm256_cmpgt_epi64(min_normal, magnitude));
    _mm256_cvtpd_ps(_mm256_castsi256_pd(_mm256_or_si256(odd, is_tiny)))
}

/// Adds what makes truncation round to nearest, with ties to even.
#[inline]
#[target_feature(enable = "avx2")]
fn round_bf16(values: __m256) -> __m256 {
    let bits = _mm256_castps_si256(values);
    let parity = _mm256_and_si256(_mm256_srli_epi32::<16>(bits), splat32(1));
    _mm256_castsi256_ps(_mm256_add_epi32(_mm256_add_epi32(bits, splat32(0x7FFF)), parity))
}
