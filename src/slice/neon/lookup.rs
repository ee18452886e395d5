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
const REACH: usize = 64;

pub(super) struct Decoder {
    low_bytes: [uint8x16x4_t; 2],
    high_bytes: [uint8x16x4_t; 2],
    format: Format,
}

impl Decoder {
    /// The decoder, if this method suits the codec.
    pub(super) fn new(codec: &Codec) -> Option<Self> {
        let format = codec.format();
        let codes: [u32; 2 * REACH] = array::from_fn(|code| code as u32);
        let mut values = [0.0; 2 * REACH];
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
        let (format, zero) = (self.format, vdupq_n_u16(0));
        let (mut largest, mut negative_zeros) = (splat(0), splat(0));
        for (codes, values) in codes.iter().zip(values) {
            let codes = load(codes);
            let magnitudes = vandq_u8(codes, splat(format.magnitude_mask()));
            let signs = vandq_u8(vtstq_u8(codes, splat(format.sign_mask())), splat(SIGN >> 24));
            largest = vmaxq_u8(largest, magnitudes);
            negative_zeros = vorrq_u8(negative_zeros, vandq_u8(signs, vceqzq_u8(magnitudes)));

            let low = self.look_up(&self.low_bytes, magnitudes);
            let high = vorrq_u8(self.look_up(&self.high_bytes, magnitudes), signs);
            let mut write = |start: usize, singles| {
                let singles = vreinterpretq_f32_u16(singles);
                let scaled = scale.map_or(singles, |scale| vmulq_n_f32(singles, scale));
                floats::write(scaled, &mut values[start..]);
            };
            for (start, bf16s) in [(0, vzip1q_u8(low, high)), (8, vzip2q_u8(low, high))] {
                write(start, vzip1q_u16(zero, vreinterpretq_u16_u8(bf16s)));
                write(start + 4, vzip2q_u16(zero, vreinterpretq_u16_u8(bf16s)));
            }
        }
        u32::from(vmaxvq_u8(largest)) <= format.max_code()
            && (format.has_negative_zero() || vmaxvq_u8(negative_zeros) == 0)
    }

    /// Reads no more registers than the format fills, since each takes time.
    #[inline]
    #[target_feature(enable = "neon")]
    fn look_up(&self, [first, second]: &[uint8x16x4_t; 2], indices: uint8x16_t) -> uint8x16_t {
        match self.format.magnitude_mask() {
            ..16 => vqtbl1q_u8(first.0, indices),
            16..32 => vqtbl2q_u8(uint8x16x2_t(first.0, first.1), indices),
            _ => {
                let beyond = vsubq_u8(indices, splat(REACH as u32));
                vqtbx4q_u8(vqtbl4q_u8(*first, indices), *second, beyond)
            }
        }
    }
}
