//! Raw bytes: a block format's tensor scale and scales, if it has them, and then the elements.

use std::fs::File;

use anyhow::{Result, bail, ensure};
use safetensors::Dtype;

use super::{Coded, Input, Plain, Storage, Tensor, check_shape};
use crate::disk::At;
use crate::scheme::{Grid, Scheme};

/// Where each part of a tensor starts.
#[derive(Clone, Copy)]
pub struct Places {
    pub tensor_scale: Option<u64>,
    pub scales: u64,
    pub elements: u64,
}

impl Places {
    /// In raw bytes that begin at `start`, and where those end.
    pub fn raw(grid: &Grid, start: u64) -> (Self, u64) {
        let tensor_scale = grid.scheme.has_tensor_scale().then_some(start);
        let scales = start + tensor_scale.map_or(0, |_| size_of::<f32>() as u64);
        let elements = scales + grid.scale_bytes() as u64;
        (Self { tensor_scale, scales, elements }, elements + grid.element_bytes() as u64)
    }
}

/// `scale` is an element format's.
pub fn open(
    file: File,
    name: String,
    scheme: Scheme,
    shape: Option<&[usize]>,
    scale: Option<f32>,
) -> Result<Input> {
    let length = file.metadata()?.len();
    let shape = match shape {
        Some(shape) => shape.to_vec(),
        None => vec![count(&file, length as usize, scheme)?],
    };
    check_shape(&shape)?;
    let grid = Grid::new(scheme, &shape);
    let (places, needed) = Places::raw(&grid, 0);
    ensure!(length == needed, "the shape {shape:?} needs {needed} bytes, but it has {length}");
    let mut stored_scale = [0; 4];
    places.tensor_scale.map_or(Ok(()), |offset| file.read_from(offset, &mut stored_scale))?;
    let dtype = if scheme.scale_bytes() == 1 { Dtype::U8 } else { Dtype::F32 };
    let coded = Coded {
        grid,
        elements: places.elements,
        scales: Some(Plain::new(dtype, places.scales)),
        tensor_scale: places.tensor_scale.map(|_| f32::from_le_bytes(stored_scale)).or(scale),
    };
    Ok(Input::new(file, vec![Tensor::new(name, shape, Storage::Coded(Box::new(coded)))]))
}

/// How many codes there are, unless the last could be padding.
fn count(file: &File, length: usize, scheme: Scheme) -> Result<usize> {
    let Scheme::Elements(_) = scheme else { bail!("raw blocks need `--shape`") };
    let bits = scheme.element_bits();
    let most = length * 8 / bits;
    let spare = length * 8 - most.saturating_sub(1) * bits;
    if most > 0 && spare < 8 {
        let mut last = [0];
        file.read_from(length as u64 - 1, &mut last)?;
        ensure!(
            last[0] >> (8 - spare) != 0,
            "its last {spare} bits could be a zero or padding; give the number of values, such as `--shape {most}` or `--shape {}`",
            most - 1
        );
    }
    Ok(most)
}
