//! Any format and policy: the codec's own steps, in loops that the compiler vectorises.

use minifloat_tables::binary32::{BIAS, MANTISSA_BITS, SIGN};

use crate::codec::raise_from;
use crate::slice::map;
use crate::{Bits, Codec};

#[inline(never)]
#[target_feature(enable = "avx2,fma")]
pub(super) fn encode<B: Bits>(codec: &Codec, values: &[f32], codes: &mut [B]) {
    let code = |bits, lifted| B::truncate(codec.code(bits, codec.round(bits, lifted)));
    if codec.lift == 0 {
        map(values, codes, |value| code(value.to_bits(), value.to_bits() & !SIGN));
    } else {
        map(values, codes, |value| {
            code(value.to_bits(), raise(value.to_bits() & !SIGN, codec.lift))
        });
    }
}

#[inline(never)]
#[target_feature(enable = "avx2,fma")]
pub(super) fn decode<B: Bits>(codec: &Codec, codes: &[B], values: &mut [f32]) {
    map(codes, values, |code| {
        let lifted = raise(codec.widened(code.into()), codec.min_field - 1);
        f32::from_bits(codec.value(code.into(), lifted))
    });
}

/// AVX2 cannot count leading zeros, but a conversion to float does. It miscounts only above
/// 2^24, and a magnitude that large is normal whichever the count.
#[inline]
fn raise(magnitude: u32, binades: u32) -> u32 {
    let field = ((magnitude | 1) as i32 as f32).to_bits() >> MANTISSA_BITS;
    raise_from(magnitude, (BIAS as u32 + 31).saturating_sub(field), binades)
}
