//! 32 values to 32 codes of up to 8 bits, rounded to nearest with ties to even.
//!
//! Let `p` be the power of two at or below `|x|`, or the format's smallest normal value if that is
//! larger. The last place of `p + |x| * 2^(m - 23)` then counts the format's steps, so one fused
//! multiply-add rounds, subnormals included. Its result has the exponent in its high half and the
//! rounded significand in its low half, and one integer multiply-add joins them.

use core::arch::x86_64::*;

use minifloat_tables::binary32::{INFINITY, MANTISSA_BITS};

use super::codes::{BYTES, width, write_bytes};
use super::common::fused_rounding_scale;
use super::{BLOCK, Source, splat, unrolled};
use crate::Codec;
use crate::slice::Float;

/// The mantissa bits in the high half of an `f32`.
const HIGH_MANTISSA_BITS: u32 = MANTISSA_BITS - 16;

/// `MIRRORED` says that a negative code is the positive one with the top bit of its place in
/// the stream set, which saves work.
pub(super) struct Encoder<const N: usize, const MIRRORED: bool> {
    /// High half: the least `p`. Low half: minus its exponent field, in codes, which rebiases.
    floor: __m256i,
    scale: __m256,
    /// Lines the significand up with the exponent.
    weights: __m256i,
    shift: __m256i,
    overflow: __m256i,
    /// The bits of its magnitude that a negative value keeps: none, if it has no code.
    negative_keeps: __m256i,
    /// What it gains: the sign, or else the code of negative overflow.
    negative_gains: __m256i,
    /// The magnitude that gains nothing: 0 where there is no -0, or else an impossible one.
    signless: __m256i,
}

impl<const N: usize, const MIRRORED: bool> Encoder<N, MIRRORED> {
    /// The encoder, if this method suits the codec.
    #[inline]
    #[target_feature(enable = "avx2,fma,f16c")]
    pub(super) fn new(codec: &Codec) -> Option<Self> {
        let (format, outcomes) = (codec.format(), &codec.outcomes);
        let m = format.mantissa_bits();
        let scale = fused_rounding_scale(codec)?;
        let suits = (format.has_negative_zero() && format.bits() == width(N)) == MIRRORED
            // A significand, at most 2 << m, must not carry out of the floor's low half.
            && codec.min_field > 2;
        if !suits {
            return None;
        }
        let rebias = (codec.min_field << m).wrapping_neg() & 0xFFFF;
        let shift = HIGH_MANTISSA_BITS - m;
        let (keeps, gains) = match outcomes.negative.last {
            0 => (0, outcomes.negative.overflow),
            _ => (u32::MAX, outcomes.negative.sign),
        };
        Some(Self {
            floor: _mm256_set1_epi32((codec.min_field << MANTISSA_BITS | rebias) as i32),
            scale: _mm256_set1_ps(scale),
            weights: _mm256_set1_epi32(1 << 16 | 1 << shift),
            shift: _mm256_set1_epi32(shift as i32),
            overflow: splat(outcomes.positive.overflow),
            negative_keeps: splat(keeps),
            negative_gains: splat(gains),
            signless: splat(if format.has_negative_zero() { 0xFF } else { 0 }),
        })
    }

    /// Says whether every value was finite.
    #[target_feature(enable = "avx2,fma,f16c")]
    pub(super) fn run(
        &self,
        source: Source,
        values: &[[impl Float; BLOCK]],
        codes: &mut [[u8; N]],
    ) -> bool {
        // A step is so short that a branch on the scale shows, so each kind has its own loop.
        let seen = match source {
            Source::Plain => self.pipeline(values, codes, |from| Source::Plain.read(from)),
            Source::Divided(by) => {
                self.pipeline(values, codes, |from| Source::Divided(by).read(from))
            }
            Source::Multiplied(by) => {
                self.pipeline(values, codes, |from| Source::Multiplied(by).read(from))
            }
        };
        _mm256_movemask_ps(_mm256_cmp_ps::<_CMP_UNORD_Q>(seen, seen)) == 0
    }

