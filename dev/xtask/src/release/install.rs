//! Uses the crates as a stranger would: from outside the checkout, with no path into it.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use picofloat_codegen::{Generator, Target};
use xshell::{Shell, TempDir, cmd};

use super::crates::Workspace;
use crate::tools;

/// A folder outside the checkout, and a shell that builds there.
struct Outside {
    sh: Shell,
    folder: TempDir,
}

impl Outside {
    fn new(sh: &Shell, workspace: &Workspace) -> Result<Self> {
        let (sh, folder) = (sh.clone(), sh.create_temp_dir()?);
        sh.change_dir(folder.path());
        // The builds share their dependencies, and run too little to be worth optimising.
        sh.set_var("CARGO_TARGET_DIR", workspace.target.join("outside"));
        sh.set_var("CARGO_PROFILE_DEV_OPT_LEVEL", "0");
        sh.set_var("CARGO_PROFILE_DEV_DEBUG", "false");
        sh.set_var("CARGO_INCREMENTAL", "0");
        Ok(Self { sh, folder })
    }

    /// The unpacked packages stand in for the registry's.
    fn with_packages(sh: &Shell, workspace: &Workspace) -> Result<Self> {
        let outside = Self::new(sh, workspace)?;
        workspace.unpack(sh, outside.folder.path())?;
        let libraries = workspace.published.iter().filter(|one| one.name() != "picofloat-cli");
        let patches = libraries.map(|one| format!("{0} = {{ path = \"{0}\" }}\n", one.name()));
        let config = format!("[patch.crates-io]\n{}", String::from_iter(patches));
        outside.sh.write_file(".cargo/config.toml", config)?;
        Ok(outside)
    }

    /// Checks a new crate whose dependencies have the keys in `source`. Its assertions are constants.
    fn use_libraries(&self, source: &str) -> Result<()> {
        let sh = &self.sh;
        let manifest = include_str!("consumer/manifest.toml").replace("SOURCE = true", source);
        sh.write_file("consumer/Cargo.toml", manifest)?;
        sh.write_file("consumer/build.rs", include_str!("consumer/build.rs"))?;
        sh.write_file("consumer/src/lib.rs", include_str!("consumer/lib.rs"))?;
        Ok(cmd!(sh, "cargo check --quiet --manifest-path consumer/Cargo.toml").run()?)
    }

    fn install_cli(&self, source: &[&str]) -> Result<()> {
        cmd!(self.sh, "cargo install --quiet --debug --root installed {source...}").run()?;
        self.run_gen(&self.folder.path().join("installed/bin/picofloat"))
    }

    fn run_gen(&self, cli: &Path) -> Result<()> {
        cmd!(self.sh, "{cli} gen e4m3 --out gen").ignore_stdout().run()?;
        let expected = Generator::new(&"e4m3".parse()?)?.source(Target::C);
        ensure!(
            self.sh.read_file("gen/e4m3.h")? == expected,
            "it writes another header than this tree"
        );
        Ok(())
    }
}

pub fn use_packages(sh: &Shell) -> Result<()> {
    let workspace = Workspace::load(sh)?;
    let version = format!("version = \"{}\"", shared(&workspace, "version")?);
    Outside::with_packages(sh, &workspace)?.use_libraries(&version)
}

pub fn install(sh: &Shell) -> Result<()> {
    let workspace = Workspace::load(sh)?;
    Outside::with_packages(sh, &workspace)?.install_cli(&["--path", "picofloat-cli"])?;

    let url = format!("file://{}", sh.current_dir().canonicalize()?.display());
    let head = cmd!(sh, "git rev-parse HEAD").read()?;
    let outside = Outside::new(sh, &workspace)?;
    outside.install_cli(&["--git", &url, "--rev", &head, "picofloat-cli"])?;
    outside.use_libraries(&format!("git = \"{url}\", rev = \"{head}\""))
}

/// Builds every published crate with every feature and the lock file's versions, and runs the CLI.
pub fn on_oldest_rust(sh: &Shell) -> Result<()> {
    let workspace = Workspace::load(sh)?;
    let version = shared(&workspace, "rust_version")?;
    let bin = tools::conda(sh, "rust-msrv", &[&format!("rust={version}")])?.join("bin");
    let outside = Outside::new(sh, &workspace)?;
    let (cargo, rustc) = (bin.join("cargo"), bin.join("rustc"));
    let found = cmd!(sh, "{rustc} --version").read()?;
    ensure!(found.starts_with(&format!("rustc {version}.")), "conda-forge gave {found}");

    let (manifest, selection) = (sh.current_dir().join("Cargo.toml"), workspace.selection());
    let target = workspace.target.join("oldest-rust");
    cmd!(
        outside.sh,
        "{cargo} build --locked --manifest-path {manifest} --all-features {selection...}"
    )
    .env("RUSTC", rustc)
    .env("CARGO_TARGET_DIR", &target)
    .run()?;
    outside.run_gen(&target.join("debug/picofloat"))
}

/// A field that is the same in every published manifest.
fn shared<'a>(workspace: &'a Workspace, field: &str) -> Result<&'a str> {
    let mut values = workspace.published.iter().map(|one| one.text(field));
    let first = values.next().context("nothing is published")?;
    ensure!(values.all(|value| value == first), "the crates differ in {field}");
    Ok(first)
}
