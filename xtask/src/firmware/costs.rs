//! Exact instruction counts and flash, beside the peers', against the targets and a snapshot.

use std::collections::HashMap;
use std::fmt;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use xshell::{Shell, cmd};

use super::cores::{self, Core};
use super::probes::{self, Level, Probe, Sources};
use super::{cargo, image, programs};

const SNAPSHOT: &str = "firmware-tests/costs.txt";
const PEERS: &[&str] = &["Float8", "Microfloat"];

/// Counts instructions under QEMU, and weighs each function linked alone.
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench firmware")]
struct Args {
    /// Fail if a target is missed.
    #[arg(long)]
    check: bool,
    /// Rewrite the snapshot that CI compares with.
    #[arg(long)]
    bless: bool,
    /// Measure the M0 alone, which is all that the targets need.
    #[arg(long, conflicts_with = "bless")]
    m0: bool,
}

/// What one function costs on one core.
#[derive(Clone, Copy)]
struct Cost {
    mean: f64,
    worst: u32,
    /// Code, tables and soft-float routines.
    bytes: u32,
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { mean, worst, bytes } = *self;
        let mean = if mean == f64::from(worst) { String::new() } else { format!("{mean:.0}/") };
        write!(f, "{:>9} {bytes:>5}", format!("{mean}{worst}"))
    }
}

/// One function, and its cost on each core measured. The M0 is first.
struct Row {
    format: String,
    call: &'static str,
    is_narrow: bool,
    costs: Vec<Cost>,
}

pub fn bench(sh: &Shell, arguments: &[String]) -> Result<()> {
    let Args { check, bless, m0 } = Args::parse_from(arguments);
    let cores = if m0 { &[cores::M0] } else { cores::ALL };
    let (ours, peers) = measure(sh, cores, PEERS)?;
    println!("{}", table(cores, ours.iter().chain(&peers)));
    if bless {
        sh.write_file(SNAPSHOT, table(cores, &ours))?;
    }
    let misses = judge(&ours, &peers)?;
    println!("\nTargets missed: {misses}");
    ensure!(!check || misses == 0, "not every target was met");
    Ok(())
}

/// Fails if any cost differs from the snapshot's.
pub fn compare(sh: &Shell) -> Result<()> {
    let measured = table(cores::ALL, &measure(sh, cores::ALL, &[])?.0);
    cmd!(sh, "diff --unified {SNAPSHOT} -").stdin(measured).quiet().run().context(
        "the costs have changed, as they may with a new compiler; \
         `cargo xtask bench firmware --bless` records them",
    )
}

/// Our rows, and the peers'.
fn measure(sh: &Shell, cores: &[Core], peers: &[&str]) -> Result<(Vec<Row>, Vec<Row>)> {
    let features = if peers.is_empty() { "" } else { "peers" };
    let sources = programs::prepare(sh, cores)?;
    cargo(sh, "build", cores)?.args(["--bin=costs", "--features", features]).run()?;
    sources.build_rust(sh, cores, Level::RELEASE, features)?;
    let costs = cores.iter().map(|&core| costs_by_symbol(sh, &sources, core));
    let costs = costs.collect::<Result<Vec<_>>>()?;

    let row = |name: &str, is_narrow, (function, call)| {
        let symbol = format!("{name}_{function}");
        let costs = costs.iter().map(|costs| costs.get(&symbol).copied()).collect::<Option<_>>();
        let costs = costs.with_context(|| format!("{symbol} was not counted"))?;
        Ok(Row { format: name.trim_end_matches("Twin").to_owned(), call, is_narrow, costs })
    };
    let ours = sources.probes.iter().flat_map(|probe| {
        calls(probe).into_iter().map(|call| row(probe.spec.name(), probe.is_narrow(), call))
    });
    let calls = [("from_f32", "encoder"), ("to_f32", "decoder")];
    let peers = peers.iter().flat_map(|peer| calls.map(|call| row(peer, true, call)));
    Ok((ours.collect::<Result<_>>()?, peers.collect::<Result<_>>()?))
}

