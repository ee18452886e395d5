//! The crates that are published, and their packages.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use xshell::{Shell, cmd};

const LICENCES: [&str; 2] = ["LICENSE-APACHE", "LICENSE-MIT"];

pub struct Workspace {
    pub target: PathBuf,
    pub published: Vec<Crate>,
}

/// A package of `cargo metadata`.
pub struct Crate(Value);

impl Workspace {
    pub fn load(sh: &Shell) -> Result<Self> {
        let json: Value =
            cmd!(sh, "cargo metadata --no-deps --format-version 1").read()?.parse()?;
        let packages = json["packages"].as_array().context("no packages")?;
        let published = packages.iter().filter(|package| package["publish"].is_null());
        Ok(Self {
            target: json["target_directory"].as_str().context("no target folder")?.into(),
            published: published.cloned().map(Crate).collect(),
        })
    }

    /// The arguments that choose the published crates.
    pub fn selection(&self) -> Vec<String> {
        self.published.iter().map(|one| format!("--package={}", one.name())).collect()
    }

    /// Packages each crate, and unpacks it as the folder of its name in `folder`.
    pub fn unpack(&self, sh: &Shell, folder: &Path) -> Result<()> {
        // Whoever asks builds them, which is all that `cargo package` would do to verify them.
        let selection = self.selection();
        cmd!(sh, "cargo package --quiet --no-verify --allow-dirty {selection...}").run()?;
        for one in &self.published {
            let name = one.name();
            let archive = self.target.join(format!("package/{name}-{}.crate", one.text("version")));
            let unpacked = sh.create_dir(folder.join(name))?;
            // Packaged files all have one date, by which cargo would take an old build for fresh.
            cmd!(sh, "tar --touch -xzf {archive} --strip-components=1 -C {unpacked}")
                .quiet()
                .run()?;
            one.check_contents(sh, &unpacked).with_context(|| format!("the package of {name}"))?;
        }
        Ok(())
    }
}

impl Crate {
    pub fn name(&self) -> &str {
        self.text("name")
    }

    /// A field of the manifest; empty if it is not set.
    pub fn text(&self, field: &str) -> &str {
        self.0[field].as_str().unwrap_or_default()
    }

    pub fn features(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.0["features"].as_object().into_iter().flatten()
    }

    /// Neither a program nor a procedural macro.
    pub fn is_library(&self) -> bool {
        self.0["targets"][0]["kind"][0] == "lib"
    }

    fn check_contents(&self, sh: &Shell, unpacked: &Path) -> Result<()> {
        for field in ["description", "license", "readme", "rust_version"] {
            ensure!(!self.text(field).is_empty(), "its manifest has no {field}");
        }
        ensure!(unpacked.join("README.md").is_file(), "it has no README.md");
        for licence in LICENCES {
            let packaged = sh.read_file(unpacked.join(licence))?;
            ensure!(packaged == sh.read_file(licence)?, "its {licence} is not the project's");
        }
        Ok(())
    }
}
