//! The cores, and the boards on which QEMU emulates them.

use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Shell, cmd};

use super::OUT;
use crate::{cross, tools};

#[derive(Clone, Copy)]
pub struct Core {
    pub name: &'static str,
    pub target: &'static str,
    pub clang: &'static str,
    /// As in firmware-tests/memory.
    pub flash_kib: usize,
    emulator: &'static str,
    board: &'static str,
}

pub const M0: Core = Core {
    name: "M0",
    target: "thumbv6m-none-eabi",
    clang: "--target=thumbv6m-none-eabi",
    flash_kib: 256,
    emulator: "system-arm",
    board: "-M microbit",
};
const M3: Core = Core {
    name: "M3",
    target: "thumbv7m-none-eabi",
    clang: "--target=thumbv7m-none-eabi",
    flash_kib: 4096,
    emulator: "system-arm",
    board: "-M mps2-an385",
};
const M4F: Core = Core {
    name: "M4F",
    target: "thumbv7em-none-eabihf",
    clang: "--target=thumbv7em-none-eabihf -mcpu=cortex-m4",
    board: "-M mps2-an386",
    ..M3
};
const M33: Core = Core {
    name: "M33",
    target: "thumbv8m.main-none-eabihf",
    clang: "--target=thumbv8m.main-none-eabihf -mcpu=cortex-m33",
    board: "-M mps2-an505",
    ..M3
};
pub const RV32: Core = Core {
    name: "RV32",
    target: "riscv32imc-unknown-none-elf",
    clang: "--target=riscv32-none-elf -march=rv32imc",
    flash_kib: 4096,
    emulator: "system-riscv32",
    board: "-M virt -bios none",
};

pub const ALL: &[Core] = &[M0, M3, M4F, M33, RV32];
/// Those whose linked code is inspected.
pub const INSPECTED: &[Core] = &[M0, M4F, RV32];

/// How a program ended, and its log as the host decodes it.
pub struct Outcome {
    pub status: Option<i32>,
    pub log: String,
}

impl Core {
    pub fn named(name: &str) -> Result<Self, String> {
        let core = ALL.iter().find(|core| core.name.eq_ignore_ascii_case(name)).copied();
        let names: Vec<_> = ALL.iter().map(|core| core.name).collect();
        core.ok_or_else(|| format!("the cores are {}", names.join(", ")))
    }

    /// A file that Cargo has built for this core.
    pub fn artifact(self, name: &str) -> PathBuf {
        Path::new(OUT).join(self.target).join("release").join(name)
    }

    pub fn run(self, sh: &Shell, program: &str) -> Result<Outcome> {
        let elf = self.artifact(program);
        let output = cross::qemu(sh, self.emulator)?
            .args(self.board.split(' '))
            .args("-icount shift=10 -display none -monitor none -serial none".split(' '))
            .args(["-semihosting-config", "enable=on,target=native", "-kernel"])
            .arg(&elf)
            .ignore_status()
            .output()?;
        let decoder = defmt_print(sh)?;
        let log = cmd!(sh, "{decoder} -e {elf} --log-format '{s}'").stdin(output.stdout).read()?;
        let log = log + &String::from_utf8_lossy(&output.stderr);
        Ok(Outcome { status: output.status.code(), log })
    }
}

fn defmt_print(sh: &Shell) -> Result<PathBuf> {
    let package = "defmt-print@1.2.0";
    let root = tools::install_once(sh, "defmt-print", package, |root| {
        // Unoptimised, it builds in a third of the time and is still quick.
        Ok(cmd!(sh, "cargo install --quiet --debug --locked {package} --root {root}").run()?)
    })?;
    Ok(root.join("bin/defmt-print"))
}
