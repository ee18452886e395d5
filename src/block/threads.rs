//! Large matrices, cut between blocks for rayon's threads. Callers have checked the lengths.
//!
//! Each piece is a smaller matrix and a call of its own, which may cut it again.

use rayon::prelude::*;

use super::{BlockError, BlockFormat, Blocks, Layout, Quantizer};
use crate::slice::Float;
use crate::slice::threads::{PIECE, repay};

/// How a matrix is cut: into whole bands of blocks, or along its only row.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    whole: Layout,
    /// Every piece but the last.
    piece: Layout,
}

impl Cut {
    /// The cut, if the matrix is large and has one.
    pub fn new(whole: Layout) -> Option<Self> {
        if !repay(whole.values()) {
            return None;
        }
        let ((rows, columns), (height, width)) = (whole.shape(), whole.block_shape());
        let shape = match rows {
            // Eight blocks fill whole bytes.
            1 => (1, PIECE.checked_next_multiple_of(width.checked_mul(8)?)?),
            _ => (PIECE.div_ceil(columns).next_multiple_of(height), columns),
        };
        let piece = Layout::new(whole.format(), shape.0, shape.1).ok()?;
        (piece.values() < whole.values()).then_some(Self { whole, piece })
    }

    /// The cut, if it leaves each row whole, so that no sum changes its order.
    pub fn between_rows(whole: Layout) -> Option<Self> {
        Self::new(whole).filter(|_| whole.shape().0 > 1)
    }

    /// `quantizer` takes a piece's layout and the index of its first value.
    pub fn quantize(
        self,
        quantizer: impl Fn(Layout, usize) -> Quantizer + Sync,
        values: &[impl Float],
        scales: &mut [u8],
        elements: &mut [u8],
    ) -> Result<(), BlockError> {
        let scales = scales.par_chunks_mut(self.piece.scale_bytes());
        let bytes = scales.zip(elements.par_chunks_mut(self.piece.element_bytes()));
        let pieces = values.par_chunks(self.piece.values()).zip(bytes).enumerate();
        pieces.try_for_each(|(index, (values, (scales, elements)))| {
            let quantizer = quantizer(self.layout(index)?, index * self.piece.values());
            quantizer.quantize(values, scales, elements).map(drop)
        })
    }

    pub fn dequantize(
        self,
        blocks: &Blocks<impl AsRef<[u8]>>,
        values: &mut [impl Float],
    ) -> Result<(), BlockError> {
        let pieces = self.pieces(blocks).zip(values.par_chunks_mut(self.piece.values()));
        pieces.try_for_each(|(blocks, values)| blocks?.dequantize(values))
    }

    pub fn matvec(
        self,
        blocks: &Blocks<impl AsRef<[u8]>>,
        vector: &[f32],
        product: &mut [f32],
    ) -> Result<(), BlockError> {
        let pieces = self.pieces(blocks).zip(product.par_chunks_mut(self.piece.shape().0));
        pieces.try_for_each(|(blocks, product)| blocks?.matvec(vector, product))
    }

    fn pieces(
        self,
        blocks: &Blocks<impl AsRef<[u8]>>,
    ) -> impl IndexedParallelIterator<Item = Result<Blocks<&[u8]>, BlockError>> {
        let scales = blocks.scales().par_chunks(self.piece.scale_bytes());
        let bytes = scales.zip(blocks.elements().par_chunks(self.piece.element_bytes()));
        let tensor_scale = blocks.tensor_scale;
        bytes.enumerate().map(move |(index, (scales, elements))| {
            Ok(Blocks { layout: self.layout(index)?, scales, elements, tensor_scale })
        })
    }

    fn layout(self, index: usize) -> Result<Layout, BlockError> {
        let len = self.piece.values().min(self.whole.values() - index * self.piece.values());
        let columns = self.piece.shape().1.min(len);
        Layout::new(self.whole.format(), len / columns, columns)
    }
}

/// A larger magnitude never has a smaller tensor scale.
pub(super) fn tensor_scale(format: BlockFormat, values: &[impl Float]) -> f32 {
    values
        .par_chunks(PIECE)
        .map(|piece| super::tensor_scale(format, piece))
        .reduce(|| 0.0, f32::max)
}
