//! Instructions a value in each kernel's main loop. They are not cycles.

use anyhow::{Result, bail, ensure};
use picofloat_codegen::Target;
use xshell::Shell;

use super::build::{Build, NATIVE};
use super::files::{DEFAULTS, File};
use super::{DRIVERS, assembly, inspect};

const PORTABLE_TARGET: f64 = 14.0;
const NATIVE_TARGET: f64 = 6.0;

/// An architecture, a kernel, and the kernel of `header.cu` that does the same work.
const ROWS: &[(&str, &str, Option<&str>)] = &[
    ("sm_90", "e4m3_encode", Some("header_e4m3_encode")),
    ("sm_90", "e5m2_encode", Some("header_e5m2_encode")),
    ("sm_90", "e4m3fnuz_encode", None),
    ("sm_90", "e5m2fnuz_encode", None),
    ("sm_90", "e4m3_decode", Some("header_e4m3_decode")),
    ("sm_90", "e5m2_decode", Some("header_e5m2_decode")),
    ("sm_90", "e2m1_encode_packed", Some("header_e2m1_encode")),
    ("sm_90", "mxfp4_quantize", None),
    ("sm_90", "mxfp4_dequantize", None),
    ("sm_100a", "mxfp4_quantize", None),
    ("sm_100a", "mxfp4_dequantize", None),
];

pub fn bench(sh: &Shell, arguments: &[String]) -> Result<()> {
    let is_check = match arguments {
        [] => false,
        [flag] if flag == "--check" => true,
        _ => bail!("`bench gpu` takes only --check"),
    };
    let files = DEFAULTS.iter().map(|entry| File::new(entry, &[], Target::Cuda));
    let files = files.collect::<Result<Vec<_>>>()?;
    let ours: String = files.iter().map(|file| file.source.as_str()).collect();
    let header = ours.clone() + &sh.read_file(format!("{DRIVERS}/header.cu"))?;

    println!("| Architecture | Kernel | Portable | Native | NVIDIA's header |");
    println!("|---|---|---|---|---|");
    let mut misses = Vec::new();
    for rows in ROWS.chunk_by(|a, b| a.0 == b.0) {
        let architecture = rows[0].0;
        let portable = Build::new(architecture, &[]).disassemble(sh, &header)?;
        let native = Build::new(architecture, &[NATIVE]).disassemble(sh, &ours)?;
        for &(_, name, peer) in rows {
            let kernel = format!("{name}_kernel");
            let counts = per_value(&portable, &kernel)?;
            let is_native = inspect::has(inspect::code(&native, &kernel)?, &["F2FP"]);
            let native_counts = is_native.then(|| per_value(&native, &kernel)).transpose()?;
            let peer = peer.map(|peer| per_value(&portable, peer)).transpose()?;
            let cells = [Some(counts), native_counts, peer].map(cell).join(" | ");
            println!("| {architecture} | `{name}` | {cells} |");
            let is_over = counts[1] > PORTABLE_TARGET
                || native_counts.is_some_and(|[usual, _]| usual > NATIVE_TARGET);
            misses.extend((name.ends_with("_encode") && is_over).then_some(name));
        }
    }
    println!("\nTargets for FP8 encode: {PORTABLE_TARGET} portable, {NATIVE_TARGET} native.");
    println!("Missed: {}.", if misses.is_empty() { "none".into() } else { misses.join(", ") });
    ensure!(!is_check || misses.is_empty(), "a target was missed");
    Ok(())
}

fn cell(counts: Option<[f64; 2]>) -> String {
    match counts {
        None => "-".into(),
        Some([least, most]) if least == most => format!("{least:.1}"),
        Some([least, most]) => format!("{least:.1} ({most:.1})"),
    }
}

/// By the shortest way round the loop and by the longest. Each wide access holds four `f32`s.
fn per_value(assembly: &assembly::Assembly, kernel: &str) -> Result<[f64; 2]> {
    let access = if kernel.contains("_de") { "STG.E.128" } else { "LDG.E.128" };
    let code = inspect::code(assembly, kernel)?;
    let ways = assembly::ways_round(code, access)?;
    let count = |way: &[&str], start| way.iter().filter(|name| name.starts_with(start)).count();
    ensure!(
        !inspect::has(code, &["F2FP"]) || count(&ways[0], "F2FP") >= 2 * count(&ways[0], access),
        "the shortest way through {kernel} is not the native one"
    );
    Ok(ways.map(|way| way.len() as f64 / (4 * count(&way, access)) as f64))
}
