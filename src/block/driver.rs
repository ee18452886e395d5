//! The block driver: quantises, dequantises and multiplies rows with the vector kernels.

use core::ops::Range;

use minifloat_tables::stream::Position;

use super::coder::{Coder, Scales, finite_divisor, is_nvidia, normal_range, power_scale};
use super::portable::Row;
use super::runs::{FACTORS, RUN, Runs};
use super::{Layout, ScaleRule};
use crate::arch::maxima::{self, NARROW_WIDTHS};
use crate::arch::products::{Multiplier, NIBBLE_STEP, ROWS_AT_ONCE, Rows};
use crate::arch::{
    CounterRng, Cpu, Decoding, Encoding, Factors, Job, Kind, Scaling, as_bytes, as_bytes_mut,
    slices,
};
use crate::shared::{shared_impl_ratio_scale, shared_impl_reciprocal_scale};
use crate::slice::{Float, map};

/// A run's factors, and room for its last step to read on.
type RunFactors = [f32; FACTORS + Factors::PER_STEP];

/// Quantises rows.
pub(super) struct Writer<'a> {
    pub runs: Runs<'a>,
    rule: Option<ScaleRule>,
    elements: Encoding,
    /// If they are floats of one byte.
    scales: Option<Encoding>,
}

impl<'a> Writer<'a> {
    /// The writer, if the CPU has vectors.
    #[inline(always)]
    pub fn new(coder: &'a Coder, rule: Option<ScaleRule>, layout: Layout) -> Option<Self> {
        let (runs, elements) = (Runs::new(coder, layout)?, &coder.elements);
        let elements = match elements.is_integer {
            true => Encoding::of_integers(&elements.codec, elements.bits),
            false => Encoding::new(&elements.codec),
        };
        let scales = if let Scales::TwoLevel(codec) = &coder.scales {
            Some(Encoding::new(codec))
        } else {
            None
        };
        Some(Self { runs, rule, elements, scales })
    }

    /// Writes the scales of a row's whole blocks, if they are narrow, and says how many.
    pub fn choose_scales<F: Float>(&self, values: &[F], scales: &mut [u8]) -> usize {
        let Runs { cpu, coder, width, .. } = self.runs;
        if !NARROW_WIDTHS.contains(&width) {
            return 0;
        }
        let (count, size, mut maxima) = (values.len() / width, coder.bytes_per_scale, [0; FACTORS]);
        let runs = values[..count * width].chunks(FACTORS * width);
        for (values, scales) in runs.zip(scales[..count * size].chunks_mut(FACTORS * size)) {
            let maxima = maxima::write(cpu, F::KIND, width, as_bytes(values), &mut maxima);
            self.write_scales(maxima, scales);
        }
        count
    }

    /// `Coder::choose_scale`, in loops that the compiler vectorises.
    fn write_scales(&self, maxima: &mut [u32], scales: &mut [u8]) {
        let Runs { cpu, coder, .. } = self.runs;
        let default_ratio = |(low, high): (f32, f32)| {
            let [largest, by, low, high] =
                [coder.elements.largest, coder.tensor_scale, low, high].map(f32::to_bits);
            #[inline(always)]
            move |amax| shared_impl_ratio_scale(amax, largest, by, low, high)
        };
        match &coder.scales {
            &Scales::PowerOfTwo(_, rule) => {
                return cpu.vectorize(
                    #[inline(always)]
                    move || map(maxima, scales, |amax| power_scale(amax, rule) as u8),
                );
            }
            Scales::TwoLevel(codec) if is_nvidia(self.rule) => {
                let ratio = coder.nvidia_ratio(codec);
                update(cpu, maxima, |amax| ratio(amax).to_bits());
            }
            Scales::TwoLevel(codec) => update(cpu, maxima, default_ratio(normal_range(codec))),
            Scales::F32 => update(cpu, maxima, default_ratio((f32::MIN_POSITIVE, f32::MAX))),
        }
        match &self.scales {
            Some(encoding) => {
                slices::encode(cpu, encoding, &Job::PLAIN, None, as_bytes(maxima), scales)
            }
            None => map(maxima, scales.as_chunks_mut().0, u32::to_le_bytes),
        }
    }

    /// Writes the elements of a row whose scales are chosen.
    pub fn encode<F: Float>(
        &self,
        values: &[F],
        rng: Option<CounterRng>,
        scales: &[u8],
        elements: &mut [u8],
    ) {
        self.encode_bytes((F::KIND, as_bytes(values)), rng, scales, elements);
        Position::of(values.len(), self.runs.coder.elements.bits).pad(elements);
    }

    fn encode_bytes(
        &self,
        (kind, values): (Kind, &[u8]),
        rng: Option<CounterRng>,
        scales: &[u8],
        elements: &mut [u8],
    ) {
        let (runs, size, mut factors): (_, _, RunFactors) = (&self.runs, kind.bytes(), [0.0; _]);
        let scaling =
            if runs.coder.divides(self.rule) { Scaling::Divide } else { Scaling::Multiply };
        // A row is read twice, so the next is prefetched while this one is encoded, if it will stay.
        let lookahead = match values.len() {
            _ if runs.layout.values() < Job::WORTH_PREFETCHING / size => 0,
            row @ Job::LOOKAHEAD..Job::WORTH_PREFETCHING => row,
            _ => Job::LOOKAHEAD,
        };
        for run in runs.of_row(values.len() / size) {
            let scales = runs.decode_scales(scales, runs.blocks(&run), 1.0, &mut factors);
            let by = runs.coder.tensor_scale;
            if scaling == Scaling::Multiply {
                update(runs.cpu, scales, move |scale| {
                    f32::from_bits(shared_impl_reciprocal_scale(scale.to_bits(), by.to_bits()))
                });
            } else if is_nvidia(self.rule) {
                update(runs.cpu, scales, move |scale| finite_divisor(scale * by));
            }
            runs.repeat_factors(&run, &mut factors);
            let (job, rng) = (
                Job { lookahead, ..runs.job(kind, scaling, &factors) },
                rng.map(|rng| rng.skip(run.start)),
            );
            let (values, stream) =
                (&values[run.start * size..run.end * size], &mut elements[runs.bytes(&run)]);
            slices::encode(runs.cpu, &self.elements, &job, rng, values, stream);
        }
    }
}

