mod csv;
mod floats;

use std::path::Path;

use anyhow::{Result, bail, ensure};
use picofloat::float_mode::in_default_mode;
use serde::Serialize;

use crate::conversion::{Conversion, Entry};
use crate::error::{self, Error};
use crate::input::{self, npy};
use crate::model::{self, ModelWriter};
use crate::output::PendingFile;
use crate::source::Source;
use crate::tensor::{Input, Tensor};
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
    /// The path of the file or folder that was written.
    pub output: String,
    /// Its size.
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
/// floats. The output's extension says what to write: `.safetensors`, `.npy` or `.csv`. If the
/// input is a model's folder, any other name gets the folder of a plain model.
pub fn decode(
    source: &Source,
    output: impl AsRef<Path>,
    options: &DecodeOptions,
) -> error::Result<DecodeReport> {
    in_default_mode(|| decode_to(source, output.as_ref(), options.dtype)).map_err(Error)
}

/// Says how many values overflowed.
type WriteFile = fn(&Conversion, FloatType) -> Result<usize>;

fn decode_to(source: &Source, path: &Path, dtype: FloatType) -> Result<DecodeReport> {
    let extension = disk::extension(path);
    let write: Option<WriteFile> = match extension.as_str() {
        _ if model::is_wanted(source, path) => None,
        "safetensors" => Some(|to, dtype| write_safetensors(to, &to.input.tensors, dtype)),
        "npy" => Some(write_npy),
        "csv" => Some(write_csv),
        _ => bail!("the name {} must end in .safetensors, .npy or .csv", path.display()),
    };
    output::ensure_not_input(&source.path, path)?;
    let mut input = input::open_encoded(source)?;
    let (became_infinite, bytes) = match write {
        None => write_folder(&mut input, path, dtype)?,
        Some(write) => {
            model::ensure_not_shard(&input, path)?;
            input.note_lone_scales();
            let copied = Vec::from_iter(input.tensors.iter().filter(|t| !dtype.takes(t)));
            ensure!(
                copied.is_empty() || extension == "safetensors",
                "only safetensors can hold {}, which would not be decoded; choose tensors with `--tensor`",
                list(&copied)
            );
            let (file, progress) = (PendingFile::create(path)?, &input.progress("decoding"));
            (write(&Conversion { input: &input, file: &file, progress }, dtype)?, file.commit()?)
        }
    };

    let (decoded, copied): (Vec<_>, Vec<_>) = input.tensors.iter().partition(|t| dtype.takes(t));
    let described = |t: &&Tensor| DecodedTensor { name: t.name.clone(), shape: t.shape.clone() };
    Ok(DecodeReport {
        became_infinite,
        bytes,
        output: path.display().to_string(),
        values: decoded.iter().map(|tensor| tensor.count()).sum(),
        tensors: decoded.iter().map(described).collect(),
        copied: copied.iter().map(|tensor| tensor.name.clone()).collect(),
        notes: input.notes.clone(),
    })
}

/// Says how many values overflowed, and the folder's size.
fn write_folder(input: &mut Input, path: &Path, dtype: FloatType) -> Result<(usize, u64)> {
    model::prepare(input)?;
    let (mut notes, mut overflowed) = (Vec::new(), 0);
    let mut model = ModelWriter::start(input, path, &mut notes)?;
    model.write_shards(&input.progress("decoding"), &mut |conversion, tensors| {
        write_safetensors(conversion, tensors, dtype).map(|count| overflowed += count)
    })?;
    model
        .configs
        .iter_mut()
        .try_for_each(|(_, config)| config.replace_dtype(dtype.torch_name()))?;
    let bytes = model.commit()?;
    notes.into_iter().for_each(|note| input.note(note));
    Ok((overflowed, bytes))
}

fn write_safetensors(to: &Conversion, tensors: &[Tensor], dtype: FloatType) -> Result<usize> {
    let entry = |one| if dtype.takes(one) { Ok(dtype.entry(one)) } else { Entry::copy(one) };
    let offsets = to.start_safetensors(tensors.iter().map(entry).collect::<Result<_>>()?, None)?;
    let decoded = tensors.iter().filter(|tensor| dtype.takes(tensor));
    dtype.write(to, &Vec::from_iter(decoded.map(|one| (one, offsets[&one.name]))))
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
