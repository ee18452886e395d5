//! Installs the systems that `like:` names, and has `dev/oracles/conformance.py` hold us to each.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ValueEnum;
use xshell::{Shell, cmd};

use crate::{oracles, tools};

#[derive(clap::Args)]
pub struct Args {
    /// The systems to compare with; all of them by default.
    vendors: Vec<Vendor>,
    /// Try only each row's ends, and every f16 and bf16 value.
    #[arg(long)]
    boundaries: bool,
    /// Compare only the block formats, with torchao, gfloat and ggml.
    #[arg(long, conflicts_with = "vendors")]
    blocks: bool,
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "snake_case")]
enum Vendor {
    MlDtypes,
    Pytorch,
    Onnx,
    Cuda,
    CudaNosat,
    Cubecl,
    Onednn,
}

pub fn run(sh: &Shell, Args { vendors, boundaries, blocks }: Args) -> Result<()> {
    if blocks || vendors.is_empty() {
        crate::blocks::conformance(sh, boundaries)?;
    }
    if blocks {
        return Ok(());
    }
    let cli = oracles::cli(sh)?;
    // Unless glibc keeps freed chunks, page faults make a sweep up to four times slower.
    let _kept = ["MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_"]
        .map(|setting| sh.push_env(setting, (32 << 20).to_string()));
    let boundaries = boundaries.then_some("--boundaries");
    for &vendor in if vendors.is_empty() { Vendor::value_variants() } else { &vendors } {
        let name = vendor.to_possible_value().context("a vendor has no name")?;
        let name = name.get_name();
        let (python, library) = install(sh, vendor)?;
        let check = cmd!(sh, "{python} dev/oracles/conformance.py {cli} {name} {boundaries...}");
        check.args(library.iter().flat_map(|path| [Path::new("--library"), path])).run()?;
    }
    Ok(())
}

/// The systems that come from PyPI in seconds.
pub fn check_for_ci(sh: &Shell) -> Result<()> {
    let vendors = vec![Vendor::MlDtypes, Vendor::Onnx, Vendor::Cuda, Vendor::CudaNosat];
    run(sh, Args { vendors, boundaries: true, blocks: false })
}

/// An interpreter that can load the system, and the system's library if it is native.
fn install(sh: &Shell, vendor: Vendor) -> Result<(PathBuf, Option<PathBuf>)> {
    Ok(match vendor {
        Vendor::MlDtypes => (oracles::python(sh)?, None),
        Vendor::Onnx => (tools::python(sh, "onnx", "dev/oracles/vendors/onnx.txt")?, None),
        Vendor::Pytorch => (pytorch(sh)?.join("bin/python"), None),
        Vendor::Cuda => (oracles::python(sh)?, Some(cuda(sh, "cuda", &[])?)),
        Vendor::CudaNosat => (oracles::python(sh)?, Some(cuda(sh, "cuda_nosat", &["-DNOSAT"])?)),
        Vendor::Cubecl => (oracles::python(sh)?, Some(cubecl(sh)?)),
        Vendor::Onednn => {
            // Only conda-forge's Python loads the C++ library that its oneDNN needs.
            let env = tools::conda(sh, "onednn", &["onednn=3.13.4", "numpy"])?;
            let [include, lib] = ["include", "lib"].map(|dir| env.join(dir).display().to_string());
            let flags = ["-isystem", &include, "-L", &lib, "-ldnnl"];
            (env.join("bin/python"), Some(compile(sh, "onednn.cpp", "onednn", &flags)?))
        }
    })
}

/// The environment that holds PyTorch.
pub fn pytorch(sh: &Shell) -> Result<PathBuf> {
    tools::conda(sh, "pytorch", &["pytorch-cpu=2.14.1", "numpy"])
}

fn cuda(sh: &Shell, name: &str, flags: &[&str]) -> Result<PathBuf> {
    let python = tools::python(sh, "cuda-headers", "dev/oracles/vendors/cuda.txt")?;
    let find = "import nvidia.cu13; print(*nvidia.cu13.__path__)";
    let include = cmd!(sh, "{python} -c {find}").read()? + "/include";
    compile(sh, "cuda.cpp", name, &[flags, &["-isystem", &include]].concat())
}

fn compile(sh: &Shell, source: &str, name: &str, flags: &[&str]) -> Result<PathBuf> {
    tools::debian(sh, &["g++"])?;
    let library = sh.create_dir("target/conformance")?.join(format!("{name}.so"));
    let options = ["-O2", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC"];
    cmd!(sh, "g++ {options...} dev/oracles/vendors/{source} -o {library} {flags...}").run()?;
    Ok(library)
}

fn cubecl(sh: &Shell) -> Result<PathBuf> {
    let target = tools::cache_dir()?.join("cubecl-target");
    let _dir = sh.push_dir("dev/oracles/vendors/cubecl");
    cmd!(sh, "cargo build --release --locked --target-dir {target}").run()?;
    Ok(target.join("release/libcubecl_oracle.so"))
}
