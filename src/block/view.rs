//! From blocks to values and products.

use core::ops::Range;

#[cfg(feature = "rayon")]
use rayon::prelude::*;

use super::coder::Coder;
use super::driver::Reader;
use super::portable::{self, Row};
#[cfg(feature = "rayon")]
use super::threads::{Partition, rows_per_product};
use super::{BlockError, Buffer, Layout};
use crate::float_mode::in_default_mode;
use crate::slice::Float;

/// A quantised matrix: a [`Layout`], and scales and elements of the right sizes.
///
/// `B` holds the bytes: `&[u8]` borrows them, from flash or a mapped file, and `Vec<u8>` owns them.
/// Any bytes are valid.
#[derive(Clone, Copy, Debug)]
pub struct Blocks<B> {
    pub(super) layout: Layout,
    pub(super) scales: B,
    pub(super) elements: B,
    /// 1 if the format has none.
    pub(super) tensor_scale: f32,
}

impl<B: AsRef<[u8]>> Blocks<B> {
    /// Reads stored blocks in a format that has no tensor scale.
    ///
    /// # Errors
    ///
    /// If a buffer's length is not the layout's, or the format has a tensor scale.
    pub fn new(layout: Layout, scales: B, elements: B) -> Result<Self, BlockError> {
        if layout.format().has_tensor_scale() {
            return Err(BlockError::MissingTensorScale);
        }
        layout.check(scales.as_ref(), elements.as_ref())?;
        Ok(Self { layout, scales, elements, tensor_scale: 1.0 })
    }

    /// Reads stored blocks in a format that has a tensor scale, by which every value is multiplied.
    ///
    /// # Errors
    ///
    /// If a buffer's length is not the layout's, or the format has no tensor scale.
    pub fn new_two_level(
        layout: Layout,
        scales: B,
        elements: B,
        tensor_scale: f32,
    ) -> Result<Self, BlockError> {
        if !layout.format().has_tensor_scale() {
            return Err(BlockError::UnexpectedTensorScale);
        }
        layout.check(scales.as_ref(), elements.as_ref())?;
        Ok(Self { layout, scales, elements, tensor_scale })
    }

    /// The format and the shape.
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// The scales' bytes.
    pub fn scales(&self) -> &[u8] {
        self.scales.as_ref()
    }

    /// The elements' bytes.
    pub fn elements(&self) -> &[u8] {
        self.elements.as_ref()
    }

    /// The tensor scale, if the format has one. Store it with the bytes.
    pub fn tensor_scale(&self) -> Option<f32> {
        self.layout.format().has_tensor_scale().then_some(self.tensor_scale)
    }

    /// The scales and the elements.
    pub fn into_parts(self) -> (B, B) {
        (self.scales, self.elements)
    }

    /// Writes every value, row by row: the `f32` product of its element and its scale, which for
    /// `f16` and `bf16` is then rounded to nearest.
    ///
    /// # Errors
    ///
    /// If the number of values is not the layout's.
    pub fn dequantize<F: Float>(&self, values: &mut [F]) -> Result<(), BlockError> {
        Buffer::Values.check(values, self.layout.values())?;
        #[cfg(feature = "rayon")]
        if let Some(partition) = Partition::new(self.layout) {
            let pieces =
                self.pieces(partition).zip(values.par_chunks_mut(partition.piece.values()));
            return pieces.try_for_each(|(blocks, values)| blocks?.dequantize(values));
        }
        in_default_mode(|| {
            let coder = self.coder();
            let layout = self.layout.with_long_rows();
            let reader = Reader::new(&coder, layout);
            for (row, values) in values.chunks_mut(layout.shape().1.max(1)).enumerate() {
                match &reader {
                    Some(reader) => reader.decode(self.row(layout, row), values),
                    None => portable::decode(&coder, self.row(layout, row), values),
                }
            }
        });
        Ok(())
    }

