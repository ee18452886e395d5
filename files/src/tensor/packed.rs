//! Codes on disk, with their scales.

use std::fs::File;

use anyhow::Result;
use picofloat::block::Blocks;

use super::plain::Plain;
use crate::disk::PositionedIo;
use crate::scheme::{Chunk, Grid, Scheme, scaled_by};

#[derive(Clone, Copy)]
pub struct Packed {
    pub grid: Grid,
    /// Where the elements start.
    pub elements: u64,
    /// Of a block format.
    pub scales: Option<Plain>,
    pub tensor_scale: Option<f32>,
}

impl Packed {
    pub fn read(&self, file: &File, mut start: usize, mut values: &mut [f32]) -> Result<()> {
        let Grid { columns, height, .. } = self.grid;
        while !values.is_empty() {
            // Whole rows that share no scale with earlier ones, or else part of one row.
            let (row, column) = (start / columns, start % columns);
            let band = if height == 1 { usize::MAX } else { height - row % height };
            let rows = if column == 0 { (values.len() / columns).clamp(1, band) } else { 1 };
            let wanted = column..columns.min(column + values.len());
            let (part, rest) = values.split_at_mut(rows * wanted.len());

            let step = self.grid.step();
            let aligned = column / step * step..wanted.end.next_multiple_of(step).min(columns);
            let chunk = Chunk { rows: row..row + rows, columns: aligned };
            if chunk.columns == wanted {
                self.decode(file, &chunk, part)?;
            } else {
                let mut wider = vec![0.0; chunk.count()];
                self.decode(file, &chunk, &mut wider)?;
                part.copy_from_slice(&wider[column % step..][..wanted.len()]);
            }
            (start, values) = (start + part.len(), rest);
        }
        Ok(())
    }

    fn decode(&self, file: &File, chunk: &Chunk, values: &mut [f32]) -> Result<()> {
        let grid = &self.grid;
        let start = self.elements + grid.element_offset(chunk.rows.start, chunk.columns.start);
        let bytes = &file.read_vec(start, chunk.rows.len() * grid.bytes_of(chunk.columns.len()))?;
        let format = match grid.scheme {
            Scheme::Elements(codec) => {
                return Ok(codec.decode_packed(bytes, values, scaled_by(self.tensor_scale))?);
            }
            Scheme::Blocks(format) => format,
        };
        let layout = chunk.layout(format)?;
        let scales = match self.scales {
            // Checkpoints keep `f32` scales in narrower floats too.
            Some(stored) if stored.is_float() => {
                let mut floats = vec![0.0; layout.scale_bytes() / size_of::<f32>()];
                stored.read(file, grid.first_scale(chunk), &mut floats)?;
                floats.into_iter().flat_map(f32::to_le_bytes).collect()
            }
            Some(stored) => {
                stored.read_bytes(file, grid.first_scale(chunk), layout.scale_bytes())?
            }
            None => Vec::new(),
        };
        let blocks = match self.tensor_scale {
            Some(scale) => Blocks::new_two_level(layout, &scales[..], bytes, scale),
            None => Blocks::new(layout, &scales[..], bytes),
        };
        Ok(blocks?.dequantize(values)?)
    }
}
