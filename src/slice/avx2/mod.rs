//! The AVX2 kernels: which one runs, and the loop that feeds it.
//!
//! Codes are always a stream of bytes here: a slice of `u16` is a stream of 16-bit fields.
//! [`general`] converts anything. The other kernels are faster. Each joins three steps in registers,
//! for a block of 32 values: [`floats`] reads or writes them and scales them, the kernel's own step
//! rounds or widens them, and [`codes`] writes or reads their `N` bytes. A step is wrong for NaN and
//! infinity, but keeps a note of them; a run of blocks that held one is done again by [`general`].

#![expect(unsafe_code, reason = "vector loads and stores, and calls once the CPU is known")]

/// Whether the CPU has all these features: at run time, or without `std` by the build's flags.
macro_rules! cpu_has {
    ($($feature:tt),*) => {{
        #[cfg(feature = "std")]
        let present = $(std::is_x86_feature_detected!($feature))&&*;
        #[cfg(not(feature = "std"))]
        let present = cfg!(all($(target_feature = $feature),*));
        present
    }};
}

mod any_rounding;
pub(crate) mod blocks;
mod codes;
#[path = "../common.rs"]
mod common;
mod dot;
mod dot512;
mod dot_bytes;
mod dot_bytes512;
mod floats;
mod general;
mod nearest;
mod nibbles;
mod stochastic;

use core::arch::x86_64::*;
use core::ops::Range;

use minifloat_tables::stream::{Position, bits_of};

use self::codes::{BYTES, FP4, FP6, HALVES, width};
use self::common::{PlainData, as_bytes, as_bytes_mut, load, store};
use self::floats::{Sink, Source};
use super::{Float, Options};
use crate::{Bits, Codec, Minifloat};

/// The values that one step converts.
const BLOCK: usize = 32;
/// The blocks between two checks for NaN and infinity.
const RUN: usize = 256;

/// Proof that the CPU has AVX2, FMA and F16C.
#[derive(Clone, Copy)]
pub(super) struct Kernels(());

impl Kernels {
    /// The kernels, if the CPU can run them and `len` values are worth setting them up for.
    #[inline]
    pub(super) fn for_len(len: usize) -> Option<Self> {
        (cpu_has!("avx2", "fma", "f16c") && len >= BLOCK).then_some(Self(()))
    }

    pub(super) fn encode<F: Float, B: Bits>(
        self,
        codec: &Codec,
        values: &[F],
        codes: &mut [B],
        options: Options,
    ) {
        let (job, stream) = (Job { codec, options, width: bits_of::<B>() }, as_bytes_mut(codes));
        // SAFETY: `self` proves that the CPU has the instructions.
        unsafe {
            match const { size_of::<B>() } {
                1 => encode::<F, BYTES>(job, values, stream),
                2 => encode::<F, HALVES>(job, values, stream),
                _ => general::encode(job, values, stream),
            }
        }
    }

    pub(super) fn decode<F: Float, B: Bits>(
        self,
        codec: &Codec,
        codes: &[B],
        values: &mut [F],
        options: Options,
    ) {
        let (job, stream) = (Job { codec, options, width: bits_of::<B>() }, as_bytes(codes));
        // SAFETY: `self` proves that the CPU has the instructions.
        unsafe {
            match const { size_of::<B>() } {
                1 => decode::<F, BYTES>(job, stream, values),
                _ => general::decode(job, stream, values),
            }
        }
    }

    /// Leaves the padding as it is.
    pub(super) fn encode_packed<F: Float, W: Bits>(
        self,
        codec: &Codec,
        values: &[F],
        stream: &mut [W],
        options: Options,
    ) {
        let job = Job { codec, options, width: codec.format().bits() };
        let stream = as_bytes_mut(stream);
        // SAFETY: `self` proves that the CPU has the instructions.
        unsafe {
            match job.bytes(BLOCK) {
                FP4 => encode::<F, FP4>(job, values, stream),
                FP6 => encode::<F, FP6>(job, values, stream),
                BYTES => encode::<F, BYTES>(job, values, stream),
                _ => general::encode(job, values, stream),
            }
        }
    }

