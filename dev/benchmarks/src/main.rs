//! picofloat beside its peers. `cargo xtask bench` builds the peers and runs this.

mod arithmetic;
mod blocks;
mod build_cost;
mod chart;
mod conversions;
mod ggml;
mod peers;
mod pytorch;
mod race;
mod report;
mod slices;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};

use crate::ggml::Ggml;
use crate::peers::Peers;
use crate::pytorch::PyTorch;
use crate::report::Report;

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
    /// The built library of peers.
    #[arg(long, hide = true)]
    peers: PathBuf,
    /// PyTorch's CPU library.
    #[arg(long, hide = true)]
    pytorch: Option<PathBuf>,
    /// The folder of ggml's libraries.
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
    let peers = Peers::load(&args.peers)?;
    let mut report = Report::default();
    match args.suite {
        Suite::Slices => {
            slices::run(&peers, &mut report)?;
            build_cost::run(&args.scratch, &mut report)?;
        }
        Suite::Conversions => {
            let pytorch = PyTorch::load(&args.pytorch.context("this suite needs PyTorch")?)?;
            conversions::run(&peers, &pytorch, &mut report)?;
        }
        Suite::Blocks => {
            let ggml = Ggml::load(&args.ggml.context("this suite needs ggml")?)?;
            blocks::run(&peers, &ggml, args.chart.as_deref(), &mut report)?;
        }
        Suite::Arithmetic => arithmetic::run(&peers, &mut report)?,
    }
    let misses = report.misses();
    println!("\nTargets missed: {misses}");
    ensure!(!args.check || misses == 0, "not every target was met");
    Ok(())
}
