//! The AVX2 kernels: which one runs, and the loop that feeds it.
//!
//! [`general`] converts anything. The other kernels are faster, and each is built around a step
//! between 32 values and their codes, all in registers. A step is wrong for NaN and infinity, but
//! keeps a note of them; a run of blocks that held one is converted again by [`general`].

#![expect(unsafe_code, reason = "vector loads and stores, and calls once the CPU is known")]

mod any_rounding;
mod general;
mod nearest;
mod nibbles;

use core::arch::x86_64::*;

use crate::{Bits, Codec};

/// The values that one step converts.
const BLOCK: usize = 32;
/// The blocks between two checks for NaN and infinity.
const RUN: usize = 128;
/// The codes that rounding in place keeps on the stack.
const ROUNDING_BUFFER: usize = 2048;

/// Proof that the CPU has AVX2 and FMA.
#[derive(Clone, Copy)]
pub(super) struct Kernels(());

impl Kernels {
    /// The kernels, if the CPU can run them and `len` values repay setting them up.
    #[inline]
    pub(super) fn for_len(len: usize) -> Option<Self> {
        #[cfg(feature = "std")]
        let present = std::is_x86_feature_detected!("avx2") && std::is_x86_feature_detected!("fma");
        #[cfg(not(feature = "std"))]
        let present = cfg!(all(target_feature = "avx2", target_feature = "fma"));
        (present && len >= BLOCK).then_some(Self(()))
    }

    pub(super) fn encode<B: Bits>(self, codec: &Codec, values: &[f32], codes: &mut [B]) {
        // SAFETY: `self` proves that the CPU has the instructions.
        unsafe { encode(codec, values, codes) }
    }

    pub(super) fn decode<B: Bits>(self, codec: &Codec, codes: &[B], values: &mut [f32]) {
        // SAFETY: `self` proves that the CPU has the instructions.
        unsafe { decode(codec, codes, values) }
    }

    pub(super) fn round(self, codec: &Codec, values: &mut [f32]) {
        match codec.format().bits() {
            ..=8 => self.round_through::<u8>(codec, values),
            _ => self.round_through::<u32>(codec, values),
        }
    }

    fn round_through<B: Bits>(self, codec: &Codec, values: &mut [f32]) {
        let mut buffer = [B::default(); ROUNDING_BUFFER];
        for values in values.chunks_mut(ROUNDING_BUFFER) {
            let codes = &mut buffer[..values.len()];
            self.encode(codec, values, codes);
            self.decode(codec, codes, values);
        }
    }
}

#[target_feature(enable = "avx2,fma")]
fn encode<B: Bits>(codec: &Codec, values: &[f32], codes: &mut [B]) {
    let (in_bytes, in_halves, skew) = (size_of::<B>() == 1, size_of::<B>() <= 2, skew(values));
    let general = |values: &_, codes: &mut _| general::encode(codec, values, codes);
    if in_bytes && let Some(encoder) = nearest::Encoder::<true>::new(codec) {
        drive(values, codes, skew, &|values, codes| encoder.run(values, codes), &general);
    } else if in_bytes && let Some(encoder) = nearest::Encoder::<false>::new(codec) {
        drive(values, codes, skew, &|values, codes| encoder.run(values, codes), &general);
    } else if in_halves && let Some(encoder) = any_rounding::Encoder::<false>::new(codec) {
        drive(values, codes, skew, &|values, codes| encoder.run(values, codes), &general);
    } else if in_halves && let Some(encoder) = any_rounding::Encoder::<true>::new(codec) {
        drive(values, codes, skew, &|values, codes| encoder.run(values, codes), &general);
    } else {
        general(values, codes);
    }
}

