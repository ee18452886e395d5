//! Builds the peers, and runs a benchmark beside them.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::{blocks, conformance, tools};

#[derive(clap::Args)]
pub struct Args {
    /// The suite (`slices`, `conversions`, `blocks`, `arithmetic`, `firmware`, `gpu` or `cli`),
    /// and `--check` to fail on a miss.
    #[arg(required = true, allow_hyphen_values = true)]
    arguments: Vec<String>,
}

pub fn run(sh: &Shell, Args { arguments }: Args) -> Result<()> {
    match arguments[0].as_str() {
        "firmware" => crate::firmware::bench(sh, &arguments),
        "cli" => crate::files::bench(sh, &arguments[1..]),
        "gpu" => crate::gpu::bench(sh, &arguments[1..]),
        _ => beside_peers(sh, &arguments),
    }
}

fn beside_peers(sh: &Shell, arguments: &[String]) -> Result<()> {
    let cache = tools::cache_dir()?;
    let target = cache.join("peers-target");
    // The peers get the instructions at build time; picofloat has to find them at run time.
    cmd!(sh, "cargo build --release --locked --manifest-path dev/benchmarks/peers/Cargo.toml")
        .env("RUSTFLAGS", "-C target-cpu=x86-64-v3")
        .env("CARGO_TARGET_DIR", &target)
        .run()?;
    let peers = target.join(format!("release/{DLL_PREFIX}peers{DLL_SUFFIX}"));
    let scratch = cache.join("bench-scratch");
    let needs_pytorch = arguments.iter().any(|argument| argument == "conversions");
    let needs_ggml = arguments.iter().any(|argument| argument == "blocks");
    let mut run = cmd!(sh, "cargo run --release --package picofloat-benchmarks -- {arguments...}");
    if needs_pytorch {
        let library =
            conformance::pytorch(sh)?.join(format!("lib/{DLL_PREFIX}torch_cpu{DLL_SUFFIX}"));
        run = run.arg("--pytorch").arg(library).env("OMP_NUM_THREADS", "1");
    }
    if needs_ggml {
        run = run.arg("--ggml").arg(blocks::ggml(sh)?);
    }
    Ok(run.arg("--peers").arg(peers).arg("--scratch").arg(scratch).run()?)
}

/// Shows that the harness catches a wrong output and a missed target. It builds no peer.
pub fn test(sh: &Shell) -> Result<()> {
    Ok(cmd!(sh, "cargo test -p picofloat-benchmarks").run()?)
}
