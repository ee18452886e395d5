//! 16 values to 16 codes of up to 8 bits, rounded to nearest with ties to even.
//!
//! As on AVX2, one fused multiply-add rounds: `p + |x| * 2^(m - 23)`, where `p` is the power of two
//! at or below `|x|`, or the smallest normal value. The sum has the exponent in its high half and
//! the rounded significand in its low half.

use core::arch::aarch64::*;

use minifloat_tables::binary32::{INFINITY, MANTISSA_BITS};
use minifloat_tables::outcomes::Side;

use super::common::fused_rounding_scale;
use super::{STEP, floats, splat, store};
use crate::Codec;
use crate::slice::Float;

pub(super) struct Encoder {
    /// The least `p`.
    floor: uint32x4_t,
    scale: float32x4_t,
    /// Negative, so to the right: lines a high half's exponent up with the significand.
    shift: int16x8_t,
    /// The floor's exponent field, in codes.
    rebias: uint16x8_t,
    positive: Side,
    negative: Side,
}

impl Encoder {
    /// The encoder, if this method suits the codec.
    #[inline]
    #[target_feature(enable = "neon")]
    pub(super) fn new(codec: &Codec) -> Option<Self> {
        let (format, outcomes) = (codec.format(), &codec.outcomes);
        let m = format.mantissa_bits();
        fused_rounding_scale(codec).map(|scale| Self {
            floor: vdupq_n_u32(codec.min_field << MANTISSA_BITS),
            scale: vdupq_n_f32(scale),
            shift: vdupq_n_s16((m + 16) as i16 - MANTISSA_BITS as i16),
            rebias: vdupq_n_u16((codec.min_field << m) as u16),
            positive: outcomes.positive,
            negative: outcomes.negative,
        })
    }

    /// Says whether every value was finite after `unscale`. If not, the codes are arbitrary.
    #[inline]
    #[target_feature(enable = "neon")]
    pub(super) fn run(
        &self,
        values: &[[impl Float; STEP]],
        codes: &mut [[u8; STEP]],
        unscale: impl Fn(float32x4_t) -> float32x4_t,
    ) -> bool {
        let mut seen = vdupq_n_u16(0);
        for (values, codes) in values.iter().zip(codes) {
            let read = |start: usize| unscale(floats::read(&values[start..]));
            let (first, first_signs) = self.eight(read(0), read(4), &mut seen);
            let (second, second_signs) = self.eight(read(8), read(12), &mut seen);
            let magnitudes = vqmovn_high_u16(vqmovn_u16(first), second);
            let signs = vuzp2q_s8(first_signs, second_signs);
            store(self.with_signs(magnitudes, vcltzq_s8(signs)), codes);
        }
        u32::from(vmaxvq_u16(seen)) < INFINITY >> 16
    }

    /// The magnitudes, as if the codes went on for ever, and the values' high halves.
    #[inline]
    #[target_feature(enable = "neon")]
    fn eight(
        &self,
        a: float32x4_t,
        b: float32x4_t,
        seen: &mut uint16x8_t,
    ) -> (uint16x8_t, int8x16_t) {
        let signs = vuzp2q_s16(vreinterpretq_s16_f32(a), vreinterpretq_s16_f32(b));
        let (a, b) = (self.round(a), self.round(b));
        let (significands, exponents) = (vuzp1q_u16(a, b), vuzp2q_u16(a, b));
        *seen = vmaxq_u16(*seen, exponents);
        let binades = vsubq_u16(vshlq_u16(exponents, self.shift), self.rebias);
        (vaddq_u16(binades, significands), vreinterpretq_s8_s16(signs))
    }

    #[inline]
    #[target_feature(enable = "neon")]
    fn round(&self, values: float32x4_t) -> uint16x8_t {
        let power = vandq_u32(vreinterpretq_u32_f32(values), vdupq_n_u32(INFINITY));
        let power = vreinterpretq_f32_u32(vmaxq_u32(power, self.floor));
        vreinterpretq_u16_f32(vfmaq_f32(power, vabsq_f32(values), self.scale))
    }

    /// Gives each magnitude its sign, and settles zero and overflow.
    #[inline]
    #[target_feature(enable = "neon")]
    fn with_signs(&self, magnitudes: uint8x16_t, is_negative: uint8x16_t) -> uint8x16_t {
        let side = |field: fn(&Side) -> u32| {
            vbslq_u8(is_negative, splat(field(&self.negative)), splat(field(&self.positive)))
        };
        let codes = vorrq_u8(magnitudes, side(|side| side.sign));
        let codes = vbslq_u8(vceqzq_u8(magnitudes), side(|side| side.zero), codes);
        vbslq_u8(vcgtq_u8(magnitudes, side(|side| side.last)), side(|side| side.overflow), codes)
    }
}
