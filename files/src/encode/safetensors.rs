//! The tensors that a safetensors file stores for each one that is encoded.

use std::collections::HashSet;

use anyhow::Result;
use picofloat::block::{BlockFormat, Element, Scale, Span};
use safetensors::Dtype;

use crate::conversion::{Conversion, Entry};
use crate::dtypes;
use crate::input::raw::Offsets;
use crate::manifest::{Encoded, Manifest};
use crate::scheme::{Grid, Scheme, as_matrix};
use crate::spec::AnySpec;
use crate::tensor::Tensor;
use crate::text::{list, unique};

/// Writes the header and the copies. Says where the parts of each encoded tensor go.
pub fn start(
    conversion: &Conversion,
    spec: &AnySpec,
    is_scaled: bool,
    encoded: &[&Tensor],
    copied: &[&Tensor],
    notes: &mut Vec<String>,
) -> Result<Vec<Offsets>> {
    let scheme = Scheme::of(spec);
    let mut taken = HashSet::from_iter(conversion.input.tensors.iter().map(|one| one.name.clone()));
    let (mut entries, mut listed, dtype) = (Vec::new(), Vec::new(), element_dtype(scheme));
    let mut renamed = Vec::new();
    for &tensor in encoded {
        entries.push(elements(scheme, dtype, tensor));
        let mut add = |suffix, dtype, shape| {
            let usual = format!("{}{suffix}", tensor.name);
            let name = unique(usual.clone(), &mut taken);
            renamed.extend((name != usual).then_some(usual));
            entries.push(Entry { name: name.clone(), dtype, shape, copy_of: None });
            name
        };
        let (scales, tensor_scale) = match scheme {
            Scheme::Elements(_) => (None, is_scaled.then(|| add("_scale", Dtype::F32, vec![]))),
            Scheme::Blocks(format) => {
                let is_tiled = matches!(format.span(), Span::Tile { .. });
                let suffix = if is_tiled { "_scale_inv" } else { "_scale" };
                let scales = add(suffix, scale_dtype(format), scale_shape(format, &tensor.shape)?);
                let add_tensor_scale = || add("_scale_2", Dtype::F32, vec![]);
                (Some(scales), format.has_tensor_scale().then(add_tensor_scale))
            }
        };
        let Tensor { name, shape, .. } = tensor.clone();
        listed.push(Encoded { name, shape, scales, tensor_scale });
    }
    if !renamed.is_empty() {
        notes.push(format!(
            "the new scales could not be named {}; `decode` finds them, but other programs will take the wrong tensor",
            list(&renamed)
        ));
    }
    entries.extend(copied.iter().copied().map(Entry::copy).collect::<Result<Vec<_>>>()?);

    let manifest = Manifest::new(spec, listed)?;
    let starts = conversion.start_safetensors(entries, Some(serde_json::to_string(&manifest)?))?;
    Ok(Vec::from_iter(manifest.tensors.iter().map(|listed| Offsets {
        elements: starts[&listed.name],
        scales: listed.scales.as_ref().map_or(0, |name| starts[name]),
        tensor_scale: listed.tensor_scale.as_ref().map(|name| starts[name]),
    })))
}

fn element_dtype(scheme: Scheme) -> Option<Dtype> {
    match scheme {
        Scheme::Elements(codec) => dtypes::of_format(codec.format()),
        Scheme::Blocks(format) => match format.element() {
            Element::Float(format, _) => dtypes::of_format(format),
            element => (element == Element::Integer(8)).then_some(Dtype::I8),
        },
    }
}

/// Under the standard dtype if there is one and each row is whole bytes, and otherwise as bytes.
fn elements(scheme: Scheme, dtype: Option<Dtype>, tensor: &Tensor) -> Entry {
    let (grid, (rows, columns)) = (Grid::new(scheme, &tensor.shape), as_matrix(&tensor.shape));
    let is_whole = (columns * scheme.element_bits()).is_multiple_of(8);
    let (dtype, shape) = match dtype.filter(|_| is_whole) {
        Some(dtype) => (dtype, tensor.shape.clone()),
        None if rows * grid.bytes_of(columns) == grid.element_bytes() => {
            (Dtype::U8, with_last(&tensor.shape, grid.bytes_of(columns)))
        }
        None => (Dtype::U8, vec![grid.element_bytes()]),
    };
    Entry { name: tensor.name.clone(), dtype, shape, copy_of: None }
}

fn scale_dtype(format: BlockFormat) -> Dtype {
    match format.scale() {
        Scale::F32 => Dtype::F32,
        Scale::PowerOfTwo(scale, _) if scale == picofloat::UE8M0::FORMAT => Dtype::F8_E8M0,
        // UE4M3's codes are E4M3's positive ones.
        Scale::TwoLevel(scale) if scale == picofloat::UE4M3::FORMAT => Dtype::F8_E4M3,
        _ => Dtype::U8,
    }
}

fn scale_shape(format: BlockFormat, shape: &[usize]) -> Result<Vec<usize>> {
    let (rows, columns) = as_matrix(shape);
    let (down, across) = picofloat::block::Layout::new(format, rows, columns)?.scale_shape();
    Ok(match format.span() {
        Span::Run(_) | Span::Row => with_last(shape, across),
        Span::Tensor if down * across == 1 => vec![],
        Span::Tile { rows: height, .. } if shape.len() > 2 => {
            let (stack, matrix) = shape.split_at(shape.len() - 2);
            [stack, &[matrix[0].div_ceil(height), across]].concat()
        }
        _ => vec![down, across],
    })
}

fn with_last(shape: &[usize], last: usize) -> Vec<usize> {
    [&shape[..shape.len().saturating_sub(1)], &[last]].concat()
}
