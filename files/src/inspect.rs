//! What a checkpoint holds, from its headers alone.

use anyhow::Result;
use picofloat::block::{BlockFormat, Element, Scale, Span};
use picofloat::float_mode::in_default_mode;
use serde::Serialize;

use crate::error::{self, Error};
use crate::scheme::Scheme;
use crate::source::Source;
use crate::tensor::{Storage, Tensor};
use crate::text::distinct;
use crate::{input, spec};

/// What [`inspect()`] found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct InspectReport {
    /// Whose layouts its quantised tensors are in, such as `compressed-tensors`.
    pub layouts: Vec<String>,
    /// How many files hold tensors.
    pub files: usize,
    /// Their size together.
    pub bytes: u64,
    /// In the files' order. A weight and its scales are one tensor.
    pub tensors: Vec<InspectedTensor>,
    /// What the user should know, such as a tensor whose scales were not found.
    pub notes: Vec<String>,
}

/// One tensor in an [`InspectReport`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct InspectedTensor {
    /// As `decode` would name it.
    pub name: String,
    /// In values.
    pub shape: Vec<usize>,
    /// A format's name, such as `nvfp4` or `bf16`, or else a description.
    pub format: String,
    /// The rows and columns that share a scale, such as `1x32`; or `row`, or `tensor`.
    pub block: Option<String>,
    /// With its scales.
    pub bytes: usize,
    /// Why its values cannot be read, if they cannot.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unreadable: Option<String>,
}

/// Describes a safetensors file, a model's folder or a GGUF file. It reads none of the weights.
pub fn inspect(source: &Source) -> error::Result<InspectReport> {
    in_default_mode(|| report(source)).map_err(Error)
}

fn report(source: &Source) -> Result<InspectReport> {
    let input = input::open_checkpoint(source)?;
    let count = input.tensors.iter().map(|tensor| tensor.shard() + 1).max().unwrap_or(1);
    let files = if input.folder.is_some() { &input.files[..] } else { &input.files[..count] };
    let layouts = distinct(input.layouts.iter().map(String::as_str).collect());
    Ok(InspectReport {
        layouts: layouts.into_iter().map(String::from).collect(),
        files: files.len(),
        bytes: files.iter().map(|file| Ok(file.metadata()?.len())).sum::<Result<_>>()?,
        tensors: input.tensors.iter().map(describe).collect(),
        notes: input.notes.clone(),
    })
}

fn describe(tensor: &Tensor) -> InspectedTensor {
    let (format, block) = match &tensor.storage {
        Storage::Plain(plain) | Storage::Unpacked(plain, _) => (plain.dtype.to_string(), None),
        Storage::Unreadable(stored) => (stored.dtype.clone(), None),
        Storage::Packed(packed) => match packed.grid.scheme {
            Scheme::Elements(codec) => {
                let block = packed.tensor_scales.first().map(|_| "tensor".into());
                (spec::name_of(codec.format()), block)
            }
            Scheme::Blocks(format) => (block_name(format), Some(span_name(format.span()))),
        },
    };
    InspectedTensor {
        name: tensor.name.clone(),
        shape: tensor.shape.clone(),
        format: format.to_lowercase(),
        block,
        bytes: tensor.stored_bytes(),
        unreadable: tensor.why_unreadable().map(String::from),
    }
}

fn block_name(format: BlockFormat) -> String {
    if let Some((name, _)) = BlockFormat::PRESETS.iter().find(|(_, preset)| *preset == format) {
        return name.to_string();
    }
    let element = match format.element() {
        Element::Float(element, _) => spec::name_of(element),
        _ => format!("int{}", format.element_bits()),
    };
    match format.scale() {
        Scale::PowerOfTwo(scale, _) | Scale::TwoLevel(scale) => {
            format!("{element} with {} scales", spec::name_of(scale))
        }
        _ => format!("{element} with float scales"),
    }
}

fn span_name(span: Span) -> String {
    match span {
        Span::Run(length) => format!("1x{length}"),
        Span::Tile { rows, columns } => format!("{rows}x{columns}"),
        Span::Row => "row".into(),
        _ => "tensor".into(),
    }
}
