//! picofloat beside its peers. `cargo xtask bench` builds the peers and runs this.

mod arithmetic;
mod blocks;
mod build_cost;
mod chart;
mod cliffs;
mod conversions;
mod ggml;
mod peers;
mod products;
mod pytorch;
mod search;
mod slices;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};
use picofloat::__private::Level;
use picofloat_benchmarks::report::Report;

use crate::ggml::Ggml;
use crate::peers::Peers;
use crate::pytorch::PyTorch;

/// Measures on one thread, checks every output, and prints each figure beside its target.
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench")]
struct Args {
    suite: Suite,
    /// Fail if a target is missed.
    #[arg(long)]
    check: bool,
    /// Draw the chart of the `blocks` suite, as SVG, in this file.
    #[arg(long)]
    chart: Option<PathBuf>,
    /// The CPU that the peers are built for, to which picofloat is held.
    #[arg(long, hide = true)]
    cpu: String,
    /// The built library of peers.
    #[arg(long, hide = true)]
    peers: PathBuf,
    /// PyTorch's CPU library.
    #[arg(long, hide = true)]
    pytorch: Option<PathBuf>,
    /// The built library of ggml.
    #[arg(long, hide = true)]
    ggml: Option<PathBuf>,
    /// A folder for scratch builds, outside any workspace.
    #[arg(long, hide = true)]
    scratch: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum Suite {
    /// Encoding and decoding slices, and what a `minifloat!` call adds to a build.
    Slices,
    /// f16 and bf16, packed FP4 and FP6, scales, and stochastic rounding.
    Conversions,
    /// Quantising, dequantising and multiplying MX, NVFP4 and FP8 blocks.
    Blocks,
    /// Adding and multiplying E4M3 values, and dot products.
    Arithmetic,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let level = match args.cpu.as_str() {
        "x86-64-v3" => Level::Avx2,
        "x86-64-v4" => Level::Avx512,
        _ => Level::current(),
    };
    ensure!(level.is_available(), "this machine cannot run code for {}", args.cpu);
    println!("\n==== picofloat at {level:?}, and its peers built for {}", args.cpu);
    level.force(|| run(args))
}

fn run(args: Args) -> Result<()> {
    let peers = Peers::load(&args.peers)?;
    let mut report = Report::default();
    match args.suite {
        Suite::Slices => {
            slices::run(&peers, &mut report)?;
            cliffs::run(&peers, &mut report)?;
            build_cost::run(&args.scratch, &mut report)?;
        }
        Suite::Conversions => {
            let pytorch = PyTorch::load(&args.pytorch.context("this suite needs PyTorch")?)?;
            conversions::run(&peers, &pytorch, &mut report)?;
        }
        Suite::Blocks => {
            let ggml = Ggml::load(&args.ggml.context("this suite needs ggml")?)?;
            blocks::run(&peers, &ggml, args.chart.as_deref(), &mut report)?;
            products::run(&ggml, &mut report)?;
            search::run(&mut report)?;
        }
        Suite::Arithmetic => arithmetic::run(&peers, &mut report)?,
    }
    report.finish(args.check)
}
