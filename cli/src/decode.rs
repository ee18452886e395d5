//! `picofloat decode`.

mod csv;
mod floats;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;

use crate::disk;
use crate::input::{self, FileType, Input, Storage, Tensor, npy, raw};
use crate::output::safetensors::{self, Entry};
use crate::output::{self, PendingFile, counted};
use crate::progress::Progress;
use crate::scheme::Scheme;
use floats::Float;

const EXAMPLES: &str = "\
Examples:
  picofloat decode small.safetensors -o back.safetensors --dtype bf16
  picofloat decode small.safetensors --tensor lm_head.weight -o head.npy
  picofloat decode taps.bin --format e2m1 --shape 4,32 -o taps.csv";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A .safetensors file from `encode`, an FP8 or MXFP4 checkpoint, or raw bytes
    /// Also an ml_dtypes array in .npy or .npz, with --format, and - for standard input
    #[arg(value_name = "IN", verbatim_doc_comment)]
    path: PathBuf,
    /// The file to write: .safetensors, .npy or .csv
    #[arg(short, long)]
    out: PathBuf,
    /// The floats to write
    #[arg(long, value_enum, default_value_t = Float::F32)]
    dtype: Float,
    /// Take only this tensor; may be repeated
    #[arg(long = "tensor", value_name = "NAME")]
    names: Vec<String>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// Their format: a predefined name, a block format, or a spec in quotes
    #[arg(long, help_heading = "Raw bytes")]
    format: Option<String>,
    /// Their shape, with commas between [default: as many values as fit]
    #[arg(long, help_heading = "Raw bytes", requires = "format", value_delimiter = ',')]
    shape: Option<Vec<usize>>,
    /// What an element format's values are multiplied by
    #[arg(long, help_heading = "Raw bytes", requires = "format", value_name = "NUMBER")]
    #[arg(value_parser = parse_scale)]
    scale: Option<f32>,
}

pub fn parse_scale(text: &str) -> Result<f32> {
    let scale = text.parse().ok().filter(|scale: &f32| scale.is_finite() && *scale > 0.0);
    scale.context("a scale is a positive number within the range of f32")
}

impl Arguments {
    fn open(&self) -> Result<Input> {
        let (stem, is_piped) = (input::stem(&self.path), self.path.as_os_str() == "-");
        let has_raw_options = self.shape.is_some() || self.scale.is_some();
        Input::open(&self.path, |file, file_type| match (self.format.as_deref(), file_type) {
            (None, FileType::Safetensors) => Input::encoded(file, &self.names),
            (Some(_), FileType::Safetensors) if !is_piped => {
                bail!("`--format` is for raw bytes; a safetensors file names its own")
            }
            (format @ Some(_), FileType::Npy | FileType::Npz) => {
                ensure!(!has_raw_options, "`--shape` and `--scale` are for raw bytes");
                Input::numpy(file, file_type, &stem, &self.names, format)
            }
            (_, FileType::Npy | FileType::Npz | FileType::Csv) => bail!(
                "it holds numbers, which `encode` takes; `decode` reads .safetensors, or raw bytes and ml_dtypes arrays with `--format`"
            ),
            (None, _) => bail!("it is not .safetensors; for raw bytes, give `--format`"),
            (Some(format), _) => {
                let (scheme, name) = Scheme::parse(format)?;
                let is_element = matches!(scheme, Scheme::Elements(_));
                ensure!(
                    self.names.is_empty(),
                    "raw bytes hold one tensor, so `--tensor` is not for them"
                );
                ensure!(
                    is_element || self.scale.is_none(),
                    "`--scale` is for element formats; {name} stores its own"
                );
                raw::open(file, stem, scheme, self.shape.as_deref(), self.scale)
            }
        })
    }
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    let (extension, dtype) = (disk::extension(&arguments.out), arguments.dtype);
    let is_known = matches!(extension.as_str(), "safetensors" | "npy" | "csv");
    ensure!(
        is_known,
        "the name {} must end in .safetensors, .npy or .csv",
        arguments.out.display()
    );
    output::ensure_apart(&arguments.path, &arguments.out)?;
    let input = arguments.open()?;
    input.show_notes();
    let (decoded, copied): (Vec<_>, Vec<_>) =
        input.tensors.iter().partition(|tensor| dtype.takes(tensor));
    let copied = Vec::from_iter(copied.iter().map(|tensor| &tensor.name));
    ensure!(
        copied.is_empty() || extension == "safetensors",
        "only safetensors can hold {}, which would not be decoded; choose tensors with `--tensor`",
        input::list(&copied)
    );

