//! Cuts a row into runs for the AVX2 kernels, and turns each run's scales into their factors.
//!
//! Each function gives `None` if the CPU or the row does not suit it. What a kernel declines goes
//! to the portable code: a run with a scale or an element that is not finite, and the values after a
//! row's last whole step.

use core::iter;
use core::ops::Range;

use minifloat_tables::binary32::{BIAS, MANTISSA_BITS};

use super::coder::{Coder, Scales};
use super::portable::{self, CounterRng, Row};
use crate::shared::{shared_impl_ratio_scale, shared_impl_reciprocal_scale};
use crate::slice::blocks::{BlockKernels, Element, Factors, GROUP, GROUPS, Input, STEP};
use crate::slice::{Float, Options, max_magnitude};

/// The most values in a run.
const RUN: usize = GROUPS * GROUP;
/// A row is read twice, so the next is prefetched while this one is encoded. In bytes, this is the
/// least distance that hides the memory's latency, and the most that stays in the cache.
const LOOKAHEAD: Range<usize> = 4 << 10..256 << 10;

/// Writes the scales of a row's first blocks, and says how many.
pub(super) fn choose_scales(
    coder: &Coder,
    width: usize,
    values: &[impl Float],
    scales: &mut [u8],
) -> Option<usize> {
    RowKernels::new(coder, width, values).map(|kernels| kernels.choose_scales(values, scales))
}

pub(super) fn encode(
    coder: &Coder,
    width: usize,
    values: &[impl Float],
    rng: &mut Option<CounterRng>,
    scales: &[u8],
    elements: &mut [u8],
) -> Option<()> {
    RowKernels::new(coder, width, values)
        .map(|kernels| kernels.encode(values, rng, scales, elements))
}

pub(super) fn decode(coder: &Coder, row: Row<'_>, values: &mut [impl Float]) -> Option<()> {
    RowKernels::new(coder, row.width, values).map(|kernels| kernels.decode(row, values))
}

pub(super) fn dot(coder: &Coder, row: Row<'_>, vector: &[f32]) -> Option<f32> {
    RowKernels::new(coder, row.width, vector).map(|kernels| kernels.dot(row, vector))
}

/// The kernels for one row.
#[derive(Clone, Copy)]
struct RowKernels<'a> {
    kernels: BlockKernels,
    coder: &'a Coder,
    element: Element<'a>,
    width: usize,
    /// Rounded up for a block that is the whole row.
    width_log2: u32,
}

impl<'a> RowKernels<'a> {
    /// The kernels, if the CPU has them and they suit the element and the blocks' width.
    #[inline]
    fn new<F: Float>(coder: &'a Coder, width: usize, row: &[F]) -> Option<Self> {
        let kernels = BlockKernels::for_len::<F>(row.len())?;
        let element = match (coder.elements.is_integer, coder.elements.bits) {
            (false, _) => Element::Float(&coder.elements.codec),
            (true, 8) => Element::Integer8,
            (true, _) => return None,
        };
        let span = if width >= row.len() { width.next_power_of_two() } else { width };
        (span >= GROUP && span.is_power_of_two()).then_some(Self {
            kernels,
            coder,
            element,
            width,
            width_log2: span.ilog2(),
        })
    }

    /// Writes the scales of a row's first blocks, if they are narrow, and says how many.
    fn choose_scales<F: Float>(self, values: &[F], scales: &mut [u8]) -> usize {
        let Self { kernels, coder, width, .. } = self;
        if !matches!(width, GROUP | STEP) || coder.bytes_per_scale != 1 {
            return 0;
        }
        let steps = values.as_chunks::<STEP>().0;
        let count = (steps.len() * STEP) >> self.width_log2;
        for (steps, scales) in
            steps.chunks(RUN / STEP).zip(scales[..count].chunks_mut(RUN >> self.width_log2))
        {
            let maxima = kernels.maxima(width, steps);
            let Scales::TwoLevel(codec) = &coder.scales else {
                kernels.map(&maxima, scales, |amax| coder.choose_scale(amax) as u8);
                continue;
            };
            // `choose_scale` in two steps, since the compiler does not vectorise a codec's rounding.
            let codes = [codec.format().min_normal_code(), codec.format().max_code()];
            let [low, high] = codes.map(|code| codec.decode(code).to_bits());
            let [largest, by] = [coder.elements.largest, coder.tensor_scale].map(f32::to_bits);
            let ratio = move |amax| shared_impl_ratio_scale(amax, largest, by, low, high);
            let ratios = &mut [0.0; GROUPS][..scales.len()];
            kernels.map(&maxima, ratios, move |amax| f32::from_bits(ratio(amax)));
            kernels.codes_of(codec, ratios, scales);
        }
        count
    }

