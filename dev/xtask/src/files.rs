//! Checks and times the CLI on real files, with the Python in `dev/oracles/files`.

use std::path::Path;

use anyhow::{Result, ensure};
use xshell::{Cmd, Shell, cmd};

use crate::{conformance, oracles, tools};

/// For PyTorch's environment; torchao writes the checkpoints that we read.
const PACKAGES: [&str; 2] = ["safetensors==0.8.0", "torchao==0.18.0"];
const MODEL: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";

#[derive(clap::Args)]
pub struct Args {
    /// Only what CI runs, which needs no PyTorch and no model.
    #[arg(long)]
    quick: bool,
}

pub fn run(sh: &Shell, Args { quick }: Args) -> Result<()> {
    check_for_ci(sh)?;
    if quick {
        return Ok(());
    }
    let (python, installer) = (conformance::pytorch(sh)?.join("bin/python"), oracles::python(sh)?);
    let packages = tools::install_once(sh, "files-packages", &PACKAGES.join("\n"), |dir| {
        let options = ["--quiet", "--disable-pip-version-check", "--no-deps", "--target"];
        Ok(cmd!(sh, "{installer} -m pip install {options...} {dir} {PACKAGES...}").run()?)
    })?;
    let check = module(sh, &python, "with_pytorch", &oracles::cli(sh)?).arg(model(sh)?);
    let paths = std::env::join_paths([Path::new("dev/oracles"), &packages])?;
    // torchao's compiled extensions are for CUDA.
    Ok(check.env("PYTHONPATH", paths).env("TORCHAO_FORCE_SKIP_LOADING_SO_FILES", "1").run()?)
}

/// NumPy, ml_dtypes, safetensors, gcc and rustc read what the CLI writes, and write what it reads.
pub fn check_for_ci(sh: &Shell) -> Result<()> {
    Ok(module(sh, &oracles::python(sh)?, "with_numpy", &oracles::cli(sh)?).run()?)
}

pub fn bench(sh: &Shell, arguments: &[String]) -> Result<()> {
    ensure!(arguments.iter().all(|argument| argument == "--check"), "the only option is --check");
    let model = model(sh)?;
    cmd!(sh, "cargo build --release --package picofloat-cli").run()?;
    let cli = std::env::current_exe()?.with_file_name("../release/picofloat");
    let bench = module(sh, &oracles::python(sh)?, "bench", &cli);
    Ok(bench.arg(model).arg(tools::cache_dir()?).args(arguments).run()?)
}

fn module<'a>(sh: &'a Shell, python: &Path, name: &str, cli: &Path) -> Cmd<'a> {
    cmd!(sh, "{python} -m files.{name} {cli}").env("PYTHONPATH", "dev/oracles")
}

/// The path of the model's weights, which are downloaded once.
fn model(sh: &Shell) -> Result<String> {
    let python = oracles::python(sh)?;
    let download = format!(
        "import huggingface_hub as hub; print(hub.hf_hub_download('{MODEL}', 'model.safetensors'))"
    );
    Ok(cmd!(sh, "{python} -c {download}").read()?)
}