/// Replaces each item, in a loop that the compiler vectorises.
#[inline(always)]
fn update<T: Copy>(cpu: Cpu, items: &mut [T], change: impl Fn(T) -> T) {
    cpu.vectorize(
        #[inline(always)]
        move || {
            for item in items {
                *item = change(*item);
            }
        },
    );
}

/// Dequantises and multiplies rows.
pub(super) struct Reader<'a> {
    runs: Runs<'a>,
    elements: Decoding,
}

impl<'a> Reader<'a> {
    /// The reader, if the CPU has vectors.
    #[inline(always)]
    pub fn new(coder: &'a Coder, layout: Layout) -> Option<Self> {
        let (runs, elements) = (Runs::new(coder, layout)?, &coder.elements);
        let elements = match elements.is_integer {
            true => Decoding::of_integers(&elements.codec, elements.bits),
            false => Decoding::new(&elements.codec),
        };
        Some(Self { runs, elements })
    }

    pub fn decode<F: Float>(&self, row: Row<'_>, values: &mut [F]) {
        self.decode_bytes(row, F::KIND, as_bytes_mut(values));
    }

    fn decode_bytes(&self, row: Row<'_>, kind: Kind, values: &mut [u8]) {
        let (runs, size, mut factors): (_, _, RunFactors) = (&self.runs, kind.bytes(), [0.0; _]);
        for run in runs.of_row(values.len() / size) {
            let scales = &*runs.decode_scales(
                row.scales,
                runs.blocks(&run),
                runs.coder.tensor_scale,
                &mut factors,
            );
            let makes_nans = runs.cpu.vectorize(
                #[inline(always)]
                move || scales.iter().fold(false, |any, &scale| any | Factors::can_make_nan(scale)),
            );
            runs.repeat_factors(&run, &mut factors);
            let job = Job { makes_nans, ..runs.job(kind, Scaling::Multiply, &factors) };
            let (stream, values) =
                (&row.elements[runs.bytes(&run)], &mut values[run.start * size..run.end * size]);
            slices::decode(runs.cpu, &self.elements, &job, stream, values);
        }
    }

    /// Writes the products of `vector` and the rows from `first` on, given the whole matrix's bytes.
    pub fn multiply(
        &self,
        (scales, elements): (&[u8], &[u8]),
        first: usize,
        vector: &[f32],
        product: &mut [f32],
    ) {
        let (runs, shape) = (&self.runs, (product.len(), vector.len()));
        let multiplier = Multiplier::new(
            runs.cpu,
            &self.elements,
            runs.coder.elements.bits,
            shape,
            runs.width_log2.is_some(),
        );
        // Clearing the long buffer would take as long as a small product.
        let (mut short, mut long);
        let transposed: &mut [f32] = if !multiplier.transposes() {
            &mut []
        } else if vector.len() <= RUN / 8 {
            short = [0.0; RUN / 8];
            &mut short
        } else {
            long = [0.0; RUN];
            &mut long
        };
        let (stride, mut factors) =
            (runs.layout.row_element_bytes(), [0.0; ROWS_AT_ONCE * FACTORS + NIBBLE_STEP]);
        product.fill(0.0);
        for run in runs.of_row(vector.len()) {
            let vector = multiplier.prepare(&vector[run.clone()], transposed);
            let factors_per_row =
                if runs.width_log2.is_some() { runs.blocks(&run).len() } else { run.len() };
            let batch = ROWS_AT_ONCE * (FACTORS / factors_per_row);
            for (first, sums) in (first..).step_by(batch).zip(product.chunks_mut(batch)) {
                self.fill_rows(
                    scales,
                    first..first + sums.len(),
                    &run,
                    factors_per_row,
                    &mut factors,
                );
                let elements = &elements[first * stride + runs.bytes(&run).start..];
                let rows = Rows {
                    elements,
                    stride,
                    columns: run.len(),
                    factors: runs.factors(&factors),
                    factors_per_row,
                };
                multiplier.add_products(rows, vector, sums);
            }
        }
    }

    /// Writes the factors of the same run in each of these rows.
    fn fill_rows(
        &self,
        scales: &[u8],
        rows: Range<usize>,
        run: &Range<usize>,
        factors_per_row: usize,
        factors: &mut [f32],
    ) {
        let (runs, by) = (&self.runs, self.runs.coder.tensor_scale);
        let (height, blocks_per_row) = (runs.layout.block_shape().0, runs.layout.scale_shape().1);
        let blocks = runs.blocks(run);
        if runs.width_log2.is_some() && height == 1 && blocks.len() == blocks_per_row {
            runs.decode_scales(
                scales,
                rows.start * blocks_per_row..rows.end * blocks_per_row,
                by,
                factors,
            );
            return;
        }
        for (row, factors) in rows.zip(factors.chunks_mut(factors_per_row)) {
            let first = row / height * blocks_per_row;
            runs.decode_scales(scales, first + blocks.start..first + blocks.end, by, factors);
            runs.repeat_factors(run, factors);
        }
    }
}