    /// [`dequantize`](Self::dequantize) for some rows only, as an embedding lookup needs. An empty
    /// range writes nothing.
    ///
    /// # Errors
    ///
    /// If the range goes past the last row, or the number of values is not that of its rows.
    pub fn dequantize_rows<F: Float>(
        &self,
        rows: Range<usize>,
        mut values: &mut [F],
    ) -> Result<(), BlockError> {
        let (whole, tensor_scale) = (self.layout, self.tensor_scale);
        let ((count, columns), (height, _)) = (whole.shape(), whole.block_shape());
        if rows.end > count {
            return Err(BlockError::Row {
                row: rows.start.max(count).min(rows.end - 1),
                rows: count,
            });
        }
        Buffer::Values.check(values, rows.len().wrapping_mul(columns))?;
        let mut first = rows.start;
        // Rows are a matrix of their own, if they start a band of blocks or lie within one.
        while first < rows.end {
            let end = if first.is_multiple_of(height) {
                rows.end
            } else {
                rows.end.min((first - first % height).saturating_add(height))
            };
            let layout = Layout::new(whole.format(), end - first, columns)?;
            let scales =
                part(self.scales(), first / height * whole.row_scale_bytes(), layout.scale_bytes());
            let elements =
                part(self.elements(), first * whole.row_element_bytes(), layout.element_bytes());
            let values = values.split_off_mut(..layout.values()).unwrap_or_default();
            Blocks { layout, scales, elements, tensor_scale }.dequantize(values)?;
            first = end;
        }
        Ok(())
    }

    /// The dot product of one row and `vector`, straight from the packed bytes.
    ///
    /// It is computed in `f32`, in an order that may depend on the CPU. Barring overflow and
    /// underflow, its error is that of any sum of `columns + 2` rounded steps: to first order, at
    /// most `(columns + 2) * 2^-24` times the sum of the products' magnitudes.
    ///
    /// # Errors
    ///
    /// If there is no such row, or `vector` does not have a value for each column.
    pub fn dot(&self, row: usize, vector: &[f32]) -> Result<f32, BlockError> {
        let (rows, columns) = self.layout.shape();
        if row >= rows {
            return Err(BlockError::Row { row, rows });
        }
        Buffer::Vector.check(vector, columns)?;
        let mut product = [0.0];
        self.borrowed().multiply(row, vector, &mut product);
        Ok(product[0])
    }

    /// Writes the [`dot`](Self::dot) product of each row and `vector`.
    ///
    /// # Errors
    ///
    /// If `vector` does not have a value for each column, or `product` one for each row.
    pub fn matvec(&self, vector: &[f32], product: &mut [f32]) -> Result<(), BlockError> {
        let (rows, columns) = self.layout.shape();
        Buffer::Vector.check(vector, columns)?;
        Buffer::Product.check(product, rows)?;
        let blocks = self.borrowed();
        #[cfg(feature = "rayon")]
        if let Some(count) = rows_per_product(self.layout) {
            let pieces = product.par_chunks_mut(count).enumerate();
            pieces.for_each(|(index, product)| blocks.multiply(index * count, vector, product));
            return Ok(());
        }
        blocks.multiply(0, vector, product);
        Ok(())
    }

    /// Writes the products of the rows from `first` on.
    fn multiply(&self, first: usize, vector: &[f32], product: &mut [f32]) {
        in_default_mode(|| {
            let coder = self.coder();
            if let Some(reader) = &Reader::new(&coder, self.layout) {
                return reader.multiply((self.scales(), self.elements()), first, vector, product);
            }
            for (row, product) in (first..).zip(product) {
                *product = portable::dot(&coder, self.row(self.layout, row), vector);
            }
        });
    }

    fn borrowed(&self) -> Blocks<&[u8]> {
        let Self { layout, tensor_scale, .. } = *self;
        Blocks { layout, scales: self.scales(), elements: self.elements(), tensor_scale }
    }

    #[cfg(feature = "rayon")]
    fn pieces(
        &self,
        partition: Partition,
    ) -> impl IndexedParallelIterator<Item = Result<Blocks<&[u8]>, BlockError>> {
        let scales = self.scales().par_chunks(partition.piece.scale_bytes());
        let bytes = scales.zip(self.elements().par_chunks(partition.piece.element_bytes()));
        let tensor_scale = self.tensor_scale;
        bytes.enumerate().map(move |(index, (scales, elements))| {
            Ok(Blocks { layout: partition.layout(index)?, scales, elements, tensor_scale })
        })
    }

    fn coder(&self) -> Coder {
        Coder::new(self.layout.format(), self.tensor_scale)
    }

    fn row(&self, layout: Layout, row: usize) -> Row<'_> {
        let (height, width) = layout.block_shape();
        Row {
            width,
            scales: chunk(self.scales(), layout.row_scale_bytes(), row / height),
            elements: chunk(self.elements(), layout.row_element_bytes(), row),
        }
    }
}

/// The last may be short.
#[inline]
fn chunk(bytes: &[u8], size: usize, index: usize) -> &[u8] {
    part(bytes, index.wrapping_mul(size), size)
}

/// As many of `size` bytes from `start` on as there are.
#[inline]
fn part(bytes: &[u8], start: usize, size: usize) -> &[u8] {
    let rest = bytes.get(start..).unwrap_or_default();
    rest.get(..size).unwrap_or(rest)
}
