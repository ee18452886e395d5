//! A format with a shape, and the sizes that follow.

use minifloat_tables::stream::Position;

use super::{BlockError, BlockFormat, Buffer, Span};

/// No buffer has more than four bytes a value, so no size of a legal shape overflows.
const MAX_VALUES: usize = usize::MAX / size_of::<f32>();

/// A row this long is worth setting a kernel up for, and is still in the cache when it is read again.
const BEST_COLUMNS: usize = 4096;

/// A block format and the shape of a row-major matrix: where every scale and element lies.
///
/// The scales are a row-major matrix of their own, one for each block. Each row of elements is a
/// [`packed`](crate::packed) stream that starts on a byte. A block at an edge holds only the
/// elements that exist, so the only padding is the zero bits that end a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    format: BlockFormat,
    rows: usize,
    columns: usize,
}

impl Layout {
    /// The layout of `rows` by `columns` values. Either may be 0.
    ///
    /// # Errors
    ///
    /// [`BlockError::TooLarge`] if the values' size as `f32` overflows a `usize`.
    #[inline]
    pub const fn new(format: BlockFormat, rows: usize, columns: usize) -> Result<Self, BlockError> {
        if is_addressable(rows, columns) {
            Ok(Self { format, rows, columns })
        } else {
            Err(BlockError::TooLarge { rows, columns })
        }
    }

    /// [`new`](Self::new) for a shape that is known at compile time, and checked then.
    #[inline]
    pub const fn fixed<const ROWS: usize, const COLUMNS: usize>(format: BlockFormat) -> Self {
        const { assert!(is_addressable(ROWS, COLUMNS), "the matrix is too large to address") };
        Self { format, rows: ROWS, columns: COLUMNS }
    }

    /// The block format.
    #[inline]
    pub const fn format(self) -> BlockFormat {
        self.format
    }

    /// The matrix's rows and columns.
    #[inline]
    pub const fn shape(self) -> (usize, usize) {
        (self.rows, self.columns)
    }

    /// The rows and columns of the matrix of scales.
    #[inline]
    pub const fn scale_shape(self) -> (usize, usize) {
        let (height, width) = self.block_shape();
        (self.rows.div_ceil(height), self.columns.div_ceil(width))
    }

    /// The size of the buffer of scales.
    #[inline]
    pub const fn scale_bytes(self) -> usize {
        self.scale_shape().0.wrapping_mul(self.row_scale_bytes())
    }

    /// The size of the buffer of elements.
    #[inline]
    pub const fn element_bytes(self) -> usize {
        self.rows.wrapping_mul(self.row_element_bytes())
    }

    #[inline]
    pub(super) const fn values(self) -> usize {
        self.rows.wrapping_mul(self.columns)
    }

    /// The height and width of a whole block: at least 1, and no more than the matrix's.
    #[inline]
    pub(super) const fn block_shape(self) -> (usize, usize) {
        let (height, width) = match self.format.span() {
            Span::Run(width) => (1, width),
            Span::Row => (1, self.columns),
            Span::Tile { rows, columns } => (rows, columns),
            _ => self.shape(),
        };
        (within(height, self.rows), within(width, self.columns))
    }

    #[inline]
    pub(super) const fn row_scale_bytes(self) -> usize {
        self.scale_shape().1.wrapping_mul(self.format.bytes_per_scale())
    }

    #[inline]
    pub(super) const fn row_element_bytes(self) -> usize {
        Position::<u8>::of(self.columns, self.format.element_bits()).bytes()
    }

    /// The same bytes in rows of the fastest length, of which the last may be short, if a row's end
    /// is only a block's end. Otherwise, this layout.
    #[inline]
    pub(super) fn with_long_rows(self) -> Self {
        let (format, (height, width)) = (self.format, self.block_shape());
        let are_seamless = self.columns.is_multiple_of(width) && self.columns.is_multiple_of(8);
        let suits = height == 1 && BEST_COLUMNS.is_multiple_of(width) && are_seamless;
        match BlockFormat::new(format.element(), format.scale(), Span::Run(width)) {
            Ok(format) if suits => {
                Self { format, rows: self.values().div_ceil(BEST_COLUMNS), columns: BEST_COLUMNS }
            }
            _ => self,
        }
    }

    pub(super) fn check(self, scales: &[u8], elements: &[u8]) -> Result<(), BlockError> {
        Buffer::Scales.check(scales, self.scale_bytes())?;
        Buffer::Elements.check(elements, self.element_bytes())
    }
}

#[inline]
const fn is_addressable(rows: usize, columns: usize) -> bool {
    matches!(rows.checked_mul(columns), Some(..=MAX_VALUES))
}

#[inline]
const fn within(size: usize, limit: usize) -> usize {
    let size = if size < limit { size } else { limit };
    if size == 0 { 1 } else { size }
}
