//! Large slices, cut into pieces for rayon's threads. Callers have checked the lengths.
//!
//! Each piece is a call of its own, which is too small to be cut again.

use rayon::prelude::*;

use super::dispatch::{self, Scalar};
use super::{Float, Options};
use crate::packed::PackError;
use crate::{Bits, SliceError};

/// The values of one piece. A multiple of 32, so that packed codes of any width fill whole words.
pub(crate) const PIECE: usize = 1 << 16;

/// Whether `len` values repay waking other threads.
#[inline]
pub(crate) fn repay(len: usize) -> bool {
    len >= 4 * PIECE
}

pub(super) fn encode(
    scalar: impl Scalar,
    values: &[impl Float],
    codes: &mut [impl Bits],
    options: Options,
) -> Result<(), SliceError> {
    each((values, PIECE), (codes, PIECE), |start, values, codes| {
        dispatch::encode(scalar, values, codes, options.skip(start))
    })
}

pub(super) fn decode(
    scalar: impl Scalar,
    codes: &[impl Bits],
    values: &mut [impl Float],
    options: Options,
) -> Result<(), SliceError> {
    each((codes, PIECE), (values, PIECE), |_, codes, values| {
        dispatch::decode(scalar, codes, values, options)
    })
}

pub(super) fn encode_packed<W: Bits>(
    scalar: impl Scalar,
    values: &[impl Float],
    stream: &mut [W],
    options: Options,
) -> Result<(), PackError> {
    each((values, PIECE), (stream, words::<W>(scalar)), |start, values, stream| {
        dispatch::encode_packed(scalar, values, stream, options.skip(start))
    })
}

pub(super) fn decode_packed<W: Bits>(
    scalar: impl Scalar,
    stream: &[W],
    values: &mut [impl Float],
    options: Options,
) -> Result<(), PackError> {
    each((stream, words::<W>(scalar)), (values, PIECE), |_, stream, values| {
        dispatch::decode_packed(scalar, stream, values, options)
    })
}

pub(super) fn round(scalar: impl Scalar, values: &mut [impl Float]) {
    values.par_chunks_mut(PIECE).for_each(|values| dispatch::round(scalar, values));
}

pub(super) fn cast(
    (from, input): (impl Scalar, &[impl Bits]),
    (to, output): (impl Scalar, &mut [impl Bits]),
) -> Result<(), SliceError> {
    each((input, PIECE), (output, PIECE), |_, input, output| {
        dispatch::cast((from, input), (to, output))
    })
}

pub(super) fn max_magnitude<F: Float>(values: &[F]) -> F {
    let pieces = values.par_chunks(PIECE).map(super::max_magnitude);
    pieces.reduce(|| F::max_magnitude(&[]), |a, b| F::max_magnitude(&[a, b]))
}

/// The words that a piece's codes fill.
fn words<W: Bits>(scalar: impl Scalar) -> usize {
    PIECE / 8 * scalar.format().bits() as usize / size_of::<W>()
}

/// Converts each piece, given the index of its first value. Each slice comes with a piece's length.
fn each<I: Sync, O: Send, E: Send>(
    (input, input_step): (&[I], usize),
    (output, output_step): (&mut [O], usize),
    convert: impl Fn(usize, &[I], &mut [O]) -> Result<(), E> + Sync,
) -> Result<(), E> {
    let pieces = input.par_chunks(input_step).zip(output.par_chunks_mut(output_step));
    pieces
        .enumerate()
        .try_for_each(|(index, (input, output))| convert(index * PIECE, input, output))
}
