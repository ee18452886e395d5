//! Builds each conversion of a list of specs as a function of its own, from Rust or from C.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use picofloat_codegen::{Generator, Spec, Target};
use xshell::{Shell, cmd};

use super::{Core, OUT, cargo};

/// A spec, with the text that declares it.
pub struct Probe {
    pub text: String,
    pub spec: Spec,
}

impl Probe {
    pub fn new(text: String) -> Result<Self> {
        Ok(Self { spec: text.parse()?, text })
    }

    /// `spec` with `suffix` added to its name, and `options` to its options.
    pub fn variant(spec: &Spec, suffix: &str, options: &str) -> Result<Self> {
        let text = spec.to_string().replacen(' ', &format!("{suffix} "), 1);
        Self::new(text.replace(" >", &format!(", {options} >")))
    }

    /// The spec with arithmetic both ways and, if it is narrow enough, with tables both ways.
    pub fn both_methods(spec: &str) -> Result<Vec<Self>> {
        let spec: Spec = spec.parse()?;
        let mut probes = vec![Self::variant(&spec, "Compact", "decoder: compact")?];
        if spec.format().bits() <= 8 {
            probes.push(Self::variant(&spec, "Table", "encoder: table")?);
        }
        Ok(probes)
    }

    pub fn symbol(&self, function: &str) -> String {
        format!("{}_{function}", self.spec.name())
    }
}

/// How hard the compiler tries, and whether arithmetic is checked.
#[derive(Clone, Copy)]
pub struct Level {
    pub optimise: char,
    pub overflow_checks: bool,
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "O{}{}", self.optimise, if self.overflow_checks { "-checked" } else { "" })
    }
}

/// The probes' source in both languages.
pub struct Sources {
    pub dir: PathBuf,
}

impl Sources {
    pub fn write(sh: &Shell, name: &str, probes: &[Probe]) -> Result<Self> {
        let dir = sh.create_dir(Path::new(OUT).join(name))?;
        let (mut rust, mut c) = (String::new(), sh.read_file("firmware-tests/probes/probe.h")?);
        for Probe { text, spec } in probes {
            let width = spec.format().bits().next_power_of_two().max(8);
            rust += &format!("probe!({text});\n");
            c += &Generator::new(spec)?.source(Target::C);
            c += &format!("PROBE({}, {}, uint{width}_t)\n", spec.name(), spec.prefix());
        }
        // Cargo goes by the file's date.
        if !sh.read_file(dir.join("probes.rs")).is_ok_and(|old| old == rust) {
            sh.write_file(dir.join("probes.rs"), rust)?;
        }
        sh.write_file(dir.join("probes.c"), c)?;
        Ok(Self { dir })
    }

    /// Builds the Rust probes into each core's [`library`].
    pub fn build_rust(&self, sh: &Shell, cores: &[Core], level: Level) -> Result<()> {
        Ok(cargo(sh, "build", cores)?
            .args(["--package", "probes"])
            .env("PICOFLOAT_PROBES", self.dir.join("probes.rs"))
            .env("CARGO_PROFILE_RELEASE_OPT_LEVEL", level.optimise.to_string())
            .env("CARGO_PROFILE_RELEASE_OVERFLOW_CHECKS", level.overflow_checks.to_string())
            .run()?)
    }

    /// Compiles the C probes. Overflow checks become traps on signed overflow.
    pub fn build_c(&self, sh: &Shell, core: Core, level: Level) -> Result<PathBuf> {
        let (source, object) = (self.dir.join("probes.c"), self.dir.join("probes.o"));
        cmd!(sh, "clang-22 -std=c99 -ffreestanding -ffunction-sections -fdata-sections")
            .args(core.clang)
            .arg(format!("-O{}", level.optimise))
            .args(level.overflow_checks.then_some("-ftrapv"))
            .args([Path::new("-c"), &source, Path::new("-o"), &object])
            .quiet()
            .run()?;
        Ok(object)
    }
}

/// The Rust probes as last built, with `core` and the compiler's soft-float routines.
pub fn library(core: Core) -> PathBuf {
    Path::new(OUT).join(core.target).join("release/libprobes.a")
}
