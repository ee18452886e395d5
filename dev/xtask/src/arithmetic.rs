//! Holds the arithmetic to MPFR.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::tools;

#[derive(clap::Args)]
pub struct Args {
    /// The formats to try, by their names in dev/oracles/arithmetic/src/formats.rs; all by default.
    formats: Vec<String>,
}

pub fn run(sh: &Shell, Args { formats }: Args) -> Result<()> {
    let python = tools::python(sh, "mpfr", "dev/oracles/arithmetic/requirements.txt")?;
    let cargo = cmd!(sh, "cargo run --release --locked --target-dir target/mpfr");
    let driver = cargo.args(["--manifest-path", "dev/oracles/arithmetic/Cargo.toml", "--"]);
    Ok(driver.arg(python).args(formats).run()?)
}
