//! The GPU guide's program: compiled by nvcc, and executed on the host behind the shim.

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::gpu;

const SOURCE: &str = "examples/cuda/relu.cu";

pub fn check(sh: &Shell) -> Result<()> {
    let folder = sh.create_temp_dir()?;
    let program = folder.path().join("relu");
    gpu::nvcc(sh, "sm_80")?.args(["-Igenerated", SOURCE, "-o"]).arg(&program).run()?;

    let for_host =
        sh.read_file(SOURCE)?.replace("relu_to_fp8<<<1, 32>>>(", "LAUNCH(relu_to_fp8, 1, ");
    cmd!(
        sh,
        "g++ -std=c++17 -Igenerated -include dev/backend-tests/drivers/runtime.h -o {program}"
    )
    .args(["-DcudaFree(p)=(free(p), cudaSuccess)", "-x", "c++", "-"])
    .stdin(for_host)
    .run()?;
    let printed = sh.cmd(&program).read()?;
    ensure!(printed == sh.read_file("examples/cuda/relu.txt")?.trim(), "it printed:\n{printed}");
    Ok(())
}
