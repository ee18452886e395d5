//! A row of blocks, one element at a time, on any CPU.
//!
//! A row's blocks are `width` values long, but for the last. Its elements start on a byte.

use core::ops::Range;

use minifloat_tables::stream::Position;

use super::ScaleRule;
use super::coder::Coder;
use crate::arch::CounterRng;
use crate::shared;
use crate::slice::{Float, max_magnitude};

/// The scales and elements of one row.
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    pub width: usize,
    pub scales: &'a [u8],
    pub elements: &'a [u8],
}

/// Writes the scales of the blocks that lie side by side in `band`, whose rows are `columns` long,
/// from the one at `first` on.
pub(super) fn choose_scales<F: Float>(
    coder: &Coder,
    rule: Option<ScaleRule>,
    (columns, width): (usize, usize),
    band: &[F],
    first: usize,
    scales: &mut [u8],
) {
    let mut start = first * width;
    for scale in scales.chunks_mut(coder.bytes_per_scale).skip(first) {
        let end = start.saturating_add(width).min(columns);
        let rows = block_rows(band, columns, start..end);
        let amax = rows.map(|row| max_magnitude(row).to_single().to_bits()).fold(0, u32::max);
        let bytes = coder.choose_scale(rule, amax).to_le_bytes();
        scale.iter_mut().zip(bytes).for_each(|(place, byte)| *place = byte);
        start = end;
    }
}

/// The values of a block in each row of its band.
#[inline]
pub(super) fn block_rows<F>(
    band: &[F],
    columns: usize,
    block: Range<usize>,
) -> impl Iterator<Item = &[F]> {
    band.chunks(columns.max(1)).map(move |row| row.get(block.clone()).unwrap_or_default())
}

pub(super) fn encode<F: Float>(
    coder: &Coder,
    rule: Option<ScaleRule>,
    width: usize,
    values: &[F],
    mut rng: Option<CounterRng>,
    scales: &[u8],
    elements: &mut [u8],
) {
    let (bits, mut position) = (coder.elements.bits, Position::START);
    for (block, scale) in values.chunks(width.max(1)).zip(read_scales(coder, scales)) {
        let unscale = coder.unscaler(rule, scale);
        for value in block {
            let random = rng.map(CounterRng::bits);
            rng = rng.map(|rng| rng.skip(1));
            let scaled = unscale.as_ref().map(|unscale| unscale(value.to_single()));
            let code = scaled.map_or(0, |scaled| coder.elements.encode(scaled, random));
            position.write(elements, bits, code);
            position = position.after(bits);
        }
    }
    position.pad(elements);
}

pub(super) fn decode<F: Float>(coder: &Coder, row: Row<'_>, values: &mut [F]) {
    let mut next_element = read_elements(coder, row.elements);
    for (block, scale) in values.chunks_mut(row.width.max(1)).zip(read_scales(coder, row.scales)) {
        let factor = coder.factor(scale);
        block.fill_with(|| F::from_single(shared::scale(next_element(), factor)));
    }
}

pub(super) fn dot(coder: &Coder, row: Row<'_>, vector: &[f32]) -> f32 {
    let mut next_element = read_elements(coder, row.elements);
    let blocks = vector.chunks(row.width.max(1)).zip(read_scales(coder, row.scales));
    blocks.fold(0.0, |total, (block, scale)| {
        total + block.iter().fold(0.0, |sum, x| sum + next_element() * x) * coder.factor(scale)
    })
}

#[inline]
fn read_scales(coder: &Coder, scales: &[u8]) -> impl Iterator<Item = u32> {
    let little_endian = |bytes: &[u8]| bytes.iter().rfold(0, |bits, &b| bits << 8 | u32::from(b));
    scales.chunks(coder.bytes_per_scale).map(little_endian)
}

#[inline]
fn read_elements(coder: &Coder, elements: &[u8]) -> impl FnMut() -> f32 {
    let (bits, mut position) = (coder.elements.bits, Position::START);
    move || {
        let code = position.read(elements, bits);
        position = position.after(bits);
        coder.elements.decode(code)
    }
}
