//! NVIDIA's compiler, and clang for AMD's devices. Neither needs a GPU.

use std::path::PathBuf;

use anyhow::Result;
use xshell::{Cmd, Shell, cmd};

use crate::tools;

const CUDA_PACKAGES: &[&str] = &[
    "nvidia-cuda-cccl==13.0.85",
    "nvidia-cuda-crt==13.0.88",
    "nvidia-cuda-cuobjdump==13.4.92",
    "nvidia-cuda-nvcc==13.0.88",
    "nvidia-cuda-nvdisasm==13.4.92",
    "nvidia-cuda-nvrtc==13.0.88",
    "nvidia-cuda-runtime==13.0.96",
    "nvidia-nvvm==13.0.88",
];

/// The CUDA toolkit's folder, which holds `bin`, `include` and `lib`.
pub fn cuda(sh: &Shell) -> Result<PathBuf> {
    tools::debian(sh, &["g++"])?;
    let dir = tools::install_once(sh, "cuda", &CUDA_PACKAGES.join("\n"), |dir| {
        cmd!(sh, "python3 -m venv {dir}").run()?;
        let pip = dir.join("bin/pip");
        let options = ["--quiet", "--disable-pip-version-check", "--no-deps", "--target"];
        Ok(cmd!(sh, "{pip} install {options...} {dir} {CUDA_PACKAGES...}").run()?)
    })?;
    Ok(dir.join("nvidia/cu13"))
}

/// nvcc for an architecture such as `sm_90`, with warnings denied. It can link programs.
pub fn nvcc<'a>(sh: &'a Shell, architecture: &str) -> Result<Cmd<'a>> {
    let cuda = cuda(sh)?;
    let (nvcc, libraries) = (cuda.join("bin/nvcc"), cuda.join("lib"));
    let warnings = ["-Werror=all-warnings", "-Xcompiler=-Wall,-Wextra,-Werror"];
    Ok(cmd!(sh, "{nvcc} -arch={architecture} {warnings...} -L{libraries}").quiet())
}

/// clang for the device's half of a HIP file, for an architecture such as `gfx950`, with warnings
/// denied. A small header of ours stands in for ROCm's. Add `-c`, `-S` or `-fsyntax-only`.
pub fn hip_clang<'a>(sh: &'a Shell, architecture: &str) -> Result<Cmd<'a>> {
    tools::debian(sh, &["clang-22", "lld-22", "llvm-22"])?;
    let prelude = sh.current_dir().join("dev/backend-tests/drivers/vendors/amdgcn");
    let device = ["--cuda-device-only", "--no-gpu-bundle-output", "-nogpulib", "-nogpuinc"];
    let warnings = ["-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Werror"];
    let clang = cmd!(sh, "clang++-22 -x hip -O3 --offload-arch={architecture} -isystem {prelude}");
    Ok(clang.args(device).args(warnings).quiet())
}
