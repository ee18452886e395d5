//! Rows of float elements on NEON: the slice kernels convert a stage of unscaled values, and loops
//! that the compiler vectorises apply each block's scale.
//!
//! Each function gives `None` if the row does not suit it, and the portable code takes over.

use core::ops::Range;

use super::coder::Coder;
use super::portable::{CounterRng, Row, read_scales};
use crate::shared;
use crate::slice::{Float, Options, map};

/// Enough values to be worth setting a kernel up for. A multiple of 8, so that each starts on a byte.
const STAGE: usize = 1024;
/// The narrowest block that fills a kernel's step.
const MIN_WIDTH: usize = 16;

/// The portable loop does this with the slices' `max_magnitude`.
pub(super) fn choose_scales(_: &Coder, _: usize, _: &[impl Float], _: &mut [u8]) -> Option<usize> {
    None
}

pub(super) fn encode<F: Float>(
    coder: &Coder,
    width: usize,
    values: &[F],
    rng: &mut Option<CounterRng>,
    scales: &[u8],
    elements: &mut [u8],
) -> Option<()> {
    let mut buffer = [0.0; STAGE];
    for span in stages(coder, width, values.len())? {
        let stage = &mut buffer[..span.len()];
        let blocks = values[span.clone()].chunks(width).zip(stage.chunks_mut(width));
        for ((block, stage), scale) in blocks.zip(scales_from(coder, width, scales, span.start)) {
            match coder.unscaler(scale) {
                Some(unscale) => map(block, stage, |value| unscale(value.to_single())),
                None => stage.fill(0.0),
            }
        }
        let options = rng.map_or(Options::new(), |CounterRng { seed, index }| {
            Options::new().with_stochastic(seed, index.wrapping_add(span.start as u64))
        });
        coder
            .elements
            .codec
            .encode_packed(stage, &mut elements[bytes(coder, span)], options)
            .ok()?;
    }
    *rng = rng.map(|rng| rng.skip(values.len()));
    Some(())
}

pub(super) fn decode<F: Float>(coder: &Coder, row: Row<'_>, values: &mut [F]) -> Option<()> {
    each_block(coder, row, values.len(), |start, elements, factor| {
        map(elements, &mut values[start..], |element| {
            F::from_single(shared::scale(element, factor))
        });
    })
}

pub(super) fn dot(coder: &Coder, row: Row<'_>, vector: &[f32]) -> Option<f32> {
    let mut total = 0.0;
    each_block(coder, row, vector.len(), |start, elements, factor| {
        let (fours, rest) = elements.as_chunks::<4>();
        let (x_fours, x_rest) = vector[start..][..elements.len()].as_chunks::<4>();
        let mut sums = [0.0; 4];
        for (four, x) in fours.iter().zip(x_fours) {
            sums = core::array::from_fn(|lane| four[lane] * x[lane] + sums[lane]);
        }
        let rest = rest.iter().zip(x_rest).map(|(element, x)| element * x);
        total += sums.into_iter().chain(rest).sum::<f32>() * factor;
    })?;
    Some(total)
}

/// Visits each block, or each stage of a wider one: its first index, its elements and its factor.
#[inline(always)]
fn each_block(
    coder: &Coder,
    row: Row<'_>,
    len: usize,
    mut visit: impl FnMut(usize, &[f32], f32),
) -> Option<()> {
    let (width, mut buffer) = (row.width, [0.0; STAGE]);
    for span in stages(coder, width, len)? {
        let (start, stage) = (span.start, &mut buffer[..span.len()]);
        let stream = &row.elements[bytes(coder, span)];
        coder.elements.codec.decode_packed(stream, stage, Options::new()).ok()?;
        let blocks = (start..).step_by(width).zip(stage.chunks(width));
        for ((start, block), scale) in blocks.zip(scales_from(coder, width, row.scales, start)) {
            visit(start, block, coder.factor(scale));
        }
    }
    Some(())
}

/// A row's stages, if each starts a block or lies within one, and zero has the code 0.
fn stages(coder: &Coder, width: usize, len: usize) -> Option<impl Iterator<Item = Range<usize>>> {
    let suits = !coder.elements.is_integer
        && coder.elements.codec.format().has_zero()
        && width >= MIN_WIDTH
        && (STAGE.is_multiple_of(width) || width >= len);
    suits.then(|| (0..len).step_by(STAGE).map(move |start| start..len.min(start + STAGE)))
}

/// The scales from that of value `start` on.
fn scales_from(
    coder: &Coder,
    width: usize,
    scales: &[u8],
    start: usize,
) -> impl Iterator<Item = u32> {
    read_scales(coder, &scales[start / width * coder.bytes_per_scale..])
}

/// Where a stage's elements are.
fn bytes(coder: &Coder, span: Range<usize>) -> Range<usize> {
    let bits = coder.elements.bits as usize;
    let start = span.start / 8 * bits;
    start..start + (span.len() * bits).div_ceil(8)
}
