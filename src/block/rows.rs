//! Gives each row to the vector code, or else to the portable code. Callers have checked the lengths.

use super::coder::Coder;
use super::portable::{self, CounterRng, Row};
use super::vector;
use crate::slice::{Float, max_magnitude};

/// Writes the scales of the blocks that lie side by side in `band`, whose rows are `columns` long.
pub(super) fn choose_scales<F: Float>(
    coder: &Coder,
    width: usize,
    columns: usize,
    band: &[F],
    scales: &mut [u8],
) {
    let is_one_row = band.len() == columns;
    let done = is_one_row.then(|| vector::choose_scales(coder, width, band, scales));
    let done = done.flatten().unwrap_or(0);
    let mut start = done * width;
    for scale in scales.chunks_mut(coder.bytes_per_scale).skip(done) {
        let end = start.saturating_add(width).min(columns);
        let rows = band.chunks(columns.max(1)).map(|row| row.get(start..end).unwrap_or_default());
        let amax = rows.map(|row| max_magnitude(row).to_single().to_bits()).fold(0, u32::max);
        let bytes = coder.choose_scale(amax).to_le_bytes();
        scale.iter_mut().zip(bytes).for_each(|(place, byte)| *place = byte);
        start = end;
    }
}

/// Writes the elements of a row whose scales are chosen.
pub(super) fn encode<F: Float>(
    coder: &Coder,
    width: usize,
    values: &[F],
    rng: &mut Option<CounterRng>,
    scales: &[u8],
    elements: &mut [u8],
) {
    vector::encode(coder, width, values, rng, scales, elements)
        .unwrap_or_else(|| portable::encode(coder, width, values, rng, scales, elements));
}

pub(super) fn decode<F: Float>(coder: &Coder, row: Row<'_>, values: &mut [F]) {
    vector::decode(coder, row, values).unwrap_or_else(|| portable::decode(coder, row, values));
}

pub(super) fn dot(coder: &Coder, row: Row<'_>, x: &[f32]) -> f32 {
    vector::dot(coder, row, x).unwrap_or_else(|| portable::dot(coder, row, x))
}