    fn encode<F: Float>(
        self,
        values: &[F],
        rng: &mut Option<CounterRng>,
        scales: &[u8],
        elements: &mut [u8],
    ) {
        let Self { kernels, coder, element, width, .. } = self;
        let divides = matches!(coder.scales, Scales::F32);
        let lookahead = Some(size_of_val(values)).filter(|row| LOOKAHEAD.contains(row));
        let lookahead = lookahead.unwrap_or(LOOKAHEAD.start);
        let tensor_scale = coder.tensor_scale.to_bits();
        let reciprocal = move |scale: f32| {
            let bits = shared_impl_reciprocal_scale(scale.to_bits(), tensor_scale);
            if divides { scale } else { f32::from_bits(bits) }
        };
        let mut factors = self.no_factors();
        for run in runs(values.len()) {
            let (scales, elements) = (&scales[self.scales(&run)], &mut elements[self.bytes(&run)]);
            let (values, plain) = (&values[run], Options::new());
            let options = rng.map_or(plain, |rng| plain.with_stochastic(rng.seed, rng.index));
            let (steps, rest) = values.as_chunks();
            let is_done = rest.is_empty() && self.fill(&mut factors, scales, reciprocal) && {
                let input = Input { steps, factors: &factors, divides, lookahead };
                kernels.encode(element, options, &input, elements)
            };
            if !is_done {
                portable::encode(coder, width, values, rng, scales, elements);
            } else if let Some(rng) = rng {
                *rng = rng.skip(values.len());
            }
        }
    }

    fn decode<F: Float>(self, row: Row<'_>, values: &mut [F]) {
        let mut factors = self.no_factors();
        for run in runs(values.len()) {
            let (row, values) = (self.part(row, &run), &mut values[run]);
            let (steps, rest) = values.as_chunks_mut();
            let is_done = rest.is_empty()
                && self.fill_to_read(&mut factors, row)
                && self.kernels.decode(self.element, &factors, row.elements, steps);
            if !is_done {
                portable::decode(self.coder, row, values);
            }
        }
    }

    fn dot(self, row: Row<'_>, vector: &[f32]) -> f32 {
        let mut factors = self.no_factors();
        runs(vector.len()).fold(0.0, |total, run| {
            let (row, vector) = (self.part(row, &run), &vector[run]);
            let (steps, rest) = vector.as_chunks();
            let suits = rest.is_empty() && self.fill_to_read(&mut factors, row);
            let sum = suits.then(|| self.kernels.dot(self.element, &factors, row.elements, steps));
            total + sum.flatten().unwrap_or_else(|| portable::dot(self.coder, row, vector))
        })
    }

    #[inline]
    fn no_factors(self) -> Factors {
        Factors { values: [0.0; GROUPS], shift: self.width_log2 - GROUP.ilog2() }
    }

    fn fill_to_read(self, factors: &mut Factors, row: Row<'_>) -> bool {
        let tensor_scale = self.coder.tensor_scale;
        self.fill(factors, row.scales, move |scale| scale * tensor_scale)
    }

    /// Makes a factor of each scale's value, and says whether they are certainly all finite.
    fn fill(self, factors: &mut Factors, scales: &[u8], factor: impl Fn(f32) -> f32) -> bool {
        let (kernels, factors) = (self.kernels, &mut factors.values);
        match &self.coder.scales {
            Scales::PowerOfTwo(codec, rule) => {
                // A code is an exponent field but for its bias, and field 0 stands for 2^-127.
                let first = (BIAS + codec.format().min_exponent()) as u32;
                let bits = move |code: u32| {
                    ((first + code) << MANTISSA_BITS).max(1 << (MANTISSA_BITS - 1))
                };
                kernels.map(scales, factors, move |code| factor(f32::from_bits(bits(code.into()))));
                u32::from(scales.iter().copied().fold(0, u8::max)) <= rule.max_code
            }
            Scales::TwoLevel(codec) => {
                let codes = &mut [0; GROUPS][..scales.len()];
                let values = &mut [0.0; GROUPS][..scales.len()];
                kernels.map(scales, codes, u32::from);
                kernels.values_of(codec, codes, values);
                kernels.map(values, factors, factor);
                max_magnitude(&factors[..scales.len()]).is_finite()
            }
            Scales::F32 => {
                let scales = scales.as_chunks().0;
                kernels.map(scales, factors, move |bytes| factor(f32::from_le_bytes(bytes)));
                max_magnitude(&factors[..scales.len()]).is_finite()
            }
        }
    }

    #[inline]
    fn part<'b>(self, row: Row<'b>, run: &Range<usize>) -> Row<'b> {
        Row {
            scales: &row.scales[self.scales(run)],
            elements: &row.elements[self.bytes(run)],
            ..row
        }
    }

    /// Where a run's scales are.
    #[inline]
    fn scales(self, run: &Range<usize>) -> Range<usize> {
        let size = self.coder.bytes_per_scale;
        (run.start >> self.width_log2) * size..(((run.end - 1) >> self.width_log2) + 1) * size
    }

    /// Where a run's elements are.
    #[inline]
    fn bytes(self, run: &Range<usize>) -> Range<usize> {
        let bits = self.coder.elements.bits as usize;
        let start = run.start / 8 * bits;
        start..start + (run.len() * bits).div_ceil(8)
    }
}

/// Runs of whole steps, then what is left. Each starts a block or lies within one.
#[inline]
fn runs(len: usize) -> impl Iterator<Item = Range<usize>> {
    let whole = len - len % STEP;
    let runs = (0..whole).step_by(RUN).map(move |start| start..whole.min(start + RUN));
    runs.chain(iter::once(whole..len).filter(|rest| !rest.is_empty()))
}
