//! The rule `search`: moves each block's scale to the nearby code of least squared error.

use minifloat_tables::binary32::{BIAS, INFINITY, MANTISSA_BITS};
use minifloat_tables::block::rule::{POWER_OFFSETS, TWO_LEVEL_OFFSETS};

use super::coder::{Coder, Elements, Scales};
use super::portable;
use super::runs::Runs;
use crate::slice::{Float, map};
use crate::{Format, Rounding};

/// How many blocks the vector loops search side by side.
const BLOCKS: usize = 64;
const MAX_WIDTH: usize = 32;
const MAX_CANDIDATES: usize = TWO_LEVEL_OFFSETS.len();

/// Improves the scales of the blocks that lie side by side in `band`, whose rows are `columns` long.
pub(super) fn refine<F: Float>(
    coder: &Coder,
    runs: Option<&Runs>,
    (columns, width): (usize, usize),
    band: &[F],
    scales: &mut [u8],
) {
    let Some(candidates) = Candidates::new(coder) else { return };
    if let Some(runs) = runs
        && width.is_power_of_two()
        && width <= MAX_WIDTH
        && let Some(grid) = Grid::new(&coder.elements)
    {
        let [values, spare] = &mut [[0.0; BLOCKS * MAX_WIDTH]; 2];
        let (values, spare) = (&mut values[..BLOCKS * width], &mut spare[..BLOCKS * width]);
        for (batch, scales) in band.chunks(BLOCKS * width).zip(scales.chunks_mut(BLOCKS)) {
            map(batch, values, F::to_single);
            // Zeros add nothing to an error.
            values[batch.len()..].fill(0.0);
            refine_batch(runs, candidates, grid, [values, spare], scales);
        }
        return;
    }
    for (index, scale) in scales.iter_mut().enumerate() {
        let (start, start_value) = (*scale, coder.scale_value((*scale).into()));
        let block = index * width..columns.min((index + 1) * width);
        let error = |code: u8| {
            let (Some(unscale), elements) = (coder.unscaler(None, code.into()), &coder.elements)
            else {
                return f32::NAN;
            };
            let values = portable::block_rows(band, columns, block.clone()).flatten();
            let sum = values.map(|value| unscale(value.to_single())).fold(0.0, |sum, scaled| {
                sum + square(scaled - elements.decode(elements.encode(scaled, None)))
            });
            sum * square(coder.scale_value(code.into()) / start_value)
        };
        let mut least = f32::INFINITY;
        for &offset in candidates.offsets {
            let code = candidates.code(start, offset);
            keep_better((scale, &mut least), (code, error(code)));
        }
    }
}

/// [`refine`] for up to [`BLOCKS`] blocks. Each has a lane, so its sum keeps its order.
fn refine_batch(
    runs: &Runs,
    candidates: Candidates,
    grid: Grid,
    [mut values, mut spare]: [&mut [f32]; 2],
    scales: &mut [u8],
) {
    let (count, mut best) = (candidates.offsets.len(), [0; BLOCKS]);
    best[..scales.len()].copy_from_slice(scales);
    let mut codes = [[0; BLOCKS]; MAX_CANDIDATES];
    for (codes, &offset) in codes.iter_mut().zip(candidates.offsets) {
        map(&best, codes, |start| candidates.code(start, offset));
    }
    let mut factors = [[0.0; BLOCKS]; MAX_CANDIDATES];
    runs.decode_scales(codes.as_flattened(), 0..count * BLOCKS, 1.0, factors.as_flattened_mut());
    let inverse = 1.0 / runs.coder.tensor_scale;
    let best = runs.cpu.vectorize(
        #[inline(always)]
        || {
            // This transposes the batch: value i of every block comes to lie in row i.
            for _ in 0..runs.width.ilog2() {
                unzip(values, spare);
                core::mem::swap(&mut values, &mut spare);
            }
            let (mut least, mut best) = ([f32::INFINITY; BLOCKS], best);
            for (codes, scales) in codes.iter().zip(&factors).take(count) {
                let (mut reciprocals, mut sums) = ([0.0; BLOCKS], [0.0; BLOCKS]);
                for lane in 0..BLOCKS {
                    reciprocals[lane] = f32::from_bits((inverse / scales[lane]).to_bits().max(1));
                }
                for row in values.as_chunks::<BLOCKS>().0 {
                    for lane in 0..BLOCKS {
                        sums[lane] += square(grid.distance(row[lane] * reciprocals[lane]));
                    }
                }
                for lane in 0..BLOCKS {
                    let error = sums[lane] * square(scales[lane] / factors[0][lane]);
                    keep_better((&mut best[lane], &mut least[lane]), (codes[lane], error));
                }
            }
            best
        },
    );
    scales.copy_from_slice(&best[..scales.len()]);
}

