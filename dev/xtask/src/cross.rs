//! Other instruction sets: Rust's library for a target, and QEMU to run its code.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Cmd, Shell, cmd};

use crate::{flushed, tools};

/// A folder of the cache, and its Debian packages.
const QEMU_SYSTEM: (&str, &[&str]) = ("qemu", &["qemu-system-arm", "qemu-system-misc"]);
const QEMU_USER: (&str, &[&str]) = ("qemu-user", &["qemu-user"]);

/// Linked statically by Rust's own linker, so that it needs no C compiler.
const AARCH64: &str = "aarch64-unknown-linux-musl";
const WASM32: &str = "wasm32-wasip1";
/// Large samples, which would double the step's time.
const SKIPPED: &[&str] = &[
    "the_remaining_specs",
    "every_scale_at_every_edge",
    "custom_elements_and_scales",
    "presets_under_every_rule",
];

/// Runs the kernels' tests on NEON under qemu-user, and on simd128 in Node.
pub fn test(sh: &Shell) -> Result<()> {
    let cargo_test = || cmd!(sh, "cargo test --package cross-tests");
    let programs = ["slices_options", "blocks", "numbers"];
    for cargo_test in [on_aarch64(sh, cargo_test())?, in_node(sh, cargo_test())?] {
        cargo_test
            .args(programs.iter().map(|program| format!("--test={program}")))
            .arg("--")
            .args(SKIPPED.iter().map(|test| format!("--skip={test}")))
            .run()?;
    }
    // WebAssembly has only one floating-point mode.
    flushed::run(on_aarch64(sh, cargo_test())?, &programs, SKIPPED)?;
    let clippy = || cmd!(sh, "cargo clippy --package picofloat");
    for clippy in [on_aarch64(sh, clippy())?, in_node(sh, clippy())?] {
        clippy.args(["--", "-D", "warnings"]).run()?;
    }
    Ok(())
}

fn on_aarch64<'a>(sh: &Shell, cargo: Cmd<'a>) -> Result<Cmd<'a>> {
    for_target(sh, cargo, AARCH64, &qemu_words(sh, "aarch64")?)
}

/// Makes a Cargo command build for WebAssembly with simd128, and run what it builds in Node.
pub fn in_node<'a>(sh: &Shell, cargo: Cmd<'a>) -> Result<Cmd<'a>> {
    tools::debian(sh, &["nodejs"])?;
    let script = sh.current_dir().join("dev/cross-tests/wasi.mjs").display().to_string();
    let cargo = for_target(sh, cargo, WASM32, &["node".into(), "--no-warnings".into(), script])?;
    Ok(cargo.arg(format!("--config=target.{WASM32}.rustflags=['-Ctarget-feature=+simd128']")))
}

fn for_target<'a>(sh: &Shell, cargo: Cmd<'a>, target: &str, runner: &[String]) -> Result<Cmd<'a>> {
    let runner = [&["env".to_owned()], runner].concat();
    Ok(cargo
        .args(target_arguments(sh, target)?)
        .arg(format!("--config=target.{target}.linker='rust-lld'"))
        .arg(format!("--config=target.{target}.runner={runner:?}")))
}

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
    Ok(sh.cmd("env").args(qemu_words(sh, name)?))
}

/// What `env` takes to run `qemu-{name}`.
fn qemu_words(sh: &Shell, name: &str) -> Result<Vec<String>> {
    let program = format!("qemu-{name}");
    if cmd!(sh, "{program} --version").read().is_ok() {
        return Ok(vec![program]);
    }
    let (folder, packages) = if name.starts_with("system") { QEMU_SYSTEM } else { QEMU_USER };
    let root =
        tools::install_once(sh, folder, &packages.join("\n"), |root| unpack(sh, root, packages))
            .with_context(|| format!("cannot unpack Debian's QEMU; install {program} yourself"))?;
    let (root, triplet) = (root.display(), format!("lib/{}-linux-gnu", std::env::consts::ARCH));
    let libraries = format!("LD_LIBRARY_PATH={root}/usr/{triplet}:{root}/{triplet}");
    Ok(vec![libraries, format!("{root}/usr/bin/{program}")])
}

/// Installing these packages can remove a newer `qemu-utils`, so they are only unpacked.
fn unpack(sh: &Shell, root: &Path, packages: &[&str]) -> Result<()> {
    let plan = cmd!(sh, "apt-get --simulate install --no-install-recommends {packages...}");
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
