mod csv;
mod floats;

use std::path::Path;

use anyhow::{Result, bail, ensure};
use picofloat::float_mode::in_default_mode;
use serde::Serialize;

use crate::conversion::{Conversion, Entry};
use crate::error::{self, Error};
use crate::input::{self, npy};
use crate::source::Source;
use crate::tensor::Tensor;
use crate::text::list;
use crate::{disk, output};
pub use floats::FloatType;

/// What [`decode()`] can be asked.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DecodeOptions {
    /// The floats to write to safetensors or npy.
    pub dtype: FloatType,
}

/// What [`decode()`] did.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DecodeReport {
    /// The path of the file that was written.
    pub output: String,
    /// That file's size.
    pub bytes: u64,
    /// How many values were decoded.
    pub values: usize,
    /// How many of them were finite, and too large for the floats that were written.
    pub became_infinite: usize,
    /// The decoded tensors, in the input's order.
    pub tensors: Vec<DecodedTensor>,
    /// The names of the tensors that were copied unchanged.
    pub copied: Vec<String>,
    /// What the user should know, such as a tensor whose scales were not found.
    pub notes: Vec<String>,
}

/// One tensor in a [`DecodeReport`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DecodedTensor {
    /// As in the output.
    pub name: String,
    /// As in the output.
    pub shape: Vec<usize>,
}

/// Converts a file from [`encode()`](crate::encode()), another program's checkpoint, or raw bytes to
/// floats. The output's extension says what to write: `.safetensors`, `.npy` or `.csv`.
pub fn decode(
    source: &Source,
    output: impl AsRef<Path>,
    options: &DecodeOptions,
) -> error::Result<DecodeReport> {
    in_default_mode(|| decode_to(source, output.as_ref(), options.dtype)).map_err(Error)
}

fn decode_to(source: &Source, path: &Path, dtype: FloatType) -> Result<DecodeReport> {
    let extension = disk::extension(path);
    let write = match extension.as_str() {
        "safetensors" => write_safetensors,
        "npy" => write_npy,
        "csv" => write_csv,
        _ => bail!("the name {} must end in .safetensors, .npy or .csv", path.display()),
    };
    output::ensure_not_input(&source.path, path)?;
    let input = input::open_encoded(source)?;
    let (decoded, copied): (Vec<_>, Vec<_>) = input.tensors.iter().partition(|t| dtype.takes(t));
    ensure!(
        copied.is_empty() || extension == "safetensors",
        "only safetensors can hold {}, which would not be decoded; choose tensors with `--tensor`",
        list(&copied)
    );

    let conversion = Conversion::start(&input, path, "decoding")?;
    let described = |t: &&Tensor| DecodedTensor { name: t.name.clone(), shape: t.shape.clone() };
    Ok(DecodeReport {
        became_infinite: write(&conversion, dtype)?,
        bytes: conversion.into_file().commit()?,
        output: path.display().to_string(),
        values: decoded.iter().map(|tensor| tensor.count()).sum(),
        tensors: decoded.iter().map(described).collect(),
        copied: copied.iter().map(|tensor| tensor.name.clone()).collect(),
        notes: input.notes.clone(),
    })
}

/// Says how many values overflowed, as the other two writers do.
fn write_safetensors(conversion: &Conversion, dtype: FloatType) -> Result<usize> {
    let entry = |tensor: &Tensor| {
        let (name, shape) = (tensor.name.clone(), tensor.shape.clone());
        let decoded = Entry { name, dtype: dtype.dtype(), shape, copy_of: None };
        if dtype.takes(tensor) { Ok(decoded) } else { Entry::copy(tensor) }
    };
    let tensors = conversion.input.tensors.iter();
    let entries = tensors.clone().map(entry).collect::<Result<_>>()?;
    let offsets = conversion.start_safetensors(entries, None)?;
    let decoded = tensors.filter(|tensor| dtype.takes(tensor));
    dtype.write(conversion, &Vec::from_iter(decoded.map(|one| (one, offsets[&one.name]))))
}

fn write_npy(conversion: &Conversion, dtype: FloatType) -> Result<usize> {
    let tensors = &conversion.input.tensors[..];
    let [tensor] = tensors else {
        bail!("npy holds one tensor; choose one of {} with `--tensor`", list(tensors))
    };
    let header = npy::header(dtype.dtype(), &tensor.shape)?;
    conversion.file.append(&header)?;
    dtype.write(conversion, &[(tensor, header.len() as u64)])
}

fn write_csv(conversion: &Conversion, dtype: FloatType) -> Result<usize> {
    ensure!(dtype == FloatType::F32, "`--dtype` is for safetensors and npy");
    csv::write(conversion).map(|()| 0)
}
