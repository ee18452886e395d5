//! 16 codes to 16 values, for a format with up to 128 magnitudes that are all bf16s.
//!
//! The two bytes of each bf16 come from two tables that `tbl` reads from registers.

use core::arch::aarch64::*;
use core::array;

use minifloat_tables::binary32::SIGN;

use super::{STEP, floats, general, load, splat};
use crate::slice::Float;
use crate::{Codec, Format};

/// The entries that one instruction can reach.
const TABLE_SIZE: usize = 64;

pub(super) struct Decoder {
    low_bytes: [uint8x16x4_t; 2],
    high_bytes: [uint8x16x4_t; 2],
    format: Format,
}

/// What shows whether any code so far was NaN or infinite.
pub(super) struct Extremes {
    largest_magnitude: uint8x16_t,
    negative_zeros: uint8x16_t,
}

impl Extremes {
    #[inline]
    #[target_feature(enable = "neon")]
    pub(super) fn new() -> Self {
        Self { largest_magnitude: splat(0), negative_zeros: splat(0) }
    }
}

impl Decoder {
    /// The decoder, if this method suits the codec.
    pub(super) fn new(codec: &Codec) -> Option<Self> {
        let format = codec.format();
        let codes: [u32; 2 * TABLE_SIZE] = array::from_fn(|code| code as u32);
        let mut values = [0.0; 2 * TABLE_SIZE];
        general::values_of(codec, codes.get(..=format.magnitude_mask() as usize)?, &mut values);
        let bytes = |index: usize| load(&values.map(|value| value.to_le_bytes()[index]));
        let are_bf16s = values.iter().fold(0, |bits, value| bits | value.to_bits()) as u16 == 0;
        are_bf16s.then(|| Self { low_bytes: bytes(2), high_bytes: bytes(3), format })
    }

    /// Says whether every code was finite. If not, the values are arbitrary. `scale` is finite.
    #[inline]
    #[target_feature(enable = "neon")]
    pub(super) fn run(
        &self,
        codes: &[[u8; STEP]],
        values: &mut [[impl Float; STEP]],
        scale: Option<f32>,
    ) -> bool {
        let mut seen = Extremes::new();
        for (codes, values) in codes.iter().zip(values) {
            for (index, singles) in self.step(load(codes), &mut seen).into_iter().enumerate() {
                let scaled = scale.map_or(singles, |scale| vmulq_n_f32(singles, scale));
                floats::write(scaled, &mut values[4 * index..]);
            }
        }
        self.are_finite(&seen)
    }

    /// The values, if the codes turn out to be finite.
    #[inline]
    #[target_feature(enable = "neon")]
    pub(super) fn step(&self, codes: uint8x16_t, seen: &mut Extremes) -> [float32x4_t; 4] {
        let magnitudes = vandq_u8(codes, splat(self.format.magnitude_mask()));
        let signs = vandq_u8(vtstq_u8(codes, splat(self.format.sign_mask())), splat(SIGN >> 24));
        seen.largest_magnitude = vmaxq_u8(seen.largest_magnitude, magnitudes);
        seen.negative_zeros = vorrq_u8(seen.negative_zeros, vandq_u8(signs, vceqzq_u8(magnitudes)));

        let low = self.look_up(&self.low_bytes, magnitudes);
        let high = vorrq_u8(self.look_up(&self.high_bytes, magnitudes), signs);
        let first = vreinterpretq_u16_u8(vzip1q_u8(low, high));
        let second = vreinterpretq_u16_u8(vzip2q_u8(low, high));
        let early = |bf16s| vreinterpretq_f32_u16(vzip1q_u16(vdupq_n_u16(0), bf16s));
        let late = |bf16s| vreinterpretq_f32_u16(vzip2q_u16(vdupq_n_u16(0), bf16s));
        [early(first), late(first), early(second), late(second)]
    }

    #[inline]
    #[target_feature(enable = "neon")]
    pub(super) fn are_finite(&self, seen: &Extremes) -> bool {
        u32::from(vmaxvq_u8(seen.largest_magnitude)) <= self.format.max_code()
            && (self.format.has_negative_zero() || vmaxvq_u8(seen.negative_zeros) == 0)
    }

    /// Reads no more registers than the format fills, since each takes time.
    #[inline]
    #[target_feature(enable = "neon")]
    fn look_up(&self, [first, second]: &[uint8x16x4_t; 2], indices: uint8x16_t) -> uint8x16_t {
        match self.format.magnitude_mask() {
            ..16 => vqtbl1q_u8(first.0, indices),
            16..32 => vqtbl2q_u8(uint8x16x2_t(first.0, first.1), indices),
            _ => {
                let beyond = vsubq_u8(indices, splat(TABLE_SIZE as u32));
                vqtbx4q_u8(vqtbl4q_u8(*first, indices), *second, beyond)
            }
        }
    }
}
