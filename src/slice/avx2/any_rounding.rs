//! 32 values to 32 codes of up to 16 bits, in any format and under any policy.
//!
//! This is the codec's add and shift, but signs and overflow are settled after packing, 16 lanes at
//! a time.

use core::arch::x86_64::*;

use minifloat_tables::binary32::{BIAS, INFINITY, MANTISSA, MANTISSA_BITS, SIGN};
use minifloat_tables::outcomes::Outcomes;

use super::codes::write_halves;
use super::{BLOCK, Source, splat16, splat32};
use crate::Codec;
use crate::codec::VANISHING_SHIFT;
use crate::slice::Float;

const BINADE: u32 = 1 << MANTISSA_BITS;
/// What normalising adds to an exponent field, so that a subnormal's is that of its bits as a float.
const RAISED_BY: u32 = BIAS as u32 + MANTISSA_BITS - 1;

/// `NORMALISES` serves formats that have no zero, or normal values among `f32`'s subnormals.
pub(super) struct Encoder<const NORMALISES: bool> {
    min_normal: __m256i,
    has_zero: bool,
    /// The bits that a value drops; with a zero, before the binades taken from it are subtracted.
    shift_base: __m256i,
    positive_increment: __m256i,
    negative_increment: __m256i,
    parity_counts: __m256i,
    limits: SignsAndLimits,
}

impl<const NORMALISES: bool> Encoder<NORMALISES> {
    /// The encoder, if this variant suits the codec.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn new(codec: &Codec) -> Option<Self> {
        let (format, outcomes) = (codec.format(), &codec.outcomes);
        if format.bits() > 16 || (codec.lift > 0 || !format.has_zero()) != NORMALISES {
            return None;
        }
        let (positive, negative) = (outcomes.positive, outcomes.negative);
        let min_field = codec.min_field + if NORMALISES { RAISED_BY - codec.lift } else { 0 };
        let most_taken = if format.has_zero() { min_field - 1 } else { 0 };
        Some(Self {
            min_normal: splat32(min_field * BINADE),
            has_zero: format.has_zero(),
            shift_base: splat32(most_taken + codec.dropped_bits()),
            positive_increment: splat32(positive.increment),
            negative_increment: splat32(negative.increment),
            parity_counts: splat32(outcomes.parity_counts.into()),
            limits: SignsAndLimits::new(codec),
        })
    }

    /// Says whether every value was certainly finite.
    #[target_feature(enable = "avx2,fma,f16c")]
    pub(super) fn run<const N: usize>(
        &self,
        source: Source,
        values: &[[impl Float; BLOCK]],
        codes: &mut [[u8; N]],
    ) -> bool {
        let mut seen = _mm256_setzero_si256();
        for (values, codes) in values.iter().zip(codes) {
            let [a, b, c, d] = source.read(values);
            let first = self.limits.step([a, b], [self.round(a), self.round(b)], &mut seen);
            let second = self.limits.step([c, d], [self.round(c), self.round(d)], &mut seen);
            write_halves([first, second], codes);
        }
        self.limits.all_finite(seen)
    }

    /// Each magnitude's code, as if the codes went on for ever.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn round(&self, values: __m256) -> __m256i {
        let bits = _mm256_castps_si256(values);
        let magnitude = _mm256_and_si256(bits, splat32(!SIGN));
        let magnitude = if NORMALISES { normalise(magnitude) } else { magnitude };
        let (position, shift) = if NORMALISES && !self.has_zero {
            let magnitude = _mm256_max_epu32(magnitude, self.min_normal);
            (_mm256_sub_epi32(magnitude, self.min_normal), self.shift_base)
        } else {
            let binades = _mm256_and_si256(magnitude, splat32(!MANTISSA));
            let taken =
                _mm256_subs_epu16(_mm256_min_epu32(binades, self.min_normal), splat32(BINADE));
            let shift = _mm256_sub_epi32(self.shift_base, _mm256_srli_epi32::<23>(taken));
            (_mm256_sub_epi32(magnitude, taken), _mm256_min_epu32(shift, splat32(VANISHING_SHIFT)))
        };

        let parity = _mm256_and_si256(_mm256_srlv_epi32(position, shift), self.parity_counts);
        let increment = by_sign(bits, self.positive_increment, self.negative_increment);
        let increment = _mm256_add_epi32(increment, parity);
        let increment = _mm256_srlv_epi32(increment, _mm256_sub_epi32(splat32(32), shift));
        _mm256_srlv_epi32(_mm256_add_epi32(position, increment), shift)
    }
}

