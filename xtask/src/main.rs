//! Tool set-up, CI, sweeps and benchmarks: `cargo xtask --help`.

mod bench;
mod ci;
mod cross;
mod firmware;
mod tools;

use anyhow::Result;
use clap::Parser;
use xshell::Shell;

/// picofloat's development tasks. Each installs the tools that it needs.
#[derive(Parser)]
enum Task {
    /// Run every check that `cargo test` does not.
    Ci(ci::Args),
    /// Measure speed beside the peers, against the targets.
    Bench(bench::Args),
    /// Inspect linked firmware, and run it under QEMU.
    Firmware(firmware::Args),
}

fn main() -> Result<()> {
    let task = Task::parse();
    let sh = Shell::new()?;
    sh.change_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."));
    match task {
        Task::Ci(args) => ci::run(&sh, args),
        Task::Bench(args) => bench::run(&sh, args),
        Task::Firmware(args) => firmware::run(&sh, args),
    }
}
