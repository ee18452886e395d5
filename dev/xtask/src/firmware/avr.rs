//! AVR, where flash is an address space of its own that the generated C cannot read.

use anyhow::{Result, ensure};
use picofloat_codegen::{Generator, Target};
use xshell::{Shell, cmd};

use crate::tools;

/// avr-gcc must refuse a table in flash, which would decode to garbage, and take one in RAM.
pub fn check_sections(sh: &Shell) -> Result<()> {
    tools::debian(sh, &["gcc-avr", "avr-libc"])?;
    for (section, is_refused) in [(".progmem.data", true), (".tables", true), (".rodata.x", false)]
    {
        let spec = format!("E4M3 < section: {section:?} >");
        let header = Generator::new(&spec.parse()?)?.source(Target::C);
        let compile = cmd!(sh, "avr-gcc -mmcu=atmega328p -std=c99 -fsyntax-only -x c -");
        let output = compile.stdin(header).quiet().ignore_status().output()?;
        let errors = String::from_utf8_lossy(&output.stderr);
        ensure!(
            output.status.success() != is_refused && errors.contains("on AVR") == is_refused,
            "avr-gcc's answer to {spec} is wrong:\n{errors}"
        );
    }
    Ok(())
}
