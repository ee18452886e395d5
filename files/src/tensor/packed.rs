//! Codes on disk, with their scales.

use std::fs::File;

use anyhow::{Result, ensure};
use picofloat::block::{BlockFormat, Blocks, Layout, ggml, swizzle};

use super::plain::Plain;
use crate::scheme::{Chunk, Grid, Scheme, scaled_by};

/// How many rows of swizzled scales lie together.
const SWIZZLED_ROWS: usize = 128;

#[derive(Clone)]
pub struct Packed {
    pub grid: Grid,
    pub order: Order,
    pub elements: Plain,
    /// Of a block format, unless they lie among the elements.
    pub scales: Option<Plain>,
    /// None, one, or one for each matrix of a stack.
    pub tensor_scales: Vec<f32>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    /// The library's own.
    Rows,
    /// Scales, of which a row has so many, are in cuBLAS's order, and FP4 has the high nibble first.
    Swizzled { across: usize },
    /// ggml's blocks, which hold so many values each.
    Ggml { values: usize },
}

impl Packed {
    /// With the scales, but not their padding.
    pub fn stored_bytes(&self) -> usize {
        let scale_bits = self.scales.map_or(8, |scales| scales.dtype.bitsize());
        let scales = self.grid.scale_count() * scale_bits / 8;
        self.grid.element_bytes() + scales + size_of_val(&self.tensor_scales[..])
    }

    pub fn read(&self, files: &[File], mut start: usize, mut values: &mut [f32]) -> Result<()> {
        let Grid { rows, columns, height, .. } = self.grid;
        let under_one_scale = rows * columns / self.tensor_scales.len().max(1);
        let step = if let Order::Ggml { values } = self.order { values } else { self.grid.step() };
        while !values.is_empty() {
            let tensor_scale = self.tensor_scales.get(start / under_one_scale).copied();
            let count = values.len().min(under_one_scale - start % under_one_scale);
            // Whole rows that share no scale with earlier ones, or else part of one row.
            let (row, column) = (start / columns, start % columns);
            let band = if height == 1 { usize::MAX } else { height - row % height };
            let rows = if column == 0 { (count / columns).clamp(1, band) } else { 1 };
            let wanted = column..columns.min(column + count);
            let (part, rest) = values.split_at_mut(rows * wanted.len());

            let aligned = column / step * step..wanted.end.next_multiple_of(step).min(columns);
            let chunk = Chunk { rows: row..row + rows, columns: aligned };
            if chunk.columns == wanted {
                self.decode(files, &chunk, tensor_scale, part)?;
            } else {
                let mut wider = vec![0.0; chunk.count()];
                self.decode(files, &chunk, tensor_scale, &mut wider)?;
                part.copy_from_slice(&wider[column % step..][..wanted.len()]);
            }
            (start, values) = (start + part.len(), rest);
        }
        Ok(())
    }

    fn decode(
        &self,
        files: &[File],
        chunk: &Chunk,
        tensor_scale: Option<f32>,
        values: &mut [f32],
    ) -> Result<()> {
        let grid = &self.grid;
        let start = grid.element_offset(chunk.rows.start, chunk.columns.start) as usize;
        let length = chunk.rows.len() * grid.bytes_of(chunk.columns.len());
        let format = match grid.scheme {
            Scheme::Elements(codec) => {
                let bytes = self.elements.read_bytes(files, start, length)?;
                return Ok(codec.decode_packed(&bytes, values, scaled_by(tensor_scale))?);
            }
            Scheme::Blocks(format) => format,
        };
        let (layout, first) = (chunk.layout(format)?, grid.first_scale(chunk));
        let (scales, mut elements);
        if let Order::Ggml { .. } = self.order {
            let blocks = self.elements.read_bytes(files, start + first, ggml::bytes(layout)?)?;
            let mut own_scales = vec![0; layout.scale_bytes()];
            elements = vec![0; length];
            ggml::read(layout, &blocks, &mut own_scales, &mut elements)?;
            scales = own_scales;
        } else {
            scales = self.read_scales(files, first, layout)?;
            elements = self.elements.read_bytes(files, start, length)?;
        }
        if matches!(self.order, Order::Swizzled { .. }) && format.element_bits() == 4 {
            elements.iter_mut().for_each(|pair| *pair = pair.rotate_left(4));
        }
        if format.scale() == BlockFormat::NVFP4.scale() {
            let largest = scales.iter().fold(0, |largest, &scale| scale.max(largest));
            ensure!(largest <= 0x80, "a block's scale is negative, which NVFP4 does not allow");
        }
        let blocks = match tensor_scale.or(format.has_tensor_scale().then_some(1.0)) {
            Some(scale) => Blocks::new_two_level(layout, scales, elements, scale),
            None => Blocks::new(layout, scales, elements),
        };
        Ok(blocks?.dequantize(values)?)
    }

    /// A chunk's scales, in the library's order.
    fn read_scales(&self, files: &[File], first: usize, layout: Layout) -> Result<Vec<u8>> {
        let (Some(stored), length) = (self.scales, layout.scale_bytes()) else {
            return Ok(Vec::new());
        };
        if stored.is_float() {
            // Checkpoints keep `f32` scales in narrower floats too.
            let mut floats = vec![0.0; length / size_of::<f32>()];
            stored.read(files, first, &mut floats)?;
            return Ok(floats.into_iter().flat_map(f32::to_le_bytes).collect());
        }
        let Order::Swizzled { across } = self.order else {
            return stored.read_bytes(files, first, length);
        };
        let band = Layout::new(layout.format(), SWIZZLED_ROWS, across * self.grid.width)?;
        let (padded, count) = (swizzle::bytes(band)?, band.scale_bytes());
        let bands = first / count..(first + length).div_ceil(count);
        let swizzled = stored.read_bytes(files, bands.start * padded, bands.len() * padded)?;
        let mut scales = vec![0; bands.len() * count];
        for (swizzled, scales) in swizzled.chunks(padded).zip(scales.chunks_mut(count)) {
            swizzle::read(band, swizzled, scales)?;
        }
        Ok(scales[first % count..][..length].into())
    }
}