    /// Starts each block before it finishes the one before: a step is one long chain of
    /// dependencies, and the core looks too few instructions ahead to overlap two by itself.
    #[inline]
    #[target_feature(enable = "avx2,fma,f16c")]
    fn pipeline<I>(
        &self,
        values: &[I],
        codes: &mut [[u8; N]],
        read: impl Fn(&I) -> [__m256; 4],
    ) -> __m256 {
        let (mut seen, len) = (_mm256_setzero_ps(), values.len().min(codes.len()));
        if let (Some((first, values)), Some((last, codes))) =
            (values.split_first(), codes[..len].split_last_mut())
        {
            let mut pending = self.start(read(first));
            unrolled(values, codes, |next, codes| {
                let (magnitudes, signs) = (self.magnitudes(pending.0, &mut seen), pending.1);
                pending = self.start(read(next));
                write_bytes(self.with_signs(magnitudes, signs), codes);
            });
            write_bytes(self.with_signs(self.magnitudes(pending.0, &mut seen), pending.1), last);
        }
        seen
    }

    /// The packed codes. A value that is not finite leaves a NaN in `seen`.
    #[inline]
    #[target_feature(enable = "avx2,fma,f16c")]
    pub(super) fn step(&self, values: [__m256; 4], seen: &mut __m256) -> __m256i {
        let (rounded, signs) = self.start(values);
        self.with_signs(self.magnitudes(rounded, seen), signs)
    }

    /// The rounded vectors, and the packed signs.
    #[inline]
    #[target_feature(enable = "avx2,fma,f16c")]
    fn start(&self, [a, b, c, d]: [__m256; 4]) -> ([__m256; 4], __m256i) {
        let signs = _mm256_packs_epi16(pack_signs(a, b), pack_signs(c, d));
        ([self.round(a), self.round(b), self.round(c), self.round(d)], signs)
    }

    /// The packed codes, with no signs. A value that is not finite leaves a NaN in `seen`.
    #[inline]
    #[target_feature(enable = "avx2,fma,f16c")]
    fn magnitudes(&self, [a, b, c, d]: [__m256; 4], seen: &mut __m256) -> __m256i {
        // All four are positive, so only a NaN makes a NaN.
        *seen = _mm256_fmadd_ps(_mm256_fmadd_ps(a, b, c), d, *seen);
        _mm256_min_epu8(_mm256_packus_epi16(self.join(a, b), self.join(c, d)), self.overflow)
    }

    /// Gives NaN for an infinity too, since the floor's low half makes its `p` a NaN.
    #[inline]
    #[target_feature(enable = "avx2,fma,f16c")]
    fn round(&self, values: __m256) -> __m256 {
        let power = _mm256_and_si256(_mm256_castps_si256(values), _mm256_set1_epi32(INFINITY as _));
        let power = _mm256_castsi256_ps(_mm256_max_epu16(power, self.floor));
        _mm256_fmadd_ps(_mm256_andnot_ps(_mm256_set1_ps(-0.0), values), self.scale, power)
    }

    /// The 16-bit magnitudes of two rounded vectors, as if the codes went on for ever.
    #[inline]
    #[target_feature(enable = "avx2,fma,f16c")]
    fn join(&self, a: __m256, b: __m256) -> __m256i {
        let a = _mm256_madd_epi16(_mm256_castps_si256(a), self.weights);
        let b = _mm256_madd_epi16(_mm256_castps_si256(b), self.weights);
        // The bits shifted out are zero, so one 32-bit shift serves two 16-bit lanes.
        _mm256_srlv_epi32(_mm256_packus_epi32(a, b), self.shift)
    }

    #[inline]
    #[target_feature(enable = "avx2,fma,f16c")]
    fn with_signs(&self, codes: __m256i, signs: __m256i) -> __m256i {
        if MIRRORED {
            let signs = if N == BYTES { signs } else { _mm256_cmpgt_epi8(splat(0), signs) };
            return _mm256_or_si256(codes, _mm256_and_si256(signs, self.negative_gains));
        }
        let is_signless = _mm256_cmpeq_epi8(codes, self.signless);
        let gained = _mm256_andnot_si256(is_signless, self.negative_gains);
        let negative = _mm256_or_si256(_mm256_and_si256(codes, self.negative_keeps), gained);
        _mm256_blendv_epi8(codes, negative, signs)
    }
}

/// 16-bit lanes with the values' signs, which a saturating pack keeps.
#[inline]
#[target_feature(enable = "avx2")]
fn pack_signs(a: __m256, b: __m256) -> __m256i {
    _mm256_packs_epi32(_mm256_castps_si256(a), _mm256_castps_si256(b))
}
