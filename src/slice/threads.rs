//! Cuts large slices into pieces for rayon's threads. Callers have checked the lengths.
//!
//! The caller converts each piece by calling itself, since a piece is too small to be cut again.

use rayon::prelude::*;

/// The values of one piece. A multiple of 32, so that packed codes of any width fill whole words.
pub(crate) const PIECE: usize = 1 << 16;

/// Whether `len` values take longer to convert than other threads take to wake.
#[inline]
pub(crate) fn worth_splitting(len: usize) -> bool {
    len >= 4 * PIECE
}

/// The words that a piece's codes fill, when each has `width` bits.
pub(super) fn words<W>(width: u32) -> usize {
    PIECE / 8 * width as usize / size_of::<W>()
}

/// Converts each piece, given the index of its first value. Each slice comes with a piece's length.
pub(super) fn each<I: Sync, O: Send, E: Send>(
    (input, input_step): (&[I], usize),
    (output, output_step): (&mut [O], usize),
    convert: impl Fn(usize, &[I], &mut [O]) -> Result<(), E> + Sync,
) -> Result<(), E> {
    let pieces = input.par_chunks(input_step).zip(output.par_chunks_mut(output_step));
    pieces
        .enumerate()
        .try_for_each(|(index, (input, output))| convert(index * PIECE, input, output))
}
