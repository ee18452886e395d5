//! Cases for firmware-tests/src/bin/arithmetic.rs, from `f64` arithmetic and the reference.

use anyhow::Result;
use fastrand::Rng;
use minifloat_tables::reference;
use picofloat_codegen::Spec;

/// As in firmware-tests/probes/src/arithmetic.rs.
pub const FORMATS: [&str; 2] = ["E4M3", "Tf32"];
/// As in firmware-tests/src/bin/arithmetic.rs.
const DOT_LENGTH: usize = 64;
const DOTS: usize = 16;

type Operation = fn(f64, f64, f64) -> f64;

/// Each probe, and how many first operands it gets if not all. Products and remainders are exact in an
/// `f64`, and an inexact quotient or root is too far from any tie to round onto it.
pub const OPERATIONS: &[(&str, Operation, Option<u32>)] = &[
    ("add", |a, b, _| add(a, b), None),
    ("sub", |a, b, _| add(a, -b), None),
    ("mul", |a, b, _| a * b, None),
    ("div", |a, b, _| a / b, None),
    ("rem", |a, b, _| a % b, None),
    ("mul_add", |a, b, c| add(a * b, c), None),
    ("sqrt", |a, _, _| a.sqrt(), None),
    ("sum", |a, b, _| add(a, b), Some(8)),
    ("product", |a, b, _| a * b, Some(8)),
];

/// The sum, rounded to odd by way of Knuth's exact error.
fn add(a: f64, b: f64) -> f64 {
    let sum = a + b;
    let error = (a - (sum - (sum - a))) + (b - (sum - a));
    match sum.to_bits() & 1 {
        0 if error > 0.0 => sum.next_up(),
        0 if error < 0.0 => sum.next_down(),
        _ => sum,
    }
}

fn value(spec: &Spec, code: u32) -> f64 {
    f32::from_bits(reference::decode(spec.format(), code)).into()
}

fn encode(spec: &Spec, result: f64) -> u32 {
    let result = if result.is_nan() { f64::from_bits(0x7FF8 << 48) } else { result };
    reference::encode_f64(spec.format(), spec.policy(), result)
}

/// Each file's name and rows.
pub fn cases() -> Result<Vec<(String, Vec<[u32; 2]>)>> {
    let (mut files, mut rng) = (dots()?, Rng::with_seed(0xA217));
    for name in FORMATS {
        let spec: &Spec = &name.parse()?;
        let mask = spec.format().code_mask();
        // The stride is odd, so in a format of 8 bits 256 of these are every code.
        let codes = |count| (0..count).map(move |index: u32| (index * 0x4F1BB) & mask);
        let others: Vec<_> = codes(256).map(|b| [b, rng.u32(..=mask)]).collect();
        let values: Vec<_> = others.iter().map(|pair| pair.map(|code| value(spec, code))).collect();
        for (kind, operation, count) in OPERATIONS {
            let row = |a| {
                let results = values.iter().map(|&[b, c]| operation(value(spec, a), b, c));
                let codes = results.map(|result| encode(spec, result));
                [a, codes.fold(0, |digest: u32, code| digest.wrapping_mul(31).wrapping_add(code))]
            };
            let count = count.unwrap_or(if mask == 0xFF { 256 } else { 32 });
            files.push((format!("{name}.{kind}"), codes(count).map(row).collect()));
        }
        files.push((format!("{name}.operands"), others));
    }
    Ok(files)
}

/// Finite E4M3 and E5M2 terms, and each sum as an `f32` and as an E5M2.
fn dots() -> Result<Vec<(String, Vec<[u32; 2]>)>> {
    let (left, right): (Spec, Spec) = ("E4M3".parse()?, "E5M2".parse()?);
    let mut rng = Rng::with_seed(0xD07);
    // Below 32 on the right, every partial sum is exact in an `f64`.
    let mut code = |end: u32| rng.u32(..end) | rng.u32(..2) << 7;
    let terms: Vec<_> = (0..DOTS * DOT_LENGTH).map(|_| [code(0x7F), code(0x50)]).collect();
    let sums = terms.chunks(DOT_LENGTH).map(|terms| {
        let sum: f64 = terms.iter().map(|&[a, b]| value(&left, a) * value(&right, b)).sum();
        [(sum as f32).to_bits(), encode(&right, sum)]
    });
    Ok(vec![("DOT.sums".into(), sums.collect()), ("DOT.terms".into(), terms)])
}
