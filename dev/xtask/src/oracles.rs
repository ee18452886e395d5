//! Runs the Python in `dev/oracles/`.

use std::path::PathBuf;

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::tools;

/// An interpreter that has the oracles and the linters.
pub fn python(sh: &Shell) -> Result<PathBuf> {
    tools::python(sh, "oracles", "dev/oracles/requirements.txt")
}

/// Builds the CLI, from which the oracles read the golden table.
pub fn cli(sh: &Shell) -> Result<PathBuf> {
    // Naming a test gives the dependencies the features that `cargo test` has already built.
    cmd!(sh, "cargo build --profile test --bin picofloat --test generate").run()?;
    // Cargo puts the CLI beside this program, wherever the target folder is.
    Ok(std::env::current_exe()?.with_file_name("picofloat"))
}

/// Holds the golden table, as the CLI prints it, to each oracle.
pub fn check(sh: &Shell) -> Result<()> {
    let (python, cli) = (python(sh)?, cli(sh)?);
    Ok(cmd!(sh, "{python} dev/oracles/check.py {cli}").run()?)
}
