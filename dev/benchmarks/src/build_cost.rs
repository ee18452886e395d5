//! What a `minifloat!` call adds to a user's debug build, beside the time that the half crate takes.

use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use picofloat_benchmarks::race::median;
use picofloat_benchmarks::report::{Report, Target};
use xshell::{Shell, cmd};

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
    let half = median((0..ROUNDS).map(|_| rebuild(&sh, "half")).collect::<Result<_>>()?);
    report.section("Debug build, default features", "milliseconds");
    report.figure("the half crate alone", half);
    let name = format!("a minifloat! call, mean of {CALLS}");
    report.ratio(&name, added, ("half", half), Target::Under(0.175));
    Ok(())
}

/// The milliseconds that a library of `calls` different 8-bit formats takes to build afresh.
fn build(sh: &Shell, calls: usize) -> Result<f64> {
    let call = |bias| format!("picofloat::minifloat!(pub F{bias} < e:4, m:3, bias:{bias} >);\n");
    sh.write_file("src/lib.rs", (0..calls).map(call).collect::<String>())?;
    rebuild(sh, "scratch")
}

fn rebuild(sh: &Shell, package: &str) -> Result<f64> {
    cmd!(sh, "cargo clean --quiet --package {package}").quiet().run()?;
    let start = Instant::now();
    cmd!(sh, "cargo build --quiet --package {package}").quiet().run()?;
    Ok(start.elapsed().as_secs_f64() * 1e3)
}
