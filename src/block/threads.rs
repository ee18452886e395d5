//! Where to cut a large matrix, between blocks, for rayon's threads.
//!
//! Each piece is a smaller matrix and a call of its own, which may cut it again.

use super::{BlockError, Layout};
use crate::arch::products::ROWS_AT_ONCE;
use crate::slice::threads::{PIECE, worth_splitting};

/// How a matrix is cut: into whole bands of blocks, or along its only row.
#[derive(Clone, Copy)]
pub(super) struct Partition {
    whole: Layout,
    /// Every piece but the last.
    pub piece: Layout,
}

impl Partition {
    /// The partition, if the matrix is large and has one.
    pub fn new(whole: Layout) -> Option<Self> {
        if !worth_splitting(whole.values()) {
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

    /// The layout of the piece with this index.
    pub fn layout(self, index: usize) -> Result<Layout, BlockError> {
        let len = self.piece.values().min(self.whole.values() - index * self.piece.values());
        let columns = self.piece.shape().1.min(len);
        Layout::new(self.whole.format(), len / columns, columns)
    }
}

/// The rows in each piece of a product, if it is large. A row stays whole, so no sum changes its order.
pub(super) fn rows_per_product(layout: Layout) -> Option<usize> {
    // A weight is multiplied about this many times as fast as a value is converted.
    const SPEEDUP: usize = 4;
    let rows = || (SPEEDUP * PIECE).div_ceil(layout.shape().1).next_multiple_of(ROWS_AT_ONCE);
    worth_splitting(layout.values() / SPEEDUP).then(rows)
}
