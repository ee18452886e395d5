//! The tensors that a safetensors file stores for each one that is encoded.

use std::collections::HashSet;

use anyhow::Result;
use picofloat::block::{BlockFormat, Element, Scale, Span};
use safetensors::Dtype;

use super::EncodeOptions;
use super::job::Job;
use crate::conversion::{Conversion, Entry};
use crate::decode::FloatType;
use crate::dtypes;
use crate::input::raw::Offsets;
use crate::layout::Meaning;
use crate::manifest::{Encoded, Manifest};
use crate::scheme::{Grid, Scheme, as_matrix};
use crate::spec::AnySpec;
use crate::tensor::{Input, Tensor};
use crate::text::{list, unique};

/// What a file's header says about its encoded tensors.
pub struct Header {
    pub entries: Vec<Entry>,
    /// The names of each job's entries.
    pub parts: Vec<Encoded>,
    pub manifest: Option<String>,
    /// Of the tensor scales.
    pub meaning: Meaning,
}

impl Header {
    /// Writes it and the tensors that are left, and tells each job where its parts go. Of those
    /// tensors, any that is encoded is written as `floats`, or else refused.
    pub fn write(
        mut self,
        conversion: &Conversion,
        jobs: &mut [Job],
        left: &[&Tensor],
        floats: Option<FloatType>,
    ) -> Result<()> {
        let floats_for = |tensor: &Tensor| floats.filter(|_| tensor.is_encoded());
        for tensor in left {
            let decoded = floats_for(tensor).map(|floats| Ok(floats.entry(tensor)));
            self.entries.push(decoded.unwrap_or_else(|| Entry::copy(tensor))?);
        }
        let starts = conversion.start_safetensors(self.entries, self.manifest)?;
        for (job, parts) in jobs.iter_mut().zip(self.parts) {
            job.meaning = self.meaning;
            job.offsets = Offsets {
                elements: starts[&parts.name],
                scales: parts.scales.map_or(0, |name| starts[&name]),
                tensor_scale: parts.tensor_scale.map(|name| starts[&name]),
            };
        }
        let decoded = left.iter().filter(|tensor| tensor.is_encoded());
        let decoded = Vec::from_iter(decoded.map(|&tensor| (tensor, starts[&tensor.name])));
        floats.map_or(Ok(()), |floats| floats.write(conversion, &decoded).map(drop))
    }
}

/// Names the parts of tensors in our own layout.
pub struct OwnNames<'a> {
    spec: &'a AnySpec,
    is_scaled: bool,
    taken: HashSet<String>,
    /// The usual names that scales could not have.
    renamed: Vec<String>,
}

impl<'a> OwnNames<'a> {
    pub fn new(input: &Input, spec: &'a AnySpec, options: &EncodeOptions) -> Self {
        let taken = input.tensors.iter().map(|tensor| tensor.name.clone()).collect();
        Self { spec, is_scaled: options.scale.is_some(), taken, renamed: Vec::new() }
    }

    pub fn header(&mut self, jobs: &[Job]) -> Result<Header> {
        let (scheme, is_scaled) = (Scheme::of(self.spec), self.is_scaled);
        let (mut entries, mut listed, dtype) = (Vec::new(), Vec::new(), element_dtype(scheme));
        for &Job { tensor, .. } in jobs {
            entries.push(elements(scheme, dtype, tensor));
            let mut add = |suffix, dtype, shape| {
                let usual = format!("{}{suffix}", tensor.name);
                let name = unique(usual.clone(), &mut self.taken);
                self.renamed.extend((name != usual).then_some(usual));
                entries.push(Entry { name: name.clone(), dtype, shape, copy_of: None });
                name
            };
            let (scales, tensor_scale) = match scheme {
                Scheme::Elements(_) => (None, is_scaled.then(|| add("_scale", Dtype::F32, vec![]))),
                Scheme::Blocks(format) => {
                    let is_tiled = matches!(format.span(), Span::Tile { .. });
                    let suffix = if is_tiled { "_scale_inv" } else { "_scale" };
                    let scales =
                        add(suffix, scale_dtype(format), scale_shape(format, &tensor.shape)?);
                    let add_tensor_scale = || add("_scale_2", Dtype::F32, vec![]);
                    (Some(scales), format.has_tensor_scale().then(add_tensor_scale))
                }
            };
            let (name, shape) = (tensor.name.clone(), tensor.shape.clone());
            listed.push(Encoded { name, shape, scales, tensor_scale });
        }
        let manifest = Manifest::new(self.spec, listed);
        let text = Some(serde_json::to_string(&manifest)?);
        Ok(Header {
            entries,
            parts: manifest.tensors,
            manifest: text,
            meaning: Meaning::Multiplier,
        })
    }

    pub fn note(&self) -> Option<String> {
        (!self.renamed.is_empty()).then(|| format!(
            "the new scales could not be named {}; `decode` finds them, but other programs will take the wrong tensor",
            list(&self.renamed)
        ))
    }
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
