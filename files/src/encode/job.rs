//! Encodes tensors a chunk at a time, on several threads, and measures the error as it goes.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use anyhow::Result;
use minifloat_tables::stream::Position;
use picofloat::block::{self, BlockFormat, Quantizer, Scale};
use picofloat::slice::{Options, max_magnitude};
use picofloat::{Codec, Policy};

use crate::conversion::Conversion;
use crate::input::raw::Offsets;
use crate::layout::Meaning;
use crate::observer::Progress;
use crate::output::OutputFile;
use crate::scheme::{Chunk, Grid, Scheme, scaled_by};
use crate::tally::{ErrorTally, OverflowLimits, Row};
use crate::tensor::{Input, Tensor};
use crate::threads;

/// What divides a tensor's values before an element format.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Scaling {
    /// This positive number.
    By(f32),
    /// The number that takes the tensor's largest finite magnitude to the format's.
    Max,
}

/// One tensor's encoding.
pub struct Job<'a> {
    pub tensor: &'a Tensor,
    pub grid: Grid,
    pub offsets: Offsets,
    pub tensor_scale: Option<f32>,
    /// How the file stores that.
    pub meaning: Meaning,
    /// The bits of the largest finite magnitude, if a scale depends on it.
    amax: AtomicU32,
    /// The bits of each row's largest magnitude, if a row is a block that is cut into chunks.
    row_amax: Vec<AtomicU32>,
    tally: Mutex<ErrorTally>,
}

#[derive(Default)]
struct Buffers {
    values: Vec<f32>,
    decoded: Vec<f32>,
    elements: Vec<u8>,
    scales: Vec<u8>,
    /// What multiplies each block's elements.
    factors: Vec<f32>,
}

/// Reads once through the tensors whose scales depend on more than a chunk.
pub fn find_maxima(input: &Input, jobs: &[Job], scaling: Option<Scaling>) -> Result<()> {
    let needs_amax = |job: &&Job| {
        scaling == Some(Scaling::Max)
            || job.grid.scheme.has_tensor_scale()
            || job.grid.splits_blocks()
    };
    let scanned = || jobs.iter().filter(needs_amax);
    let progress = input.source.progress("scaling", scanned().map(|job| job.tensor.count()).sum());
    threads::for_each(chunks(scanned()), |(job, chunk), buffers: &mut Buffers| {
        job.read(input, &chunk, buffers)?;
        let mut amax = max_magnitude(&buffers.values);
        if let Some(of_row) = job.row_amax.get(chunk.rows.start) {
            of_row.fetch_max(amax.to_bits(), Relaxed);
        }
        if !amax.is_finite() {
            buffers.values.retain(|value| value.is_finite());
            amax = max_magnitude(&buffers.values);
        }
        job.amax.fetch_max(amax.to_bits(), Relaxed);
        progress.advance(chunk.count());
        Ok(())
    })
}

/// The scale that takes `amax` to the largest value, and never past it.
fn fitting_scale(codec: &Codec, amax: f32) -> f32 {
    let largest = codec.decode(codec.format().max_code());
    let scale = (amax / largest).max(f32::MIN_POSITIVE);
    (if amax / scale > largest { scale.next_up() } else { scale }).min(f32::MAX)
}

pub fn encode(conversion: &Conversion, jobs: &[Job], scheme: Scheme) -> Result<()> {
    let Conversion { input, file, progress } = conversion;
    for job in jobs {
        if let (Some(offset), Some(scale)) = (job.offsets.tensor_scale, job.tensor_scale) {
            file.write_at_offset(offset, &job.meaning.stored(scale).to_le_bytes())?;
        }
    }
    let limits = OverflowLimits::of(scheme);
    threads::for_each(chunks(jobs.iter()), |(job, chunk), buffers: &mut Buffers| {
        job.read(input, &chunk, buffers)?;
        match scheme {
            Scheme::Elements(codec) => job.encode_elements(&codec, buffers)?,
            Scheme::Blocks(format) => job.encode_blocks(format, &chunk, buffers)?,
        }
        job.write(file, &chunk, buffers)?;
        let tally = job.measure(ErrorTally::of_row::<false>, limits, &chunk, buffers);
        job.tally.lock().expect("no thread panics").merge(&tally, 1.0);
        progress.advance(chunk.count());
        Ok(())
    })
}

/// What encoding would do to all of the tensors, with the figures that rank formats.
pub fn measure_blocks(
    input: &Input,
    jobs: &[Job],
    format: BlockFormat,
    progress: &Progress,
) -> Result<ErrorTally> {
    let limits = OverflowLimits::of(Scheme::Blocks(format));
    let (buffers, mut total) = (&mut Buffers::default(), ErrorTally::default());
    for job in jobs {
        for chunk in job.grid.chunks() {
            job.read(input, &chunk, buffers)?;
            job.encode_blocks(format, &chunk, buffers)?;
            total.merge(&job.measure(ErrorTally::of_row::<true>, limits, &chunk, buffers), 1.0);
            progress.advance(chunk.count());
        }
    }
    Ok(total)
}

fn chunks<'a>(
    jobs: impl Iterator<Item = &'a Job<'a>> + Send,
) -> impl Iterator<Item = (&'a Job<'a>, Chunk)> + Send {
    jobs.flat_map(|job| job.grid.chunks().map(move |chunk| (job, chunk)))
}

impl<'a> Job<'a> {
    pub fn new(scheme: Scheme, tensor: &'a Tensor) -> Self {
        let grid = Grid::new(scheme, &tensor.shape);
        let row_amax =
            (0..if grid.splits_blocks() { grid.rows } else { 0 }).map(|_| 0.into()).collect();
        Self {
            tensor,
            grid,
            offsets: Offsets::default(),
            tensor_scale: None,
            meaning: Meaning::Multiplier,
            amax: 0.into(),
            row_amax,
            tally: Mutex::default(),
        }
    }

