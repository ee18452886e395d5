//! Other instruction sets: Rust's library for a target, and QEMU to run its code.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Cmd, Shell, cmd};

use crate::tools;

const QEMU_PACKAGES: &[&str] = &["qemu-system-arm", "qemu-system-misc"];

/// Installs a target if need be, and gives the arguments that make Cargo build for it.
pub fn target_arguments(sh: &Shell, target: &str) -> Result<Vec<String>> {
    let mut arguments = vec![format!("--target={target}")];
    let library = cmd!(sh, "rustc --print target-libdir --target {target}").read()?;
    if !sh.path_exists(library) && cmd!(sh, "rustup target add {target}").run().is_err() {
        let sysroot = build_sysroot(sh, target)?;
        arguments.push(format!("--config=target.{target:?}.rustflags=['--sysroot', {sysroot:?}]"));
    }
    Ok(arguments)
}

/// Builds `core` and `alloc` from source, for a toolchain that rustup cannot extend.
fn build_sysroot(sh: &Shell, target: &str) -> Result<PathBuf> {
    let version = cmd!(sh, "rustc --version").read()?;
    let release = version.split(' ').nth(1).context("rustc printed no version")?;
    tools::install_once(sh, &format!("sysroot-{target}"), &version, |sysroot| {
        let source = tools::conda(sh, "rust-src", &[&format!("rust-src={release}")])?;
        let _in_source = sh.push_dir(source.join("lib/rustlib/src/rust/library"));
        let build = sysroot.join("build");
        cmd!(sh, "cargo build --locked --profile dist --target {target} --target-dir {build}")
            .args(["--package", "alloc", "--features", "compiler-builtins-mem"])
            .env("RUSTC_BOOTSTRAP", "1")
            .env("RUSTFLAGS", "-Zforce-unstable-if-unmarked --cap-lints=warn")
            .run()?;
        let library = sh.create_dir(sysroot.join("lib/rustlib").join(target))?.join("lib");
        std::fs::rename(build.join(target).join("dist/deps"), library)?;
        Ok(sh.remove_path(build)?)
    })
}

/// The command `qemu-{name}`: the installed one, or else Debian's.
pub fn qemu<'a>(sh: &'a Shell, name: &str) -> Result<Cmd<'a>> {
    let program = format!("qemu-{name}");
    if cmd!(sh, "{program} --version").read().is_ok() {
        return Ok(sh.cmd(program));
    }
    let root = tools::install_once(sh, "qemu", &QEMU_PACKAGES.join("\n"), |root| unpack(sh, root))
        .with_context(|| format!("cannot unpack Debian's QEMU; install {program} yourself"))?;
    let triplet = format!("lib/{}-linux-gnu", std::env::consts::ARCH);
    let libraries = std::env::join_paths([root.join("usr").join(&triplet), root.join(&triplet)])?;
    Ok(sh.cmd(root.join("usr/bin").join(program)).env("LD_LIBRARY_PATH", libraries))
}

/// Installing these packages can remove a newer `qemu-utils`, so they are only unpacked.
fn unpack(sh: &Shell, root: &Path) -> Result<()> {
    let plan = cmd!(sh, "apt-get --simulate install --no-install-recommends {QEMU_PACKAGES...}");
    let plan = plan.read()?;
    let missing = plan.lines().filter_map(|line| line.strip_prefix("Inst ")?.split(' ').next());
    let downloads = sh.create_temp_dir()?;
    let _in_downloads = sh.push_dir(downloads.path());
    cmd!(sh, "apt-get -qq download {missing...}").run()?;
    for package in sh.read_dir(".")? {
        cmd!(sh, "dpkg --extract {package} {root}").quiet().run()?;
    }
    Ok(())
}
