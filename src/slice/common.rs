//! What the kernels of every instruction set share. Each includes this file as a module.

use core::slice;

use minifloat_tables::binary32::{BIAS, MANTISSA_BITS};
use minifloat_tables::stream::Position;

use crate::slice::{Float, map};
use crate::{Bits, Codec, Rounding};

/// Integers, floats and vectors of them, and arrays of those: no padding, and no invalid bits.
pub(super) trait PlainData: Copy {}
impl<F: Float> PlainData for F {}
impl PlainData for u8 {}
impl<T: PlainData, const N: usize> PlainData for [T; N] {}

pub(super) fn as_bytes<B: Bits>(codes: &[B]) -> &[u8] {
    // SAFETY: `B` is an integer, so its bytes are all initialised.
    unsafe { slice::from_raw_parts(codes.as_ptr().cast(), size_of_val(codes)) }
}

pub(super) fn as_bytes_mut<B: Bits>(codes: &mut [B]) -> &mut [u8] {
    // SAFETY: `B` is an integer, so its bytes are all initialised, and any bytes are valid.
    unsafe { slice::from_raw_parts_mut(codes.as_mut_ptr().cast(), size_of_val(codes)) }
}

/// Reads vectors from the start of `memory`. The compiler removes the check of its size.
#[inline]
pub(super) fn load<V: PlainData, M: PlainData>(memory: &[M]) -> V {
    assert!(size_of::<V>() <= size_of_val(memory));
    // SAFETY: both types are plain data, and the memory is large enough.
    unsafe { memory.as_ptr().cast::<V>().read_unaligned() }
}

/// Writes vectors to the start of `memory`. The compiler removes the check of its size.
#[inline]
pub(super) fn store<V: PlainData, M: PlainData>(vectors: V, memory: &mut [M]) {
    assert!(size_of::<V>() <= size_of_val(memory));
    // SAFETY: both types are plain data, and the memory is large enough.
    unsafe { memory.as_mut_ptr().cast::<V>().write_unaligned(vectors) }
}

/// Writes codes of any width to the start of a stream, with its caller's instructions.
#[inline(always)]
pub(super) fn write_codes(codes: &[u32], width: u32, stream: &mut [u8]) {
    match width {
        8 => map(codes, stream, |code| code as u8),
        16 => map(codes, stream.as_chunks_mut().0, |code| (code as u16).to_le_bytes()),
        32 => map(codes, stream.as_chunks_mut().0, u32::to_le_bytes),
        _ => {
            for (index, &code) in codes.iter().enumerate() {
                Position::of(index, width).write(stream, width, code);
            }
        }
    }
}

/// The reverse of [`write_codes`].
#[inline(always)]
pub(super) fn read_codes(stream: &[u8], width: u32, codes: &mut [u32]) {
    match width {
        8 => map(stream, codes, u32::from),
        16 => map(stream.as_chunks().0, codes, |bytes| u16::from_le_bytes(bytes).into()),
        32 => map(stream.as_chunks().0, codes, u32::from_le_bytes),
        _ => {
            for (index, code) in codes.iter_mut().enumerate() {
                *code = Position::of(index, width).read(stream, width);
            }
        }
    }
}

/// The dot product, in lanes that the compiler vectorises with its caller's instructions.
#[inline(always)]
pub(super) fn sum_products(a: &[f32], b: &[f32]) -> f32 {
    const LANES: usize = 32;
    let ((a_steps, a_rest), (b_steps, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a_steps.iter().zip(b_steps) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}

/// 2^(m - 23), if a fused multiply-add by it rounds as the codec does.
#[inline]
pub(super) fn fused_rounding_scale(codec: &Codec) -> Option<f32> {
    let (format, outcomes) = (codec.format(), &codec.outcomes);
    let m = format.mantissa_bits();
    let suits = codec.policy().rounding() == Rounding::NearestEven
        && outcomes.negative.increment == outcomes.positive.increment
        && format.bits() <= 8
        && format.has_zero()
        && codec.lift == 0
        // With no mantissa bit, an even significand is not an even code.
        && m >= 1;
    suits.then(|| f32::from_bits((BIAS as u32 + m - MANTISSA_BITS) << MANTISSA_BITS))
}