/// Puts the values at even places before those at odd places.
#[inline(always)]
fn unzip(values: &[f32], unzipped: &mut [f32]) {
    let (evens, odds) = unzipped.split_at_mut(values.len() / 2);
    for ((pair, even), odd) in values.as_chunks().0.iter().zip(evens).zip(odds) {
        [*even, *odd] = *pair;
    }
}

/// A tie keeps the earlier code. With a branch in place of the mask, this would not vectorise.
#[inline(always)]
fn keep_better((best, least): (&mut u8, &mut f32), (code, error): (u8, f32)) {
    let is_better = error < *least;
    *best ^= (*best ^ code) & u8::from(is_better).wrapping_neg();
    *least = if is_better { error } else { *least };
}

#[inline(always)]
fn square(value: f32) -> f32 {
    value * value
}

/// The codes that are tried.
#[derive(Clone, Copy)]
struct Candidates {
    offsets: &'static [i8],
    lowest: u8,
    highest: u8,
}

impl Candidates {
    fn new(coder: &Coder) -> Option<Self> {
        let (format, offsets): (Format, &[_]) = match &coder.scales {
            Scales::PowerOfTwo(codec, _) => (codec.format(), &POWER_OFFSETS),
            Scales::TwoLevel(codec) => (codec.format(), &TWO_LEVEL_OFFSETS),
            Scales::F32 => return None,
        };
        Some(Self {
            offsets,
            lowest: format.min_normal_code() as u8,
            highest: format.max_code() as u8,
        })
    }

    #[inline(always)]
    fn code(self, start: u8, offset: i8) -> u8 {
        start.saturating_add_signed(offset).max(self.lowest).min(self.highest)
    }
}

/// The values of elements that round to nearest. A distance needs no code, and no rule for ties.
#[derive(Clone, Copy)]
struct Grid {
    least: f32,
    greatest: f32,
    /// The bits of the smallest normal element.
    first_binade: u32,
    /// Added to a binade's bits, it gives a number whose last place is that binade's step.
    to_anchor: u32,
}

impl Grid {
    fn new(elements: &Elements) -> Option<Self> {
        let (format, policy) = (elements.codec.format(), elements.codec.policy());
        let dropped_bits = MANTISSA_BITS - format.mantissa_bits();
        let is_nearest = matches!(policy.rounding(), Rounding::NearestEven | Rounding::NearestAway)
            && policy.vendor().is_none();
        let fits_f32 =
            format.min_exponent() > -BIAS && format.max_exponent() + (dropped_bits as i32) < BIAS;
        (is_nearest && fits_f32 && format.is_signed() && format.has_zero()).then(|| Self {
            least: elements.decode(elements.encode(f32::MIN, None)),
            greatest: elements.largest,
            first_binade: ((format.min_exponent() + BIAS) as u32) << MANTISSA_BITS,
            // Half-way up its binade, the anchor stays there whatever the sign of what is added.
            to_anchor: dropped_bits << MANTISSA_BITS | 1 << (MANTISSA_BITS - 1),
        })
    }

    /// From the nearest element to `value`.
    #[inline(always)]
    fn distance(self, value: f32) -> f32 {
        let clamped = if value < self.greatest { value } else { self.greatest };
        let clamped = if clamped > self.least { clamped } else { self.least };
        let binade = (clamped.to_bits() & INFINITY).max(self.first_binade);
        let anchor = f32::from_bits(binade.wrapping_add(self.to_anchor));
        value - ((clamped + anchor) - anchor)
    }
}
