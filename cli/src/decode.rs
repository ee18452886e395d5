//! `picofloat decode`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use picofloat_files::{DecodeOptions, FloatType, decode};

use crate::data;
use crate::parse::{self, one_of};
use crate::terminal::{self, counted};

const EXAMPLES: &str = "\
Examples:
  picofloat decode SmolLM2-nvfp4 -o SmolLM2-bf16 --dtype bf16
  picofloat decode small.safetensors -o back.safetensors --dtype bf16
  picofloat decode small.safetensors --tensor lm_head.weight -o head.npy
  picofloat decode taps.bin --format e2m1 --shape 4,32 -o taps.csv";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A quantised model's folder, a .safetensors or .gguf file, or raw bytes
    /// Also an ml_dtypes array in .npy or .npz, with --format, and - for standard input
    #[arg(value_name = "IN", verbatim_doc_comment)]
    path: PathBuf,
    /// The file to write: .safetensors, .npy or .csv
    /// If IN is a model's folder, any other name is a new folder that loads as a plain model
    #[arg(short, long, verbatim_doc_comment)]
    out: PathBuf,
    /// The floats to write
    #[arg(long, default_value = "f32", value_parser = one_of(FloatType::ALL, FloatType::keyword))]
    dtype: FloatType,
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
    #[arg(value_parser = parse::scale)]
    scale: Option<f32>,
}

pub fn run(arguments: Arguments, out: &mut impl Write) -> Result<()> {
    let Arguments { path, out: output, dtype, names, json, format, shape, scale } = arguments;
    let (mut source, mut options) = (data::source(path, names, format)?, DecodeOptions::default());
    (source.shape, source.scale, options.dtype) = (shape, scale, dtype);
    let report = decode(&source, output, &options)?;
    if json {
        return terminal::json(&serde_json::to_value(report)?, out);
    }
    let tensors = counted(report.tensors.len(), "tensor");
    writeln!(out, "decoded {} in {tensors}", counted(report.values, "value"))?;
    if report.became_infinite > 0 {
        let values = counted(report.became_infinite, "value");
        writeln!(out, "{values} became infinite in {}", dtype.keyword().to_uppercase())?;
    }
    Ok(terminal::written(&report.output, report.bytes, &report.copied, out)?)
}