/// A probe's functions, and what the report calls each.
fn calls(probe: &Probe) -> Vec<(&'static str, &'static str)> {
    if probe.spec.name().ends_with("Twin") {
        return vec![("from_f32", "table encoder"), ("to_f32", "compact decoder")];
    }
    let decoder = if probe.is_narrow() { "table decoder" } else { "compact decoder" };
    vec![("from_f32", "compact encoder"), ("to_f32", decoder)]
}

fn costs_by_symbol(sh: &Shell, sources: &Sources, core: Core) -> Result<HashMap<String, Cost>> {
    let outcome = core.run(sh, "costs")?;
    ensure!(outcome.status == Some(0), "counting failed on {}:\n{}", core.name, outcome.log);
    let mut costs = HashMap::new();
    for line in outcome.log.lines() {
        let (symbol, counts) =
            line.split_once(" [").with_context(|| format!("no counts: {line}"))?;
        let counts = counts.trim_end_matches(']').split(", ").map(str::parse);
        let counts = counts.collect::<Result<Vec<u32>, _>>()?;
        let elf = sources.dir.join("alone.elf");
        image::link(sh, &[probes::library(core)], &[symbol], &elf)?;
        let cost = Cost {
            mean: f64::from(counts.iter().sum::<u32>()) / counts.len() as f64,
            worst: counts.iter().copied().max().unwrap_or_default(),
            bytes: image::sections(sh, &elf)?.values().sum(),
        };
        costs.insert(symbol.to_owned(), cost);
    }
    Ok(costs)
}

fn table<'a>(cores: &[Core], rows: impl IntoIterator<Item = &'a Row>) -> String {
    let mut text = format!(
        "Instructions a call (mean/worst where it varies), and bytes of flash\n\n{:28}",
        ""
    );
    text.extend(cores.iter().map(|core| format!("{:>16}", core.name)));
    for Row { format, call, costs, .. } in rows {
        text += &format!("\n{format:12}{call:16}");
        text.extend(costs.iter().map(|cost| format!(" {cost}")));
    }
    text + "\n"
}

/// Prints each target beside its figure, and counts the misses.
fn judge(ours: &[Row], peers: &[Row]) -> Result<usize> {
    let cost = |format: &str, call: &str| {
        let row = ours.iter().chain(peers).find(|row| row.format == format && row.call == call);
        row.map(|row| row.costs[0]).with_context(|| format!("{format} has no {call}"))
    };
    let mut misses = 0;
    let mut target = |name: String, figure: u32, limit: f64| {
        let met = f64::from(figure) <= limit;
        misses += usize::from(!met);
        let verdict = if met { "met" } else { "MISSED" };
        println!("  {name:<62} {figure:>4}  at most {limit:<6.1} {verdict}");
    };

    println!("Targets on the M0");
    for (call, instructions, bytes) in [
        ("table encoder", Some(21.0), 1050.0),
        ("compact encoder", Some(42.0), 100.0),
        ("table decoder", Some(7.0), 540.0),
        ("compact decoder", None, 100.0),
    ] {
        let e4m3 = cost("E4M3", call)?;
        target(format!("E4M3 {call}, bytes"), e4m3.bytes, bytes);
        if let Some(limit) = instructions {
            target(format!("E4M3 {call}, instructions"), e4m3.worst, limit);
        }
        // Each format that misses the bound, or else the one that comes nearest to it.
        let limit = 1.5 * instructions.unwrap_or(e4m3.worst.into());
        let mut others: Vec<_> = ours.iter().filter(|r| r.is_narrow && r.call == call).collect();
        others.sort_by_key(|row| std::cmp::Reverse(row.costs[0].worst));
        let over = others.iter().filter(|row| f64::from(row.costs[0].worst) > limit).count();
        for row in others.iter().take(over.max(1)) {
            target(format!("{} {call}, 1.5 times E4M3's", row.format), row.costs[0].worst, limit);
        }
    }
    let quarter = cost("Float8", "encoder")?.mean / 4.0;
    let name = "E4M3 table encoder, a quarter of float8's mean";
    target(name.into(), cost("E4M3", "table encoder")?.worst, quarter);
    Ok(misses)
}
