//! `picofloat info` and `picofloat list`.

use std::io::Write;
use std::num::FpCategory;

use anyhow::Result;
use minifloat_tables::reference;
use picofloat_codegen::{Format, Predefined, Spec};

pub fn info(spec: &Spec, out: &mut impl Write) -> Result<()> {
    writeln!(out, "{spec}\n")?;
    let facts =
        [layout(spec.format()), range(spec.format()), specials(spec.format()), policy(spec)];
    for (label, fact) in facts.concat() {
        writeln!(out, "{label:<19} {fact}")?;
    }
    Ok(())
}

pub fn list(out: &mut impl Write) -> Result<()> {
    writeln!(out, "{:<12} bits  {:<13} {:<46} also called", "name", "largest", "format")?;
    for Predefined { name, other_names, .. } in Predefined::ALL {
        let format = name.parse::<Spec>()?.format();
        let largest = value(reference::decode(format, format.max_code()));
        let (bits, options, others) = (format.bits(), format.to_string(), other_names.join(", "));
        let line = format!("{name:<12} {bits:>4}  {largest:<13} {options:<46} {others}");
        writeln!(out, "{}", line.trim_end())?;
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
    let fate = |input: f32| code(format, reference::encode(format, policy, input.to_bits()));
    vec![
        ("rounding", policy.rounding().to_string()),
        ("overflow", policy.overflow().to_string()),
        ("f32::MAX becomes", fate(f32::MAX)),
        ("+inf becomes", fate(f32::INFINITY)),
        ("-inf becomes", fate(f32::NEG_INFINITY)),
        ("NaN becomes", fate(f32::NAN)),
    ]
}

fn code(format: Format, code: u32) -> String {
    format!("{} ({})", value(reference::decode(format, code)), hex(format, code))
}

/// A code in as many digits as the format needs.
pub fn hex(format: Format, code: u32) -> String {
    format!("0x{code:0width$X}", width = format.bits().div_ceil(4) as usize)
}

/// The shortest decimal that names this `f32`.
pub fn value(bits: u32) -> String {
    match f32::from_bits(bits) {
        nan if nan.is_nan() && nan.is_sign_negative() => "-NaN".into(),
        number => format!("{number:?}").trim_end_matches(".0").into(),
    }
}
