//! How values become bytes: an element format or a block format, laid over a tensor's shape.

use std::ops::Range;

use anyhow::{Result, ensure};
use picofloat::Codec;
use picofloat::block::{BlockFormat, Layout, ScaleRule, Span};
use picofloat::slice::Options;

use crate::spec::AnySpec;
use crate::tensor::Tensor;

/// About how many values are converted at once, so that a chunk's buffers stay in the cache.
pub const CHUNK_VALUES: usize = 1 << 16;
/// So many codes of any width end on a byte.
const WHOLE_BYTES: usize = 8;

#[derive(Clone, Copy)]
#[allow(clippy::large_enum_variant, reason = "a job has only one")]
pub enum Scheme {
    Elements(Codec),
    Blocks(BlockFormat),
}

impl Scheme {
    pub fn of(spec: &AnySpec) -> Self {
        match spec {
            AnySpec::Elements(spec) => Self::Elements(Codec::new(spec.format(), spec.policy())),
            AnySpec::Blocks(spec) => Self::Blocks(spec.format()),
        }
    }

    pub fn element_bits(self) -> usize {
        match self {
            Self::Elements(codec) => codec.format().bits() as usize,
            Self::Blocks(format) => format.element_bits() as usize,
        }
    }

    /// The size of one block's scale.
    pub fn scale_bytes(self) -> usize {
        if let Self::Blocks(format) = self { format.bytes_per_scale() } else { 0 }
    }

    /// How a block format chooses its scales.
    pub fn rule(self) -> Option<ScaleRule> {
        if let Self::Blocks(format) = self { format.rule() } else { None }
    }

    /// Refuses a run or a tile that a chunk cannot hold.
    pub fn check_span(self) -> Result<()> {
        let Self::Blocks(format) = self else { return Ok(()) };
        let size = match format.span() {
            Span::Run(length) => length,
            Span::Tile { rows, columns } => rows.saturating_mul(columns),
            _ => 0,
        };
        ensure!(
            size <= CHUNK_VALUES,
            "in a file, a run or a tile has at most {CHUNK_VALUES} values; use `span: row` or `span: tensor`"
        );
        Ok(())
    }

    /// Refuses a tensor that cannot be encoded.
    pub fn check_tensor(self, Tensor { name, shape, .. }: &Tensor) -> Result<()> {
        self.check_span()?;
        // Other programs tile each matrix of a stack apart.
        if let Self::Blocks(format) = self
            && let Span::Tile { rows, .. } = format.span()
        {
            ensure!(
                !tiles_cross_matrices(shape, rows),
                "{name:?}, of shape {shape:?}, is a stack of matrices whose rows are not a multiple of {rows}, so a tile would cross two; `--keep` it, or choose another format"
            );
        }
        ensure!(
            self.rule() != Some(ScaleRule::Search) || !Grid::new(self, shape).splits_blocks(),
            "{name:?} has blocks of more than {CHUNK_VALUES} values, which is too many for the rule `search`"
        );
        Ok(())
    }

    pub fn has_tensor_scale(self) -> bool {
        matches!(self, Self::Blocks(format) if format.has_tensor_scale())
    }
}

/// The options that apply an element format's scale, if it has one.
pub fn scaled_by(scale: Option<f32>) -> Options {
    scale.map_or(Options::new(), |scale| Options::new().with_scale(scale))
}

/// Whether tiles of this height would cross from one matrix of a stack into the next.
pub fn tiles_cross_matrices(shape: &[usize], height: usize) -> bool {
    matches!(shape, [.., rows, _] if matrix_count(shape) > 1 && !rows.is_multiple_of(height))
}

/// How many matrices a shape stacks.
pub fn matrix_count(shape: &[usize]) -> usize {
    shape.iter().rev().skip(2).product()
}

/// A shape as a matrix: the last axis runs along a row.
pub fn as_matrix(shape: &[usize]) -> (usize, usize) {
    shape.split_last().map_or((1, 1), |(&last, others)| (others.iter().product(), last))
}

/// A tensor as a matrix whose rows each start on a byte, cut into blocks.
#[derive(Clone, Copy)]
pub struct Grid {
    pub scheme: Scheme,
    pub rows: usize,
    pub columns: usize,
    /// Of a block; at least 1.
    pub height: usize,
    pub width: usize,
}

