//! `picofloat encode`.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use indicatif::HumanCount;
use picofloat_codegen::ScaleRule;
use picofloat_files::{
    AnySpec, EncodeOptions, EncodeReport, ErrorTally, Layout, LeftTensor, Scaling, encode,
};

use crate::data;
use crate::parse::{self, one_of};
use crate::terminal::{self, counted};

/// The most tensors that the table shows.
const ROWS: usize = 10;
const COLUMNS: &str = "values rms_relative rms_absolute max_absolute saturated vanished nan";

const EXAMPLES: &str = "\
Examples:
  picofloat encode nvfp4 SmolLM2-135M-Instruct -o SmolLM2-nvfp4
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
    /// If IN is a model's folder, any other name is a new folder that loads as a model
    #[arg(short, long, verbatim_doc_comment)]
    out: PathBuf,
    /// Divide by this before an element format; `max` fits each tensor to the format's range
    #[arg(long, value_name = "NUMBER|max", value_parser = parse_scaling)]
    scale: Option<Scaling>,
    /// How a block's scale is chosen. `search` has the least error. For MX formats [default: floor]
    #[arg(long, value_parser = one_of(ScaleRule::ALL, ScaleRule::keyword))]
    rule: Option<ScaleRule>,
    /// Copy, from safetensors, the tensors whose names contain this; may be repeated
    #[arg(long, value_name = "TEXT")]
    keep: Vec<String>,
    /// Also quantise the tensors whose names contain this, such as lm_head; may be repeated
    #[arg(long, help_heading = "Model folders", value_name = "TEXT")]
    include: Vec<String>,
    /// Whose names and config to write [default: compressed-tensors; transformers for fp8_tile]
    #[arg(long, help_heading = "Model folders", value_parser = one_of(Layout::ALL, Layout::keyword))]
    layout: Option<Layout>,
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
    let Arguments { format, data, out: path, scale, rule, keep, include, layout, prefix, json } =
        arguments;
    let (spec, mut options) = (parse::spec(&format, rule)?, EncodeOptions::default());
    (options.scale, options.keep, options.prefix) = (scale, keep, prefix);
    (options.include, options.layout) = (include, layout);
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
    let EncodeReport { spec, rule, layout, total, tensors, left, .. } = report;
    // A spec in full has its rule in it.
    let rule = &rule.filter(|_| !spec.contains('<'));
    let flags = [("rule", rule), ("layout", layout)];
    let flags = flags.iter().filter_map(|(flag, word)| Some(format!(" --{flag} {}", (**word)?)));
    writeln!(out, "{spec}{}\n", String::from_iter(flags))?;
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
    print_left(left, out)?;
    let copied = if left.is_empty() { &report.copied[..] } else { &[] };
    Ok(terminal::written(&report.output, report.bytes, copied, out)?)
}

/// A line for each reason, with one of its tensors.
fn print_left(left: &[LeftTensor], out: &mut impl Write) -> Result<()> {
    let mut by_reason = BTreeMap::new();
    for LeftTensor { name, reason, .. } in left {
        by_reason.entry(reason).or_insert((name, 0)).1 += 1;
    }
    if !left.is_empty() {
        writeln!(out, "not quantised:")?;
    }
    for (reason, (name, count)) in by_reason {
        let others = if count > 1 { format!(" and {} more", count - 1) } else { String::new() };
        writeln!(out, "  {reason}: {name:?}{others}")?;
    }
    Ok(())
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
