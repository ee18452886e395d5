//! `picofloat gen`.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use picofloat_codegen::{Generator, Spec, Target};

use crate::output::PendingFile;
use crate::spec::SpecArgument;

const DEFAULT_TARGETS: &[Target] =
    &[Target::Rust, Target::C, Target::Cuda, Target::Hip, Target::Wgsl];

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    spec: SpecArgument,
    /// The languages, with commas between. Without --out, one, which goes to standard output
    #[arg(short, long = "target", value_name = "TARGET", value_delimiter = ',')]
    #[arg(value_parser = target_parser())]
    targets: Vec<Target>,
    /// The folder to write to. Without --target: rust, c, cuda, hip, wgsl and the golden table
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
}

fn target_parser() -> impl TypedValueParser<Value = Target> {
    PossibleValuesParser::new(Target::ALL.iter().map(|target| target.name())).try_map(|name| {
        Target::ALL.iter().copied().find(|target| target.name() == name).ok_or("unknown target")
    })
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    let spec = arguments.spec.parse()?;
    match (&arguments.out, &arguments.targets[..]) {
        (Some(folder), targets) => write_files(&spec, targets, folder, out),
        (None, &[target]) => Ok(out.write_all(generator(&spec)?.source(target).as_bytes())?),
        (None, _) => {
            bail!("give `--out DIR` to write files, or one `--target` to print its source")
        }
    }
}

pub fn generator(spec: &Spec) -> Result<Generator> {
    Generator::new(spec).context("a bug in picofloat: its program fails the golden table")
}

fn write_files(spec: &Spec, targets: &[Target], folder: &Path, out: &mut impl Write) -> Result<()> {
    let generator = generator(spec)?;
    let source = |&target: &Target| (target.extension(), generator.source(target));
    let files: Vec<(&str, String)> = match targets {
        [] => {
            DEFAULT_TARGETS.iter().map(source).chain([("json", generator.table_json())]).collect()
        }
        chosen => Target::ALL.iter().filter(|target| chosen.contains(target)).map(source).collect(),
    };

    fs::create_dir_all(folder)
        .with_context(|| format!("cannot make the folder {}", folder.display()))?;
    // Every file is written before any is renamed, so that a full disk replaces none.
    let pending = files.iter().map(|(extension, text)| {
        PendingFile::new(folder.join(format!("{}.{extension}", spec.prefix())), text.as_bytes())
    });
    let pending = pending.collect::<Result<Vec<_>>>()?;
    let written = pending.into_iter().map(PendingFile::commit).collect::<Result<Vec<_>>>()?;

    let (codes, rows) = (generator.table().values().len(), generator.table().rows().len());
    writeln!(out, "{spec}")?;
    writeln!(out, "checked against the golden table: {codes} codes, and both ends of {rows} rows")?;
    for path in written {
        writeln!(out, "wrote {}", path.display())?;
    }
    Ok(())
}