/// A rectangle of a [`Grid`].
#[derive(Clone)]
pub struct Chunk {
    pub rows: Range<usize>,
    pub columns: Range<usize>,
}

impl Grid {
    /// Rows are joined where that changes no byte, since long rows are faster.
    pub fn new(scheme: Scheme, shape: &[usize]) -> Self {
        let (rows, columns) = as_matrix(shape);
        let count = rows * columns;
        let span = if let Scheme::Blocks(format) = scheme { format.span() } else { Span::Tensor };
        let (rows, columns, height, width) = match span {
            Span::Run(width) if columns % width == 0 && width % WHOLE_BYTES == 0 => {
                (1, count, 1, width)
            }
            Span::Run(width) => (rows, columns, 1, width),
            Span::Row => (rows, columns, 1, columns),
            Span::Tile { rows: height, columns: width } => (rows, columns, height, width),
            _ => (1, count, 1, count),
        };
        Self { scheme, rows, columns, height: height.max(1), width: width.max(1) }
    }

    pub fn element_bytes(&self) -> usize {
        self.rows * self.bytes_of(self.columns)
    }

    pub fn scale_count(&self) -> usize {
        let blocks = self.rows.div_ceil(self.height) * self.columns.div_ceil(self.width);
        if self.scheme.scale_bytes() == 0 { 0 } else { blocks }
    }

    pub fn scale_bytes(&self) -> usize {
        self.scale_count() * self.scheme.scale_bytes()
    }

    /// The size of so many elements of one row.
    pub fn bytes_of(&self, columns: usize) -> usize {
        (columns * self.scheme.element_bits()).div_ceil(8)
    }

    /// Where an element is among the elements' bytes. It must start a byte.
    pub fn element_offset(&self, row: usize, column: usize) -> u64 {
        (row * self.bytes_of(self.columns) + self.bytes_of(column)) as u64
    }

    /// The index of the chunk's first scale. Its others follow directly.
    pub fn first_scale(&self, chunk: &Chunk) -> usize {
        let band = chunk.rows.start / self.height;
        band * self.columns.div_ceil(self.width) + chunk.columns.start / self.width
    }

    /// A row may be cut at any multiple of this. If one block spans the row, that cuts the block.
    pub fn step(&self) -> usize {
        match self.width {
            width if width >= self.columns => WHOLE_BYTES,
            width if width % WHOLE_BYTES == 0 => width,
            width => width * WHOLE_BYTES,
        }
    }

    /// Whether [`chunks`](Self::chunks) cuts through blocks, which then span a row each.
    pub fn splits_blocks(&self) -> bool {
        self.scheme.scale_bytes() > 0 && self.width > CHUNK_VALUES
    }

    /// Chunks of bounded size that cover the grid.
    pub fn chunks(self) -> impl Iterator<Item = Chunk> + Send {
        // A chunk that is tall and narrow takes a read and a write for each row, so it is larger.
        let room = CHUNK_VALUES * self.height.min(8) / self.height;
        let (height, width) = match self.columns {
            columns if columns <= room => (room / columns.max(1) * self.height, columns.max(1)),
            _ => (self.height, (room / self.step()).max(1) * self.step()),
        };
        let rows = if self.columns == 0 { 0 } else { self.rows };
        chunk_ranges(rows, height).flat_map(move |rows| {
            chunk_ranges(self.columns, width)
                .map(move |columns| Chunk { rows: rows.clone(), columns })
        })
    }

    /// The chunk's runs that are contiguous in the tensor: the first row, and how many rows.
    pub fn contiguous_runs(&self, chunk: &Chunk) -> impl Iterator<Item = (usize, usize)> {
        let rows = if chunk.columns.len() == self.columns { chunk.rows.len() } else { 1 };
        chunk.rows.clone().step_by(rows).map(move |row| (row, rows))
    }
}

impl Chunk {
    pub fn count(&self) -> usize {
        self.rows.len() * self.columns.len()
    }

    pub fn layout(&self, format: BlockFormat) -> Result<Layout> {
        Ok(Layout::new(format, self.rows.len(), self.columns.len())?)
    }
}

/// `0..length`, at most `step` at a time.
pub fn chunk_ranges(length: usize, step: usize) -> impl Iterator<Item = Range<usize>> + Send {
    (0..length).step_by(step).map(move |start| start..length.min(start + step))
}