    pub fn amax(&self) -> f32 {
        f32::from_bits(self.amax.load(Relaxed))
    }

    pub fn set_amax(&mut self, amax: f32) {
        self.amax = amax.to_bits().into();
    }

    /// After [`find_maxima`].
    pub fn choose_scale(&mut self, scaling: Option<Scaling>) {
        let amax = self.amax();
        self.tensor_scale = match (self.grid.scheme, scaling) {
            (Scheme::Blocks(format), _) => {
                format.has_tensor_scale().then(|| block::tensor_scale(format, &[amax]))
            }
            (Scheme::Elements(codec), Some(Scaling::Max)) => Some(fitting_scale(&codec, amax)),
            (Scheme::Elements(_), Some(Scaling::By(scale))) => Some(scale),
            (Scheme::Elements(_), None) => None,
        };
    }

    /// The size of its elements and all of its scales.
    pub fn stored_bytes(&self) -> usize {
        let tensor_scale = self.tensor_scale.map_or(0, |_| size_of::<f32>());
        self.grid.element_bytes() + self.grid.scale_bytes() + tensor_scale
    }

    pub fn tally(&self) -> ErrorTally {
        self.tally.lock().expect("no thread panics").finished()
    }

    fn read(&self, input: &Input, chunk: &Chunk, buffers: &mut Buffers) -> Result<()> {
        buffers.values.resize(chunk.count(), 0.0);
        buffers.elements.resize(chunk.rows.len() * self.grid.bytes_of(chunk.columns.len()), 0);
        let mut rest = &mut buffers.values[..];
        for (row, rows) in self.grid.contiguous_runs(chunk) {
            let values;
            (values, rest) = rest.split_at_mut(rows * chunk.columns.len());
            input.read(self.tensor, row * self.grid.columns + chunk.columns.start, values)?;
        }
        Ok(())
    }

    fn encode_elements(&self, codec: &Codec, buffers: &mut Buffers) -> Result<()> {
        let options = scaled_by(self.tensor_scale);
        buffers.decoded.resize(buffers.values.len(), 0.0);
        buffers.factors = vec![self.tensor_scale.unwrap_or(1.0)];
        codec.encode_packed(&buffers.values, &mut buffers.elements, options)?;
        Ok(codec.decode_packed(&buffers.elements, &mut buffers.decoded, options)?)
    }

    fn encode_blocks(
        &self,
        format: BlockFormat,
        chunk: &Chunk,
        buffers: &mut Buffers,
    ) -> Result<()> {
        let Buffers { values, decoded, elements, scales, factors, .. } = buffers;
        let (mut whole, size) = (chunk.clone(), elements.len());
        if let Some(amax) = self.row_amax.get(chunk.rows.start) {
            // With its block's largest value at the end, the chunk gets the whole block's scale.
            values.push(f32::from_bits(amax.load(Relaxed)));
            whole.columns.end += 1;
        }
        let layout = whole.layout(format)?;
        scales.resize(layout.scale_bytes(), 0);
        elements.resize(layout.element_bytes(), 0);
        decoded.resize(values.len(), 0.0);
        let quantizer = Quantizer::new(layout);
        let quantizer = self.tensor_scale.map_or(quantizer, |by| quantizer.with_tensor_scale(by));
        quantizer.quantize(values, scales, elements)?.dequantize(decoded)?;
        values.truncate(chunk.count());
        elements.truncate(size);
        if whole.columns != chunk.columns {
            Position::of(chunk.count(), format.element_bits()).pad(elements);
        }

        factors.resize(scales.len() / format.bytes_per_scale(), 0.0);
        if let Scale::PowerOfTwo(scale, _) | Scale::TwoLevel(scale) = format.scale() {
            let options = Options::new().with_scale(self.tensor_scale.unwrap_or(1.0));
            Codec::new(scale, Policy::default_for(scale))
                .decode_slice_with(scales, factors, options)?;
        } else {
            *factors =
                scales.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
        }
        Ok(())
    }

    fn write(&self, file: &OutputFile, chunk: &Chunk, buffers: &Buffers) -> Result<()> {
        let (grid, mut rest) = (&self.grid, &buffers.elements[..]);
        for (row, rows) in grid.contiguous_runs(chunk) {
            let bytes;
            (bytes, rest) = rest.split_at(rows * grid.bytes_of(chunk.columns.len()));
            let start = self.offsets.elements + grid.element_offset(row, chunk.columns.start);
            file.write_at_offset(start, bytes)?;
        }
        let first = grid.first_scale(chunk) * grid.scheme.scale_bytes();
        file.write_at_offset(self.offsets.scales + first as u64, &buffers.scales)
    }

    fn measure(
        &self,
        of_row: fn(Row) -> ErrorTally,
        limits: OverflowLimits,
        chunk: &Chunk,
        buffers: &Buffers,
    ) -> ErrorTally {
        let (Grid { height, width, .. }, columns) = (self.grid, chunk.columns.len());
        let (across, mut tally) = (columns.div_ceil(width), ErrorTally::default());
        let rows = buffers.values.chunks(columns).zip(buffers.decoded.chunks(columns));
        for (row, (values, decoded)) in rows.enumerate() {
            let factors = &buffers.factors[row / height * across..][..across];
            let row = Row { values, decoded, width, factors, limits };
            tally.merge(&of_row(row), 1.0);
        }
        tally
    }
}
