//! `picofloat info` and `picofloat list`.

mod checkpoint;
mod json;
mod parts;

use std::io::Write;
use std::num::FpCategory;

use anyhow::{Result, anyhow};
use minifloat_tables::reference;
use picofloat_codegen::{BlockSpec, Format, Predefined, Spec};
use picofloat_files::AnySpec;
use serde_json::Value;

use crate::terminal;
use parts::Parts;

const INFO_EXAMPLES: &str = "\
Examples:
  picofloat info e4m3
  picofloat info mxfp4
  picofloat info SmolLM2-nvfp4/
  picofloat info 'Lux < e:4, m:4, bias:3, unsigned, finite >' --json";

const LIST_EXAMPLES: &str = "\
Examples:
  picofloat list
  picofloat list --json";

#[derive(clap::Args)]
#[command(after_help = INFO_EXAMPLES)]
pub struct InfoArguments {
    /// A predefined name such as e4m3, a block format such as mxfp4, or a spec in quotes
    /// Or the path of a model's folder, a .safetensors file or a .gguf file
    #[arg(verbatim_doc_comment)]
    spec: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
#[command(after_help = LIST_EXAMPLES)]
pub struct ListArguments {
    /// Print JSON, with all that `info --json` says of each
    #[arg(long)]
    json: bool,
}

pub fn info(arguments: &InfoArguments, out: &mut impl Write) -> Result<()> {
    let spec = arguments.spec.parse();
    if spec.is_err() && checkpoint::is_path(&arguments.spec) {
        return checkpoint::info(&arguments.spec, arguments.json, out);
    }
    let is_word = !arguments.spec.contains('<');
    let hint = if is_word { "\nnor is there a file or folder of that name" } else { "" };
    let explain = |error| anyhow!("{error}{hint}");
    let (title, facts, json) = match spec.map_err(explain)? {
        AnySpec::Blocks(spec) => {
            let Parts { element, scale, span } = Parts::of(spec.format());
            let facts = vec![("element", element), ("scale", scale), ("shared by", span)];
            (spec.definition(), facts, json::blocks(&spec))
        }
        AnySpec::Elements(spec) => {
            let format = spec.format();
            let facts = [layout(format), range(format), specials(format), policy(&spec)];
            (spec.to_string(), facts.concat(), json::elements(&spec))
        }
    };
    if arguments.json {
        return terminal::json(&json, out);
    }
    writeln!(out, "{title}\n")?;
    for (label, fact) in facts {
        writeln!(out, "{label:<19} {fact}")?;
    }
    Ok(())
}

pub fn list(arguments: &ListArguments, out: &mut impl Write) -> Result<()> {
    let specs = Predefined::ALL.iter().map(|known| Ok((known.name.parse()?, known.other_names)));
    let specs = specs.collect::<Result<Vec<(Spec, _)>>>()?;
    if arguments.json {
        let elements = Value::from_iter(specs.iter().map(|(spec, other_names)| {
            let mut json = json::elements(spec);
            json["other_names"] = (*other_names).into();
            json
        }));
        let blocks = Value::from_iter(BlockSpec::all().map(|spec| json::blocks(&spec)));
        return terminal::json(&serde_json::json!({ "formats": elements, "blocks": blocks }), out);
    }
    writeln!(out, "{:<12} bits  {:<13} {:<46} also called", "name", "largest", "format")?;
    for (spec, other_names) in specs {
        let (name, format) = (spec.name(), spec.format());
        let largest = value_of(format, format.max_code());
        let (bits, options, others) = (format.bits(), format.to_string(), other_names.join(", "));
        let line = format!("{name:<12} {bits:>4}  {largest:<13} {options:<46} {others}");
        writeln!(out, "{}", line.trim_end())?;
    }
    writeln!(out, "\n{:<12} {:<8} {:<6} shared by", "block format", "element", "scale")?;
    for spec in BlockSpec::all() {
        let Parts { element, scale, span } = Parts::of(spec.format());
        writeln!(out, "{spec:<12} {element:<8} {scale:<6} {span}")?;
    }
    Ok(())
}

type Facts = Vec<(&'static str, String)>;

fn layout(format: Format) -> Facts {
    let (e, m) = (format.exponent_bits() as usize, format.mantissa_bits() as usize);
    let sign = if format.is_signed() { "S " } else { "" };
    let fields = format!("{sign}{} {}", "E".repeat(e), "M".repeat(m));
    let digits = (m + 1) as f64 * 2_f64.log10();
    vec![
        (
            "layout",
            format!("{} ({} bits, bias {})", fields.trim_end(), format.bits(), format.bias()),
        ),
        ("significant bits", format!("{} (about {digits:.1} decimal digits)", m + 1)),
        ("relative step", format!("at most 1/{} among normal values", 1 << m)),
    ]
}

fn range(format: Format) -> Facts {
    let subnormal = if format.min_normal_code() > 1 { code(format, 1) } else { "none".into() };
    vec![
        ("largest", code(format, format.max_code())),
        ("smallest normal", code(format, format.min_normal_code())),
        ("smallest subnormal", subnormal),
    ]
}

fn specials(format: Format) -> Facts {
    let codes_of = |category| {
        let codes: Vec<u32> =
            (0..=format.code_mask()).filter(|&code| format.classify(code) == category).collect();
        let runs = codes.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
            [first, .., last] => format!("{} to {}", hex(format, *first), hex(format, *last)),
            _ => hex(format, run[0]),
        });
        if codes.is_empty() { "none".into() } else { runs.collect::<Vec<_>>().join(", ") }
    };
    vec![
        ("zero", codes_of(FpCategory::Zero)),
        ("infinity", codes_of(FpCategory::Infinite)),
        ("NaN", codes_of(FpCategory::Nan)),
    ]
}

fn policy(spec: &Spec) -> Facts {
    let (format, policy) = (spec.format(), spec.policy());
    let result = |input: f32| code(format, reference::encode(format, policy, input.to_bits()));
    vec![
        ("rounding", policy.rounding().to_string()),
        ("overflow", policy.overflow().to_string()),
        ("f32::MAX becomes", result(f32::MAX)),
        ("+inf becomes", result(f32::INFINITY)),
        ("-inf becomes", result(f32::NEG_INFINITY)),
        ("NaN becomes", result(f32::NAN)),
    ]
}

fn code(format: Format, code: u32) -> String {
    format!("{} ({})", value_of(format, code), hex(format, code))
}

/// A code in as many digits as the format needs.
pub fn hex(format: Format, code: u32) -> String {
    format!("0x{code:0width$X}", width = format.bits().div_ceil(4) as usize)
}

/// Bits above the format's width are ignored.
pub fn value_of(format: Format, code: u32) -> String {
    value(reference::decode(format, code & format.code_mask()))
}

/// The shortest decimal that names this `f32`.
pub fn value(bits: u32) -> String {
    match f32::from_bits(bits) {
        nan if nan.is_nan() && nan.is_sign_negative() => "-NaN".into(),
        number => format!("{number:?}").trim_end_matches(".0").into(),
    }
}