    let file = PendingFile::empty(arguments.out.clone())?;
    let progress = Progress::new("decoding", input.tensors.iter().map(Tensor::count).sum());
    let overflowed = match extension.as_str() {
        "safetensors" => write_safetensors(&input, dtype, &file, &progress)?,
        "npy" => write_npy(&input, dtype, &file, &progress)?,
        _ => {
            ensure!(dtype == Float::F32, "`--dtype` is for safetensors and npy");
            csv::write(&input, &file, &progress).map(|()| 0)?
        }
    };
    drop(progress);
    let bytes = file.file().metadata()?.len();
    let path = file.commit()?.display().to_string();

    let values: usize = decoded.iter().map(|tensor| tensor.count()).sum();
    if arguments.json {
        let tensors =
            Vec::from_iter(decoded.iter().map(|t| json!({ "name": t.name, "shape": t.shape })));
        let report = json!({
            "output": path, "bytes": bytes, "values": values, "became_infinite": overflowed,
            "tensors": tensors, "copied": copied, "notes": input.notes,
        });
        return output::json(&report, out);
    }
    writeln!(out, "decoded {} in {}", counted(values, "value"), counted(decoded.len(), "tensor"))?;
    if overflowed > 0 {
        writeln!(out, "{} became infinite in {}", counted(overflowed, "value"), dtype.dtype())?;
    }
    if !copied.is_empty() {
        writeln!(out, "copied unchanged: {}", input::list(&copied))?;
    }
    Ok(writeln!(out, "wrote {path} ({})", counted(bytes as usize, "byte"))?)
}

/// Says how many values overflowed, as [`write_npy`] does.
fn write_safetensors(
    input: &Input,
    dtype: Float,
    file: &PendingFile,
    progress: &Progress,
) -> Result<usize> {
    let as_copy = |tensor: &Tensor| match tensor.storage {
        Storage::Plain(plain) if !dtype.takes(tensor) => Some(plain),
        _ => None,
    };
    let entries = Vec::from_iter(input.tensors.iter().map(|tensor| Entry {
        name: tensor.name.clone(),
        dtype: as_copy(tensor).map_or(dtype.dtype(), |plain| plain.dtype),
        shape: tensor.shape.clone(),
    }));
    let mut decoded = Vec::new();
    for (tensor, offset) in
        input.tensors.iter().zip(safetensors::start(file, &entries, &input.metadata)?)
    {
        match as_copy(tensor) {
            Some(plain) => safetensors::copy(input, plain, tensor.count(), file, offset, progress)?,
            None => decoded.push((tensor, offset)),
        }
    }
    dtype.write(input, &decoded, file, progress)
}

fn write_npy(
    input: &Input,
    dtype: Float,
    file: &PendingFile,
    progress: &Progress,
) -> Result<usize> {
    let [tensor] = &input.tensors[..] else {
        let names = Vec::from_iter(input.tensors.iter().map(|tensor| &tensor.name));
        bail!("npy holds one tensor; choose one of {} with `--tensor`", input::list(&names))
    };
    let header = npy::header(dtype.dtype(), &tensor.shape)?;
    file.append(&header)?;
    dtype.write(input, &[(tensor, header.len() as u64)], file, progress)
}