/// Adds `RAISED_BY` to each exponent field, which grows to nine bits. Zero stays zero.
#[inline]
#[target_feature(enable = "avx2")]
fn normalise(magnitude: __m256i) -> __m256i {
    let normal = _mm256_add_epi32(magnitude, splat32(RAISED_BY * BINADE));
    let subnormal = _mm256_castps_si256(_mm256_cvtepi32_ps(magnitude));
    by_sign(_mm256_sub_epi32(magnitude, splat32(BINADE)), normal, subnormal)
}

#[inline]
#[target_feature(enable = "avx2")]
fn by_sign(signs: __m256i, positive: __m256i, negative: __m256i) -> __m256i {
    let (positive, negative) = (_mm256_castsi256_ps(positive), _mm256_castsi256_ps(negative));
    _mm256_castps_si256(_mm256_blendv_ps(positive, negative, _mm256_castsi256_ps(signs)))
}

/// Settles the signs and the overflow of rounded magnitudes, in 16-bit lanes.
pub(super) struct SignsAndLimits {
    least_positive: __m256i,
    /// What infinity rounds to, as if the codes went on up to `u16::MAX`.
    infinity: __m256i,
    positive_limit: __m256i,
    negative_limit: __m256i,
    /// Joined to a negative magnitude: the sign, or else the code of negative overflow.
    negative_gains: __m256i,
    negative_zero: __m256i,
}

impl SignsAndLimits {
    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn new(codec: &Codec) -> Self {
        let Outcomes { positive, negative, zero_is_negative, .. } = codec.outcomes;
        let infinity = codec.round(INFINITY, INFINITY + codec.lift * BINADE).min(u16::MAX.into());
        let (negative_limit, negative_gains) = match negative.sign {
            _ if negative.last == 0 => (0, negative.overflow),
            // Where overflow gives the code of -0, that is one more than the largest magnitude.
            sign => (if negative.overflow == sign { sign } else { negative.overflow ^ sign }, sign),
        };
        Self {
            least_positive: splat16(zero_is_negative.into()),
            infinity: splat16(infinity),
            positive_limit: splat16(positive.overflow),
            negative_limit: splat16(negative_limit),
            negative_gains: splat16(negative_gains),
            negative_zero: splat16(negative.zero),
        }
    }

    /// The packed codes of two vectors. `seen` keeps the largest rounded magnitudes.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn step(
        &self,
        [a, b]: [__m256; 2],
        rounded: [__m256i; 2],
        seen: &mut __m256i,
    ) -> __m256i {
        let rounded = _mm256_packus_epi32(rounded[0], rounded[1]);
        *seen = _mm256_max_epu16(*seen, rounded);
        // A saturating pack keeps each value's sign, and whether it is +0.
        let signs = _mm256_packs_epi32(_mm256_castps_si256(a), _mm256_castps_si256(b));
        let is_negative = _mm256_cmpgt_epi16(self.least_positive, signs);
        let positive = _mm256_min_epu16(rounded, self.positive_limit);
        let negative = _mm256_min_epu16(rounded, self.negative_limit);
        let negative = _mm256_or_si256(negative, self.negative_gains);
        let is_zero = _mm256_cmpeq_epi16(rounded, _mm256_setzero_si256());
        let negative = _mm256_blendv_epi8(negative, self.negative_zero, is_zero);
        _mm256_blendv_epi8(positive, negative, is_negative)
    }

    /// Whether every value that `seen` has met was certainly finite.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn all_finite(&self, seen: __m256i) -> bool {
        _mm256_movemask_epi8(_mm256_cmpeq_epi16(_mm256_max_epu16(seen, self.infinity), seen)) == 0
    }
}
