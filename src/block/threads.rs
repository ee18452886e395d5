//! Where to cut a large matrix, between blocks, for rayon's threads.
//!
//! Each piece is a smaller matrix and a call of its own, which may cut it again.

use super::{BlockError, Layout};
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

    /// The partition, if it leaves each row whole, so that no sum changes its order.
    pub fn between_rows(whole: Layout) -> Option<Self> {
        Self::new(whole).filter(|_| whole.shape().0 > 1)
    }

    /// The layout of the piece with this index.
    pub fn layout(self, index: usize) -> Result<Layout, BlockError> {
        let len = self.piece.values().min(self.whole.values() - index * self.piece.values());
        let columns = self.piece.shape().1.min(len);
        Layout::new(self.whole.format(), len / columns, columns)
    }
}
