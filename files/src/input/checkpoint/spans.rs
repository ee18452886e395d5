//! Which elements share a scale, judged by the shapes of both.

use picofloat::block::Span;

use crate::scheme::{as_matrix, matrix_count, tiles_cross_matrices};

/// A block's rows and columns, as far as they lie within the tensor.
pub fn block_shape(span: Span, shape: &[usize]) -> (usize, usize) {
    let (rows, columns) = as_matrix(shape);
    let (height, width) = match span {
        Span::Run(width) => (1, width),
        Span::Row => (1, columns),
        Span::Tile { rows, columns } => (rows, columns),
        _ => (rows, columns),
    };
    (height.min(rows).max(1), width.min(columns).max(1))
}

/// The span, if it has these scales. In a stack, each matrix may have a tensor's scale to itself.
pub fn fit(span: Span, shape: &[usize], scales: &[usize]) -> Option<Span> {
    let ((rows, columns), count) = (as_matrix(shape), scales.iter().product::<usize>());
    if span == Span::Tensor {
        let [.., rows, _] = *shape else { return (count == 1).then_some(span) };
        let each = (count == matrix_count(shape)).then_some(Span::Tile { rows, columns });
        return if count == 1 { Some(span) } else { each };
    }
    let (height, width) = block_shape(span, shape);
    let (down, across) = (rows.div_ceil(height), columns.div_ceil(width));
    // A row's one scale may lack its axis, and Model Optimizer puts an axis of 1 after each.
    let has_shape = as_matrix(scales) == (down, across)
        || (scales.len() < shape.len() && (count, across) == (down, 1))
        || scales == [down, 1, across, 1];
    (has_shape && !tiles_cross_matrices(shape, height)).then_some(span)
}

/// How many scales a row has, if these are a matrix's scales as cuBLAS pads them.
pub fn swizzled_fit(span: Span, shape: &[usize], scales: &[usize]) -> Option<usize> {
    let (Span::Run(run), &[rows, columns]) = (span, shape) else { return None };
    let padded = rows.next_multiple_of(128) * (columns / run).next_multiple_of(4);
    let fits = columns.is_multiple_of(run) && scales.iter().product::<usize>() == padded;
    fits.then_some(columns / run)
}

/// The span that the shapes show, where no config names one.
pub fn shown_by(shape: &[usize], scales: &[usize]) -> Option<Span> {
    let ((rows, columns), count) = (as_matrix(shape), scales.iter().product::<usize>());
    let (down, across) = as_matrix(scales);
    let all_rows = rows;
    let (rows, down) = match (shape, scales) {
        _ if count == 1 => return Some(Span::Tensor),
        _ if scales.len() < shape.len() && shape.starts_with(scales) => {
            let tile = Span::Tile { rows: rows / count.max(1), columns };
            return Some(if count == rows { Span::Row } else { tile });
        }
        // In a stack of matrices, a tile lies within one.
        ([.., rows, _], [.., down, _]) if scales.len() == shape.len() => (*rows, *down),
        _ if scales.len() == shape.len() || scales.len() == 2 => (rows, down),
        _ => return None,
    };
    let (height, width) = (block_side(rows, down)?, block_side(columns, across)?);
    // 96 values under two scales could be blocks of 48, or of 64 with the last one short.
    let divides_evenly = rows.is_multiple_of(down) && columns.is_multiple_of(across);
    if divides_evenly && (height * down, width * across) != (rows, columns) {
        return None;
    }
    let covers = all_rows.div_ceil(height) * across == count;
    (covers && !tiles_cross_matrices(shape, height)).then_some(match height {
        1 if width >= columns => Span::Row,
        1 => Span::Run(width),
        _ => Span::Tile { rows: height, columns: width },
    })
}

/// The side that cuts `length` into so many blocks: the only one, or else the power of two.
fn block_side(length: usize, blocks: usize) -> Option<usize> {
    let fits = |side: &usize| length.div_ceil(*side) == blocks;
    let least = length.div_ceil(blocks.max(1)).max(1);
    let is_only = blocks <= 1 || !fits(&(least + 1));
    Some(if is_only { least } else { least.next_power_of_two() }).filter(fits)
}