#[target_feature(enable = "avx2,fma")]
fn decode<B: Bits>(codec: &Codec, codes: &[B], values: &mut [f32]) {
    let (in_bytes, skew) = (size_of::<B>() == 1, skew(values));
    let general = |codes: &_, values: &mut _| general::decode(codec, codes, values);
    if in_bytes && let Some(decoder) = nibbles::Decoder::<false, 1>::new(codec) {
        drive(codes, values, skew, &|codes, values| decoder.run(codes, values), &general);
    } else if in_bytes && let Some(decoder) = nibbles::Decoder::<true, 1>::new(codec) {
        drive(codes, values, skew, &|codes, values| decoder.run(codes, values), &general);
    } else if in_bytes && let Some(decoder) = nibbles::Decoder::<true, 2>::new(codec) {
        drive(codes, values, skew, &|codes, values| decoder.run(codes, values), &general);
    } else if in_bytes && let Some(decoder) = nibbles::Decoder::<true, 4>::new(codec) {
        drive(codes, values, skew, &|codes, values| decoder.run(codes, values), &general);
    } else {
        general(codes, values);
    }
}

/// Converts whole blocks, and says whether the result can be trusted.
type Run<'a, I, O> = &'a dyn Fn(&[[I; BLOCK]], &mut [[O; BLOCK]]) -> bool;

/// Covers the slices with runs of blocks that start at `skew`, and a block that overlaps them
/// at each end that needs one.
fn drive<I, O>(
    input: &[I],
    output: &mut [O],
    skew: usize,
    run: Run<I, O>,
    general: &dyn Fn(&[I], &mut [O]),
) {
    let len = input.len().min(output.len());
    if len < BLOCK {
        return general(input, output);
    }
    let head = if skew == 0 { 0 } else { BLOCK };
    let tail = if (len - skew).is_multiple_of(BLOCK) { 0 } else { BLOCK };
    for span in [0..head, skew..len, len - tail..len] {
        let inputs = input[span.clone()].as_chunks().0.chunks(RUN);
        for (input, output) in inputs.zip(output[span].as_chunks_mut().0.chunks_mut(RUN)) {
            if !run(input, output) {
                general(input.as_flattened(), output.as_flattened_mut());
            }
        }
    }
}

/// Calls `step` on each pair of blocks, two to a turn of the loop.
#[inline(always)]
fn unrolled<I, O>(input: &[I], output: &mut [O], mut step: impl FnMut(&I, &mut O)) {
    let ((inputs, input_rest), (outputs, output_rest)) =
        (input.as_chunks::<2>(), output.as_chunks_mut::<2>());
    for (input, output) in inputs.iter().zip(outputs) {
        step(&input[0], &mut output[0]);
        step(&input[1], &mut output[1]);
    }
    for (input, output) in input_rest.iter().zip(output_rest) {
        step(input, output);
    }
}

/// How many values come before the first that is aligned for a vector.
#[inline]
fn skew(values: &[f32]) -> usize {
    values.as_ptr().addr().wrapping_neg() % size_of::<__m256>() / size_of::<f32>()
}

/// Integers, floats and vectors of them, and arrays of those: no padding, and no invalid bits.
trait Plain: Copy {}
impl<B: Bits> Plain for B {}
impl Plain for f32 {}
impl Plain for __m256 {}
impl Plain for __m256i {}
impl<T: Plain, const N: usize> Plain for [T; N] {}

/// Reads vectors from memory of the same size.
#[inline]
fn load<V: Plain, M: Plain>(memory: &M) -> V {
    assert!(size_of::<V>() == size_of::<M>());
    // SAFETY: both types are plain data, of one size.
    unsafe { core::ptr::from_ref(memory).cast::<V>().read_unaligned() }
}

/// Writes vectors to memory of the same size.
#[inline]
fn store<V: Plain, M: Plain>(vectors: V, memory: &mut M) {
    assert!(size_of::<V>() == size_of::<M>());
    // SAFETY: both types are plain data, of one size.
    unsafe { core::ptr::from_mut(memory).cast::<V>().write_unaligned(vectors) }
}

/// Puts bytes that were packed from four vectors in order: packing keeps to each 128-bit half.
#[inline]
#[target_feature(enable = "avx2")]
fn order_bytes(packed: __m256i) -> __m256i {
    _mm256_permutevar8x32_epi32(packed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7))
}

/// The low byte of `value`, in every lane.
#[inline]
#[target_feature(enable = "avx2")]
fn splat(value: u32) -> __m256i {
    _mm256_set1_epi8(value as i8)
}