    pub(super) fn decode_packed<F: Float, W: Bits>(
        self,
        codec: &Codec,
        stream: &[W],
        values: &mut [F],
        options: Options,
    ) {
        let (job, stream) =
            (Job { codec, options, width: codec.format().bits() }, as_bytes(stream));
        // SAFETY: `self` proves that the CPU has the instructions.
        unsafe {
            match job.bytes(BLOCK) {
                FP4 => decode::<F, FP4>(job, stream, values),
                FP6 => decode::<F, FP6>(job, stream, values),
                BYTES => decode::<F, BYTES>(job, stream, values),
                _ => general::decode(job, stream, values),
            }
        }
    }

    /// The dot product of the first elements, and how many those are, if a kernel suits the codes.
    #[inline]
    pub(super) fn dot<A: Minifloat, B: Minifloat>(
        self,
        a: &[A],
        b: &[B],
        allows_avx512: bool,
    ) -> Option<(f32, usize)> {
        if allows_avx512 && let Some(sum) = dot_bytes512::dot(a, b).or_else(|| dot512::dot(a, b)) {
            Some((sum, a.len()))
        } else if const { dot_bytes::suits(&A::CODEC) && dot_bytes::suits(&B::CODEC) } {
            // SAFETY: `self` proves that the CPU has the instructions.
            Some(unsafe { dot_bytes::of_codes(a, b) })
        } else if const { dot::suits(A::FORMAT) && dot::suits(B::FORMAT) } {
            // SAFETY: `self` proves that the CPU has the instructions.
            unsafe { dot::of_codes(a, b) }
        } else {
            None
        }
    }

    pub(super) fn dot_f32(self, a: &[f32], b: &[f32]) -> f32 {
        // SAFETY: `self` proves that the CPU has the instructions.
        unsafe { dot::of_f32s(a, b) }
    }

    pub(super) fn max_magnitude<F: Float>(self, values: &[F]) -> F {
        // SAFETY: `self` proves that the CPU has the instructions.
        unsafe { general::max_magnitude(values) }
    }
}

/// A conversion, less its slices.
#[derive(Clone, Copy)]
struct Job<'a> {
    codec: &'a Codec,
    options: Options,
    /// The bits that a code takes in the stream.
    width: u32,
}

impl Job<'_> {
    /// The job of the elements from `count` on.
    #[inline]
    fn skip(self, count: usize) -> Self {
        Self { options: self.options.skip(count), ..self }
    }

    /// Where element `index` starts, which must be at the start of a byte.
    #[inline]
    fn bytes(self, index: usize) -> usize {
        Position::<u8>::of(index, self.width).bytes()
    }
}

/// Converts whole blocks, and says whether the result can be trusted.
type Run<'a, I, O> = &'a dyn Fn(Options, &[I], &mut [O]) -> bool;

#[target_feature(enable = "avx2,fma,f16c")]
fn encode<F: Float, const N: usize>(job: Job, values: &[F], stream: &mut [u8]) {
    let (codec, source) = (job.codec, Source::new(job.options));
    let mut with = |run: Option<Run<[F; BLOCK], [u8; N]>>| {
        for_each_span(values.len(), unaligned_len(values), width(N), &mut |span| {
            let (job, stream) = (job.skip(span.start), &mut stream[job.bytes(span.start)..]);
            let values = &values[span];
            let (blocks, rest) = values.as_chunks();
            let run = run.filter(|_| rest.is_empty());
            if !run.is_some_and(|run| run(job.options, blocks, stream.as_chunks_mut().0)) {
                general::encode(job, values, stream);
            }
        });
    };
    if let Some(seed) = job.options.seed {
        let Some(encoder) = stochastic::Encoder::new(codec, seed) else { return with(None) };
        with(Some(&|options, values, codes| {
            encoder.run(source, options.first_index, values, codes)
        }));
    } else if const { N <= BYTES }
        && let Some(encoder) = nearest::Encoder::<N, true>::new(codec)
    {
        with(Some(&|_, values, codes| encoder.run(source, values, codes)));
    } else if const { N <= BYTES }
        && let Some(encoder) = nearest::Encoder::<N, false>::new(codec)
    {
        with(Some(&|_, values, codes| encoder.run(source, values, codes)));
    } else if let Some(encoder) = any_rounding::Encoder::<false>::new(codec) {
        with(Some(&|_, values, codes| encoder.run(source, values, codes)));
    } else if let Some(encoder) = any_rounding::Encoder::<true>::new(codec) {
        with(Some(&|_, values, codes| encoder.run(source, values, codes)));
    } else {
        with(None);
    }
}

