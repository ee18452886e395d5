//! The differential tests again, in a process that flushes subnormals to zero from its start.

use anyhow::{Result, ensure};
use xshell::{Cmd, Shell, cmd};

/// With the flags that `cargo test` and the `features` step build them with, so nothing is rebuilt.
pub fn test(sh: &Shell) -> Result<()> {
    let plain = ["blocks", "codec", "lut", "slices", "slices_options", "stochastic", "types"];
    run(cmd!(sh, "cargo test"), &plain, &["each_macro_error"])?;
    let with_features = ["arithmetic", "numbers", "threads", "upstream"];
    run(cmd!(sh, "cargo test -p picofloat --all-features"), &with_features, &[])
}

/// Gives `cargo test` these test programs, less the `skipped` tests. Each must say that it flushes.
pub fn run(cargo_test: Cmd, programs: &[&str], skipped: &[&str]) -> Result<()> {
    let output = cargo_test
        .args(programs.iter().map(|program| format!("--test={program}")))
        .args(["--quiet", "--"])
        .args(skipped.iter().map(|test| format!("--skip={test}")))
        .env("PICOFLOAT_TEST_FLUSH", "1")
        .ignore_status()
        .output()?;
    let printed = String::from_utf8_lossy(&output.stdout);
    print!("{printed}");
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let flushing = printed.matches("subnormals are flushed").count();
    ensure!(flushing == programs.len(), "only {flushing} of {programs:?} flushed subnormals");
    Ok(())
}
