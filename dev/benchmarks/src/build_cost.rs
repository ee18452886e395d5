//! What a `minifloat!` call adds to a user's debug build.

use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::race::median;
use crate::report::{Report, Target};

const CALLS: usize = 20;
const ROUNDS: usize = 3;
const MANIFEST: &str = include_str!("scratch.toml");

pub fn run(scratch: &Path, report: &mut Report) -> Result<()> {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let sh = Shell::new()?;
    sh.change_dir(sh.create_dir(scratch)?);
    sh.write_file("Cargo.toml", MANIFEST.replace("CHECKOUT", &checkout.to_string_lossy()))?;
    sh.copy_file(checkout.join("Cargo.lock"), "Cargo.lock")?;

    // Builds the dependencies, which are not what is measured.
    build(&sh, 0)?;
    let added = (0..ROUNDS).map(|_| Ok((build(&sh, CALLS)? - build(&sh, 0)?) / CALLS as f64));
    let added = median(added.collect::<Result<_>>()?);
    report.section("Debug build, default features", "milliseconds");
    report.absolute(&format!("a minifloat! call, mean of {CALLS}"), added, Target::Under(75.0));
    Ok(())
}

/// The milliseconds that a library of `calls` different 8-bit formats takes to build afresh.
fn build(sh: &Shell, calls: usize) -> Result<f64> {
    let call = |bias| format!("picofloat::minifloat!(pub F{bias} < e:4, m:3, bias:{bias} >);\n");
    sh.write_file("src/lib.rs", (0..calls).map(call).collect::<String>())?;
    cmd!(sh, "cargo clean --quiet --package scratch").quiet().run()?;
    let start = Instant::now();
    cmd!(sh, "cargo build --quiet").quiet().run()?;
    Ok(start.elapsed().as_secs_f64() * 1e3)
}
