//! Firmware: what the linked code holds, and what it does under QEMU.

mod image;
mod inspect;
mod probes;

use anyhow::Result;
use xshell::{Cmd, Shell, cmd};

pub use self::inspect::run as inspect;
use crate::cross;

/// Where specs, objects and disassembly are left.
const OUT: &str = "target/firmware";

/// An instruction set.
#[derive(Clone, Copy, PartialEq)]
struct Core {
    name: &'static str,
    target: &'static str,
    clang: &'static [&'static str],
}

const M0: Core = Core {
    name: "Cortex-M0",
    target: "thumbv6m-none-eabi",
    clang: &["--target=thumbv6m-none-eabi"],
};
const M4F: Core = Core {
    name: "Cortex-M4F",
    target: "thumbv7em-none-eabihf",
    clang: &["--target=thumbv7em-none-eabihf", "-mcpu=cortex-m4"],
};
const RV32: Core = Core {
    name: "RV32IMC",
    target: "riscv32imc-unknown-none-elf",
    clang: &["--target=riscv32-none-elf", "-march=rv32imc"],
};

/// The cores whose linked code is inspected.
const INSPECTED: &[Core] = &[M0, M4F, RV32];

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    part: Part,
}

#[derive(clap::Subcommand)]
enum Part {
    /// Prove from linked code that conversions have no branch, panic or floating point.
    Inspect(inspect::Args),
}

pub fn run(sh: &Shell, Args { part }: Args) -> Result<()> {
    match part {
        Part::Inspect(args) => inspect(sh, args),
    }
}

/// A Cargo command in the firmware's workspace, for these cores.
fn cargo<'a>(sh: &'a Shell, subcommand: &str, cores: &[Core]) -> Result<Cmd<'a>> {
    let mut cargo = cmd!(sh, "cargo {subcommand} --quiet --release --target-dir {OUT}")
        .args(["--manifest-path", "firmware-tests/Cargo.toml"])
        // The counts and proofs are of the default flags.
        .env_remove("RUSTFLAGS")
        .quiet();
    for core in cores {
        cargo = cargo.args(cross::target_arguments(sh, core.target)?);
    }
    Ok(cargo)
}
