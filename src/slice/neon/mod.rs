//! The NEON kernels: which one runs, and the loop that feeds it.
//!
//! Codes are always a stream of bytes here: a slice of `u16` is a stream of 16-bit fields. They pass
//! through the stack a stage at a time. [`nearest`] and [`lookup`] convert a stage of codes of up to
//! 8 bits, 16 at a step, unless it holds a NaN or an infinity. [`general`] converts anything.

#![expect(unsafe_code, reason = "vector loads and stores, and calls of NEON functions")]

mod codes;
#[path = "../common.rs"]
mod common;
mod dot;
mod floats;
mod general;
mod lookup;
mod nearest;

use core::arch::aarch64::*;

use minifloat_tables::stream::{Position, bits_of};

use self::common::{PlainData, as_bytes, as_bytes_mut, load, store};
use super::{Float, Options, as_bits};
use crate::{Bits, Codec, Minifloat};

/// The values that one step converts.
const STEP: usize = 16;
/// A multiple of 8, so that each stage starts at the start of a byte.
const STAGE: usize = 256;

/// The build enables NEON, so there is nothing to detect.
#[derive(Clone, Copy)]
pub(super) struct Kernels;

impl Kernels {
    /// The kernels, if `len` values are worth setting them up for.
    #[inline]
    pub(super) fn for_len(len: usize) -> Option<Self> {
        (len >= 2 * STEP).then_some(Self)
    }

    pub(super) fn encode<B: Bits>(
        self,
        codec: &Codec,
        values: &[impl Float],
        codes: &mut [B],
        options: Options,
    ) {
        // SAFETY: the build enables NEON.
        unsafe { encode(codec, values, as_bytes_mut(codes), bits_of::<B>(), options) }
    }

    pub(super) fn decode<B: Bits>(
        self,
        codec: &Codec,
        codes: &[B],
        values: &mut [impl Float],
        options: Options,
    ) {
        // SAFETY: the build enables NEON.
        unsafe { decode(codec, as_bytes(codes), values, bits_of::<B>(), options) }
    }

    /// Leaves the padding as it is.
    pub(super) fn encode_packed(
        self,
        codec: &Codec,
        values: &[impl Float],
        stream: &mut [impl Bits],
        options: Options,
    ) {
        // SAFETY: the build enables NEON.
        unsafe { encode(codec, values, as_bytes_mut(stream), codec.format().bits(), options) }
    }

    pub(super) fn decode_packed(
        self,
        codec: &Codec,
        stream: &[impl Bits],
        values: &mut [impl Float],
        options: Options,
    ) {
        // SAFETY: the build enables NEON.
        unsafe { decode(codec, as_bytes(stream), values, codec.format().bits(), options) }
    }

    /// The dot product of the first elements, and how many those are, if a kernel suits the codes.
    pub(super) fn dot<A: Minifloat, B: Minifloat>(
        self,
        a: &[A],
        b: &[B],
        _: bool,
    ) -> Option<(f32, usize)> {
        // SAFETY: the build enables NEON.
        unsafe { dot::of_bytes([&A::CODEC, &B::CODEC], as_bytes(as_bits(a)), as_bytes(as_bits(b))) }
    }

    pub(super) fn dot_f32(self, a: &[f32], b: &[f32]) -> f32 {
        common::sum_products(a, b)
    }

    pub(super) fn max_magnitude<F: Float>(self, values: &[F]) -> F {
        F::max_magnitude(values)
    }
}

#[target_feature(enable = "neon")]
fn encode<F: Float>(codec: &Codec, values: &[F], stream: &mut [u8], width: u32, options: Options) {
    let encoder = nearest::Encoder::new(codec).filter(|_| width <= 8 && options.seed.is_none());
    let mut stage = [0; STAGE];
    for (start, values) in (0..).step_by(STAGE).zip(values.chunks(STAGE)) {
        let (steps, rest) = values.as_chunks();
        let codes = &mut stage[..values.len() - rest.len()];
        let is_done = encoder.as_ref().is_some_and(|encoder| {
            let codes = codes.as_chunks_mut().0;
            match options.scale {
                None => encoder.run(steps, codes, |values| values),
                Some(by) => encoder.run(steps, codes, |values| vdivq_f32(values, vdupq_n_f32(by))),
            }
        });
        let done = if is_done { codes.len() } else { 0 };
        codes::pack(&codes[..done], width, &mut stream[offset(start, width)..]);
        if done < values.len() {
            let (stream, options) =
                (&mut stream[offset(start + done, width)..], options.skip(start + done));
            general::encode(codec, &values[done..], stream, width, options);
        }
    }
}

#[target_feature(enable = "neon")]
fn decode<F: Float>(codec: &Codec, stream: &[u8], values: &mut [F], width: u32, options: Options) {
    // Only a finite scale cannot make a NaN of a finite value.
    let suits = width <= 8 && options.scale.is_none_or(f32::is_finite);
    let decoder = suits.then(|| lookup::Decoder::new(codec)).flatten();
    let mut stage = [0; STAGE];
    for (start, values) in (0..).step_by(STAGE).zip(values.chunks_mut(STAGE)) {
        let steps = values.as_chunks_mut().0;
        let codes = &mut stage[..steps.len() * STEP];
        let is_done = decoder.as_ref().is_some_and(|decoder| {
            codes::unpack(&stream[offset(start, width)..], width, codes);
            decoder.run(codes.as_chunks().0, steps, options.scale)
        });
        let done = if is_done { codes.len() } else { 0 };
        if done < values.len() {
            let stream = &stream[offset(start + done, width)..];
            general::decode(codec, stream, &mut values[done..], width, options);
        }
    }
}

/// Where element `index` starts, which must be at the start of a byte.
#[inline]
fn offset(index: usize, width: u32) -> usize {
    Position::<u8>::of(index, width).bytes()
}

impl PlainData for uint8x8_t {}
impl PlainData for uint8x16_t {}
impl PlainData for uint8x16x4_t {}
impl PlainData for uint16x4_t {}
impl PlainData for float32x4_t {}
impl PlainData for float64x2_t {}

/// The low byte of `value`, in every lane.
#[inline]
#[target_feature(enable = "neon")]
fn splat(value: u32) -> uint8x16_t {
    vdupq_n_u8(value as u8)
}
