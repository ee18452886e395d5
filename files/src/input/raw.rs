//! Raw bytes: a block format's tensor scale and scales, if it has them, and then the elements.

use std::fs::File;

use anyhow::{Result, bail, ensure};
use safetensors::Dtype;

use crate::disk::PositionedIo;
use crate::scheme::{Grid, Scheme};
use crate::source::Source;
use crate::spec::AnySpec;
use crate::tensor::packed::{Order, Packed};
use crate::tensor::{Input, Storage, Tensor, check_shape, plain::Plain};

/// Where each part of a tensor starts.
#[derive(Clone, Copy, Default)]
pub struct Offsets {
    pub tensor_scale: Option<u64>,
    pub scales: u64,
    pub elements: u64,
}

impl Offsets {
    /// In raw bytes that begin at `start`, and where those end.
    pub fn raw(grid: &Grid, start: u64) -> (Self, u64) {
        let tensor_scale = grid.scheme.has_tensor_scale().then_some(start);
        let scales = start + tensor_scale.map_or(0, |_| size_of::<f32>() as u64);
        let elements = scales + grid.scale_bytes() as u64;
        (Self { tensor_scale, scales, elements }, elements + grid.element_bytes() as u64)
    }
}

pub fn open<'a>(file: File, spec: &AnySpec, source: &'a Source) -> Result<Input<'a>> {
    let (scheme, scale) = (Scheme::of(spec), source.scale);
    ensure!(source.tensors.is_empty(), "raw bytes hold one tensor, so `--tensor` is not for them");
    scale.map_or(Ok(()), |scale| spec.check_scale(scale))?;
    let length = file.metadata()?.len();
    let shape = match &source.shape {
        Some(shape) => shape.clone(),
        None => vec![count(&file, length as usize, scheme)?],
    };
    check_shape(&shape)?;
    let grid = Grid::new(scheme, &shape);
    let (offsets, needed) = Offsets::raw(&grid, 0);
    ensure!(length == needed, "the shape {shape:?} needs {needed} bytes, but it has {length}");
    let mut stored_scale = [0; 4];
    offsets.tensor_scale.map_or(Ok(()), |offset| file.read_at_offset(offset, &mut stored_scale))?;
    let dtype = if scheme.scale_bytes() == 1 { Dtype::U8 } else { Dtype::F32 };
    let tensor_scale = offsets.tensor_scale.map(|_| f32::from_le_bytes(stored_scale)).or(scale);
    let packed = Packed {
        grid,
        order: Order::Rows,
        elements: Plain::new(Dtype::U8, offsets.elements),
        scales: Some(Plain::new(dtype, offsets.scales)),
        tensor_scales: Vec::from_iter(tensor_scale),
    };
    let tensor = Tensor::new(source.stem(), shape, Storage::Packed(Box::new(packed)));
    Ok(Input::new(source, file, vec![tensor]))
}

/// How many codes there are, unless the last could be padding.
fn count(file: &File, length: usize, scheme: Scheme) -> Result<usize> {
    let Scheme::Elements(_) = scheme else { bail!("raw blocks need `--shape`") };
    let bits = scheme.element_bits();
    let most = length * 8 / bits;
    let spare = length * 8 - most.saturating_sub(1) * bits;
    if most > 0 && spare < 8 {
        ensure!(
            file.read_vec(length as u64 - 1, 1)?[0] >> (8 - spare) != 0,
            "its last {spare} bits could be a zero or padding; give the number of values, such as `--shape {most}` or `--shape {}`",
            most - 1
        );
    }
    Ok(most)
}
