//! `picofloat check`: writes inputs for another encoder, and judges the codes that it returns.

use std::fmt;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use picofloat_codegen::Format;
use picofloat_files::{
    AnySpec, CheckReport, Fault, Observer, TestCase, check_file, inputs_to_check, write_files,
};
use serde_json::json;

use crate::describe::{hex, value, value_of};
use crate::parse::has_extension;
use crate::terminal::{self, Terminal};

const EXAMPLES: &str = "\
Examples:
  picofloat check e4m3 -o inputs.bin    # little-endian f32, for your encoder to read
  picofloat check e4m3 codes.bin        # judges what it wrote
  picofloat check e4m3 | ./my_encoder | picofloat check e4m3 -

The exit status is 1 if any code is wrong, and 2 if the codes could not be judged.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A predefined name such as e4m3, or a spec in quotes such as 'Name < e:4, m:3, fn_nan >'
    spec: String,
    /// One code for each input, in order: raw in a .bin file, else as text; - is standard input
    ///
    /// Without it, the inputs are written.
    codes: Option<PathBuf>,
    /// Write the inputs to a file: .bin for little-endian f32, .txt for their bits in hex
    #[arg(short, long, value_name = "FILE", conflicts_with = "codes")]
    out: Option<PathBuf>,
    /// Print JSON, with f32 values as their bits
    #[arg(long)]
    json: bool,
}

/// The one failure that is a verdict. It holds the format's name.
#[derive(Debug)]
pub struct WrongCodes(String);

impl fmt::Display for WrongCodes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the codes are not those of {}", self.0)
    }
}

pub fn run(
    Arguments { spec, codes, out: path, json }: Arguments,
    out: &mut impl Write,
) -> Result<()> {
    let spec: AnySpec = spec.parse()?;
    if let Some(codes) = codes {
        let bar = Terminal::default();
        bar.progress("judging", 0, 1);
        let (report, spec) = (check_file(&spec, codes)?, spec.element_spec()?);
        drop(bar);
        let printed =
            if json { terminal::json(&report, out) } else { print(&report, spec.format(), out) };
        // A closed pipe must not turn a failure into a success.
        let printed = printed.and_then(|()| Ok(out.flush()?));
        ensure!(report.wrong == 0, WrongCodes(spec.name().into()));
        return printed;
    }
    let (inputs, spec) = (inputs_to_check(&spec)?, spec.to_string());
    let as_hex = || String::from_iter(inputs.iter().map(|bits| format!("{bits:#010X}\n")));
    let (path, bytes) = match path {
        None if json => return terminal::json(&json!({ "spec": spec, "inputs": inputs }), out),
        None => return Ok(out.write_all(as_hex().as_bytes())?),
        Some(path) if has_extension(&path, "txt") => (path, as_hex().into_bytes()),
        Some(path) if has_extension(&path, "bin") => {
            (path, inputs.iter().flat_map(|bits| bits.to_le_bytes()).collect())
        }
        Some(path) => bail!("cannot write {}: its name must end in .bin or .txt", path.display()),
    };
    write_files(&[(&path, bytes)])?;
    let (path, values) = (path.display().to_string(), inputs.len());
    if json {
        return terminal::json(&json!({ "spec": spec, "output": path, "values": values }), out);
    }
    Ok(writeln!(out, "wrote {values} inputs to {path}")?)
}

fn print(report: &CheckReport, format: Format, out: &mut impl Write) -> Result<()> {
    let code = |code| format!("{} ({})", hex(format, code), value_of(format, code));
    writeln!(out, "{}", report.spec)?;
    match report.wrong {
        0 => writeln!(out, "all {} codes are right", report.values)?,
        wrong => writeln!(out, "{wrong} of {} codes are wrong", report.values)?,
    }
    for Fault { kind, cause, values, examples, .. } in &report.faults {
        writeln!(out, "\n{kind} ({values}): {cause}")?;
        for &TestCase { input, expected, actual, .. } in examples {
            let (actual, expected) = (code(actual), code(expected));
            writeln!(out, "  {} ({input:#010X}) gave {actual}, not {expected}", value(input))?;
        }
    }
    if let Some(spec) = &report.matching_spec {
        writeln!(out, "\nthe codes are all those of {spec}")?;
    }
    if !report.like.is_empty() {
        let like = report.like.iter().map(|vendor| format!("`like: {vendor}`"));
        writeln!(out, "they match {}", like.collect::<Vec<_>>().join(", "))?;
    }
    Ok(())
}
