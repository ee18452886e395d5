//! `picofloat encode`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use indicatif::HumanCount;
use picofloat_codegen::ScaleRule;
use picofloat_files::{AnySpec, EncodeOptions, EncodeReport, ErrorTally, Scaling, encode};

use crate::data;
use crate::parse::{self, one_of};
use crate::terminal::{self, counted};

/// The most tensors that the table shows.
const ROWS: usize = 10;
const COLUMNS: &str = "values rms_relative rms_absolute max_absolute saturated vanished nan";

const EXAMPLES: &str = "\
Examples:
  picofloat encode mxfp4 model.safetensors -o small.safetensors --keep norm
  picofloat encode e4m3 model.safetensors -o fp8.safetensors --scale max
  picofloat encode 'Lux < e:4, m:4, unsigned, finite >' log.csv --column lux -o lux.bin
  picofloat encode e2m1 taps.npy -o taps.h";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A predefined name such as e4m3, a block format such as mxfp4, or a spec in quotes
    format: String,
    #[command(flatten)]
    data: data::Arguments,
    /// The file to write: .safetensors, raw bytes (.bin), or arrays in Rust (.rs) or C (.h)
    #[arg(short, long)]
    out: PathBuf,
    /// Divide by this before an element format; `max` fits each tensor to the format's range
    #[arg(long, value_name = "NUMBER|max", value_parser = parse_scaling)]
    scale: Option<Scaling>,
    /// How an MX format chooses a block's scale [default: floor]
    #[arg(long, value_parser = one_of(ScaleRule::ALL, ScaleRule::keyword))]
    rule: Option<ScaleRule>,
    /// Copy, from safetensors, the tensors whose names contain this; may be repeated
    #[arg(long, value_name = "TEXT")]
    keep: Vec<String>,
    /// Start the names of arrays in Rust or C with this
    #[arg(long, value_name = "TEXT")]
    prefix: Option<String>,
    /// Print the report as JSON, with every tensor
    #[arg(long)]
    json: bool,
}

fn parse_scaling(text: &str) -> Result<Scaling> {
    if text == "max" { Ok(Scaling::Max) } else { parse::scale(text).map(Scaling::By) }
}

pub fn run(arguments: Arguments, out: &mut impl Write) -> Result<()> {
    let Arguments { format, data, out: path, scale, rule, keep, prefix, json } = arguments;
    let (spec, mut options) = (parse::spec(&format, rule)?, EncodeOptions::default());
    (options.scale, options.keep, options.prefix) = (scale, keep, prefix);
    let report = encode(&data.into_source()?, &spec, &path, &options)?;
    if json {
        return terminal::json(&report, out);
    }
    print(&report, out)?;
    // Raw bytes do not say what they are, so the user is told how to read them.
    if let ([tensor], true) = (&report.tensors[..], parse::has_extension(&path, "bin")) {
        let sides = Vec::from_iter(tensor.shape.iter().map(usize::to_string)).join(",");
        let sides = if sides.is_empty() { "1" } else { &sides };
        let scale = tensor.tensor_scale.filter(|_| matches!(spec, AnySpec::Elements(_)));
        let scale = scale.map(|by| format!(" --scale {by:?}")).unwrap_or_default();
        writeln!(out, "to decode it, give --format '{spec}' --shape {sides}{scale}")?;
    }
    Ok(())
}

fn print(report: &EncodeReport, out: &mut impl Write) -> Result<()> {
    let EncodeReport { spec, rule, total, tensors, .. } = report;
    writeln!(out, "{spec}{}\n", rule.map(|rule| format!(" --rule {rule}")).unwrap_or_default())?;
    let mut shown = Vec::from_iter(tensors);
    if shown.len() > ROWS {
        shown.sort_by(|a, b| b.errors.rms_relative.total_cmp(&a.errors.rms_relative));
        shown.truncate(ROWS);
    }
    let heading = if shown.len() < tensors.len() { "worst tensors" } else { "tensor" };
    let mut rows =
        vec![[heading].into_iter().chain(COLUMNS.split(' ')).map(String::from).collect()];
    rows.extend(shown.iter().map(|one| cells(one.name.escape_debug().to_string(), &one.errors)));
    if tensors.len() != 1 {
        rows.push(cells(format!("all {}", counted(tensors.len(), "tensor")), total));
    }
    terminal::table(&rows, out)?;

    writeln!(out)?;
    for (count, result) in [(total.became_nan, "NaN"), (total.became_infinite, "infinite")] {
        if count > 0 {
            writeln!(out, "{} became {result}", counted(count, "value"))?;
        }
    }
    Ok(terminal::written(&report.output, report.bytes, &report.copied, out)?)
}

fn cells(name: String, errors: &ErrorTally) -> Vec<String> {
    let count = |count: usize| HumanCount(count as u64).to_string();
    let size = |error: f32| if error == 0.0 { "0".into() } else { format!("{error:.2e}") };
    let sign = if errors.rms_relative.is_finite() { "%" } else { "" };
    let mut cells = vec![name, count(errors.values)];
    cells.push(format!("{:.2}{sign}", errors.rms_relative * 100.0));
    cells.extend([errors.rms_absolute, errors.max_absolute].map(size));
    cells.extend([errors.saturated, errors.vanished, errors.nan].map(count));
    cells
}
