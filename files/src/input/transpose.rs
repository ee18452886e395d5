//! Reorders a file's elements, a tile at a time.

use std::fs::File;
use std::io;

use anyhow::{Context, Result};

use crate::disk::{self, PositionedIo};
use crate::observer::Progress;
use crate::scheme;
use crate::source::Source;

const TILE_BYTES: usize = 4 << 20;

/// A scratch copy, in row-major order, of an array whose first index varies fastest.
pub fn from_fortran_order(
    file: &File,
    offset: u64,
    shape: &[usize],
    size: usize,
    source: &Source,
) -> Result<File> {
    let bytes = shape.iter().product::<usize>() * size;
    let progress = source.progress("reordering", bytes * (shape.len() - 1));
    // Each step moves the slowest axis behind the others, where it joins the item.
    let (mut copy, mut item) = (None, size);
    for axis in (1..shape.len()).rev() {
        let matrix = Matrix { rows: shape[axis], columns: shape[..axis].iter().product(), item };
        let (source, offset) = copy.as_ref().map_or((file, offset), |copy| (copy, 0));
        let target = disk::scratch()?;
        if bytes > 0 {
            let result = matrix.transpose(source, offset, &target, TILE_BYTES, &progress);
            result.context("cannot reorder it in a temporary file")?;
        }
        (copy, item) = (Some(target), item * shape[axis]);
    }
    copy.context("an array with one axis has only one order")
}

/// Row-major, with items of `item` bytes. It is not empty.
#[derive(Clone, Copy)]
struct Matrix {
    rows: usize,
    columns: usize,
    item: usize,
}

impl Matrix {
    fn transpose(
        self,
        source: &File,
        offset: u64,
        target: &File,
        tile_bytes: usize,
        progress: &Progress,
    ) -> io::Result<()> {
        let Self { rows, columns, item } = self;
        let transposed = Self { rows: columns, columns: rows, item };
        // An item that is larger than a tile moves alone, in parts.
        let items = (tile_bytes / item).max(1);
        let width = items.isqrt().max(items / rows).min(columns);
        let height = items / width;
        let chunk_ranges =
            |all, step| scheme::chunk_ranges(all, step).map(|cut| (cut.start, cut.len()));
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for (row, height) in chunk_ranges(rows, height) {
            for (column, width) in chunk_ranges(columns, width) {
                for (part, depth) in chunk_ranges(item, tile_bytes) {
                    before.resize(height * width * depth, 0);
                    let run = if width == columns { before.len() } else { width * depth };
                    for (index, bytes) in before.chunks_mut(run).enumerate() {
                        source.read_at_offset(
                            offset + self.place(row + index, column, part),
                            bytes,
                        )?;
                    }
                    after.clear();
                    for index in (0..width).flat_map(|first| (first..height * width).step_by(width))
                    {
                        after.extend_from_slice(&before[index * depth..][..depth]);
                    }
                    let run = if height == rows { after.len() } else { height * depth };
                    for (index, bytes) in after.chunks(run).enumerate() {
                        target
                            .write_at_offset(transposed.place(column + index, row, part), bytes)?;
                    }
                    progress.advance(after.len());
                }
            }
        }
        Ok(())
    }

    fn place(self, row: usize, column: usize, byte: usize) -> u64 {
        ((row * self.columns + column) * self.item + byte) as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_of_any_size_transpose() {
        for (rows, columns, item) in [(7, 5, 2), (1, 9, 3), (9, 1, 3), (2, 30, 1), (30, 2, 1)] {
            let byte = |row, column, part| ((row * columns + column) * item + part) as u8;
            let source = disk::scratch().unwrap();
            source.write_at_offset(3, &Vec::from_iter(0..(rows * columns * item) as u8)).unwrap();
            let by_column = (0..columns).flat_map(|c| (0..rows).map(move |r| (r, c)));
            let expected: Vec<u8> =
                by_column.flat_map(|(r, c)| (0..item).map(move |part| byte(r, c, part))).collect();
            for tile_bytes in [1, 2, 5, 12, 20, 1000] {
                let (target, progress) = (disk::scratch().unwrap(), Progress::new(&(), "", 0));
                let matrix = Matrix { rows, columns, item };
                matrix.transpose(&source, 3, &target, tile_bytes, &progress).unwrap();
                let mut actual = vec![0; expected.len()];
                target.read_at_offset(0, &mut actual).unwrap();
                assert_eq!(actual, expected, "{rows} by {columns} in tiles of {tile_bytes}");
            }
        }
    }
}
