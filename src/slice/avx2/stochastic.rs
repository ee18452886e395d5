//! 32 values to 32 codes of up to 16 bits, rounded stochastically.
//!
//! A magnitude becomes a code in fixed point, with as many fraction bits as a normal value drops,
//! and that many random bits are added. A subnormal has more fraction bits, which matter only if the
//! sum's fraction is all ones. That is rare, so it is noted as NaN is, and done again exactly.

use core::arch::x86_64::*;

use minifloat_tables::binary32::{BIAS, MANTISSA, MANTISSA_BITS, SIGN};

use super::any_rounding::SignsAndLimits;
use super::codes::write_halves;
use super::{BLOCK, Source, load, splat32};
use crate::slice::Float;
use crate::{Codec, random_bits};

pub(super) struct Encoder {
    seed: u64,
    /// Taken from a normal magnitude, this leaves its code in fixed point.
    rebias: __m256i,
    min_normal: __m256i,
    /// Times a subnormal magnitude, this gives its code in fixed point.
    subnormal_scale: __m256,
    fraction_bits: __m256i,
    unused_random_bits: __m256i,
    fraction_mask: __m256i,
    limits: SignsAndLimits,
}

impl Encoder {
    /// The encoder, if this method suits the codec.
    #[inline]
    #[target_feature(enable = "avx2,fma,f16c")]
    pub(super) fn new(codec: &Codec, seed: u64) -> Option<Self> {
        if codec.format().bits() > 16 || !codec.format().has_zero() || codec.lift > 0 {
            return None;
        }
        let scale_field = match codec.min_field {
            // The subnormals are `f32`'s own, so they need no scale.
            1 => 0,
            field @ MANTISSA_BITS.. => 2 * BIAS as u32 + MANTISSA_BITS - field,
            _ => return None,
        };
        Some(Self {
            seed,
            rebias: splat32((codec.min_field - 1) << MANTISSA_BITS),
            min_normal: splat32(codec.min_field << MANTISSA_BITS),
            subnormal_scale: _mm256_set1_ps(f32::from_bits(scale_field << MANTISSA_BITS)),
            fraction_bits: splat32(codec.dropped_bits()),
            unused_random_bits: splat32(32 - codec.dropped_bits()),
            fraction_mask: splat32((1 << codec.dropped_bits()) - 1),
            limits: SignsAndLimits::new(&codec.for_stochastic()),
        })
    }

    /// Says whether every code is certain.
    #[target_feature(enable = "avx2,fma,f16c")]
    pub(super) fn run<const N: usize>(
        &self,
        source: Source,
        first_index: u64,
        values: &[[impl Float; BLOCK]],
        codes: &mut [[u8; N]],
    ) -> bool {
        // The generator's keys depend on the high word, so a run must keep to one.
        let (high, mut low) = (first_index & !u64::from(u32::MAX), first_index as u32);
        if low.checked_add(values.as_flattened().len() as u32).is_none() {
            return false;
        }
        let (mut seen, mut margin) = (_mm256_setzero_si256(), splat32(u32::MAX));
        let mut random = [0; BLOCK];
        for (values, codes) in values.iter().zip(codes) {
            // The scalar generator, which the compiler vectorises.
            for random in &mut random {
                *random = random_bits(self.seed, high | u64::from(low));
                low = low.wrapping_add(1);
            }
            let [a, b, c, d] = source.read(values);
            let mut round = |values, start| self.round(values, load(&random[start..]), &mut margin);
            let first = self.limits.step([a, b], [round(a, 0), round(b, 8)], &mut seen);
            let second = self.limits.step([c, d], [round(c, 16), round(d, 24)], &mut seen);
            write_halves([first, second], codes);
        }
        let in_doubt = _mm256_cmpeq_epi32(margin, _mm256_setzero_si256());
        self.limits.all_finite(seen) && _mm256_movemask_epi8(in_doubt) == 0
    }

    /// Each magnitude's code, as if the codes went on for ever. One in doubt leaves 0 in `margin`.
    #[inline]
    #[target_feature(enable = "avx2,fma,f16c")]
    fn round(&self, values: __m256, random: __m256i, margin: &mut __m256i) -> __m256i {
        let magnitude = _mm256_and_si256(_mm256_castps_si256(values), splat32(!SIGN));
        let small = _mm256_castsi256_ps(_mm256_min_epu32(magnitude, self.min_normal));
        let subnormal = _mm256_cvttps_epi32(_mm256_mul_ps(small, self.subnormal_scale));
        // Outside its own range, each of the two is too small.
        let position = _mm256_max_epi32(_mm256_sub_epi32(magnitude, self.rebias), subnormal);
        let sum = _mm256_add_epi32(position, _mm256_srlv_epi32(random, self.unused_random_bits));

        let exponent_and_fraction = _mm256_or_si256(self.fraction_mask, splat32(!MANTISSA));
        let distance =
            _mm256_and_si256(_mm256_xor_si256(sum, self.fraction_mask), exponent_and_fraction);
        *margin = _mm256_min_epu32(*margin, distance);
        _mm256_srlv_epi32(sum, self.fraction_bits)
    }
}