#[target_feature(enable = "avx2,fma,f16c")]
fn decode<F: Float, const N: usize>(job: Job, stream: &[u8], values: &mut [F]) {
    let codec = job.codec;
    let mut with = |run: Option<Run<[u8; N], [F; BLOCK]>>| {
        for_each_span(values.len(), unaligned_len(values), width(N), &mut |span| {
            let (stream, values) = (&stream[job.bytes(span.start)..], &mut values[span]);
            let (blocks, rest) = values.as_chunks_mut();
            let run = run.filter(|_| rest.is_empty());
            if !run.is_some_and(|run| run(job.options, stream.as_chunks().0, blocks)) {
                general::decode(job, stream, values);
            }
        });
    };
    let Some(sink) = Sink::new(job.options) else { return with(None) };
    if let Some(decoder) = nibbles::Decoder::<false, 1>::new(codec) {
        with(Some(&|_, codes, values| decoder.run(sink, codes, values)));
    } else if let Some(decoder) = nibbles::Decoder::<true, 1>::new(codec) {
        with(Some(&|_, codes, values| decoder.run(sink, codes, values)));
    } else if const { N == BYTES }
        && let Some(decoder) = nibbles::Decoder::<true, 2>::new(codec)
    {
        with(Some(&|_, codes, values| decoder.run(sink, codes, values)));
    } else if const { N == BYTES }
        && let Some(decoder) = nibbles::Decoder::<true, 4>::new(codec)
    {
        with(Some(&|_, codes, values| decoder.run(sink, codes, values)));
    } else {
        with(None);
    }
}

/// Covers `len` elements with runs of blocks from `unaligned_len` on, a block that overlaps them at each end
/// that needs one, and then what is left. Every span starts at the start of a byte.
fn for_each_span(
    len: usize,
    unaligned_len: usize,
    width: u32,
    convert: &mut dyn FnMut(Range<usize>),
) {
    // The fewest elements that fill whole bytes.
    let grain = 8 >> width.trailing_zeros().min(3);
    let (start, end) =
        (unaligned_len - unaligned_len % grain, if len < BLOCK { 0 } else { len - len % grain });
    if end > 0 {
        let aligned_end = end - (end - start) % BLOCK;
        if start > 0 {
            convert(0..BLOCK);
        }
        for start in (start..aligned_end).step_by(RUN * BLOCK) {
            convert(start..aligned_end.min(start + RUN * BLOCK));
        }
        if aligned_end < end {
            convert(end - BLOCK..end);
        }
    }
    if end < len {
        convert(end..len);
    }
}

/// Calls `step` on each pair of blocks.
#[inline(always)]
fn each<I, O>(input: &[I], output: &mut [O], mut step: impl FnMut(&I, &mut O)) {
    for (input, output) in input.iter().zip(output) {
        step(input, output);
    }
}

/// [`each`], two to a turn of the loop.
#[inline(always)]
fn unrolled<I, O>(input: &[I], output: &mut [O], mut step: impl FnMut(&I, &mut O)) {
    let len = input.len().min(output.len());
    let ((inputs, input_rest), (outputs, output_rest)) =
        (input[..len].as_chunks::<2>(), output[..len].as_chunks_mut::<2>());
    for (input, output) in inputs.iter().zip(outputs) {
        step(&input[0], &mut output[0]);
        step(&input[1], &mut output[1]);
    }
    each(input_rest, output_rest, step);
}

/// How many values come before the first that is aligned for a vector.
#[inline]
fn unaligned_len<F>(values: &[F]) -> usize {
    values.as_ptr().addr().wrapping_neg() % size_of::<__m256>() / size_of::<F>()
}

impl PlainData for u32 {}
impl PlainData for i64 {}
impl PlainData for __m128i {}
impl PlainData for __m256 {}
impl PlainData for __m256i {}

/// Puts 16-bit lanes that were packed from two vectors in order.
#[inline]
#[target_feature(enable = "avx2")]
fn order_halves(packed: __m256i) -> __m256i {
    _mm256_permute4x64_epi64::<0b11_01_10_00>(packed)
}

/// The low byte of `value`, in every lane.
#[inline]
#[target_feature(enable = "avx2")]
fn splat(value: u32) -> __m256i {
    _mm256_set1_epi8(value as i8)
}

#[inline]
#[target_feature(enable = "avx2")]
fn splat16(value: u32) -> __m256i {
    _mm256_set1_epi16(value as i16)
}

#[inline]
#[target_feature(enable = "avx2")]
fn splat32(value: u32) -> __m256i {
    _mm256_set1_epi32(value as i32)
}
