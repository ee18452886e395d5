//! Generated source, joined to a driver as a program that answers calls over pipes.
//!
//! A request is the line `NAME COUNT BLOCKS THREADS INPUT_BYTES OUTPUT_BYTES`, the input buffer
//! and the poisoned output buffer. The reply is the output buffer, then nanoseconds as a u64.

use std::io::{self, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use bytemuck::{cast_slice, cast_slice_mut};
use picofloat_codegen::Target;
use tempfile::TempDir;
use xshell::{Shell, cmd};

use super::{Call, Grid, Runner};
use crate::function::{CallStyle, Element};
use crate::{Build, Function, Kind, Subject};

pub const DRIVERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/drivers");
pub const C_WARNINGS: &[&str] =
    &["-Werror", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wsign-conversion", "-Wshadow"];

/// A running program, and the folder that holds it.
pub struct Driver {
    child: Child,
    _folder: TempDir,
}

impl Driver {
    pub fn start(mut command: Command, folder: TempDir) -> Result<Self> {
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let child = child.with_context(|| format!("cannot start {:?}", command.get_program()))?;
        Ok(Self { child, _folder: folder })
    }

    pub fn pipes(&mut self) -> io::Result<(&mut ChildStdin, &mut ChildStdout)> {
        let pipes = self.child.stdin.as_mut().zip(self.child.stdout.as_mut());
        Ok(pipes.ok_or(io::ErrorKind::BrokenPipe)?)
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        // Waiting closes the driver's input, which ends it.
        _ = self.child.wait();
    }
}

pub struct Process(Driver);

impl Process {
    pub fn start(kind: Kind, target: Target, build: Build, subjects: &[Subject]) -> Result<Self> {
        let folder = TempDir::new()?;
        let sh = Shell::new()?;
        sh.change_dir(&folder);

        for subject in subjects {
            sh.write_file(subject.file_name(target), subject.source(target))?;
        }
        let driver = folder.path().join("driver");
        let command: Command = match kind {
            Kind::Js => cmd!(sh, "node {DRIVERS}/driver.js"),
            // With no site packages.
            Kind::Python => cmd!(sh, "python3 -BIS {DRIVERS}/driver.py"),
            _ => compile(&sh, kind, target, build, subjects).map(|()| sh.cmd(driver))?,
        }
        .into();
        Driver::start(command, folder).map(Self)
    }

    fn exchange(&mut self, call: &Call, output: &mut [u32]) -> io::Result<Duration> {
        let (stdin, stdout) = self.0.pipes()?;
        let (name, count) = (call.function.name(call.subject), call.count);
        // One thread walks a grid-stride loop in the order of memory.
        let Grid { blocks, threads } = call.grid.unwrap_or(Grid { blocks: 1, threads: 1 });
        let (input_bytes, output_bytes) = (size_of_val(call.input), size_of_val(output));
        let line = format!("{name} {count} {blocks} {threads} {input_bytes} {output_bytes}\n");
        for part in [line.as_bytes(), cast_slice(call.input), cast_slice(output)] {
            stdin.write_all(part)?;
        }

        let mut nanoseconds = [0; 8];
        stdout.read_exact(cast_slice_mut(output))?;
        stdout.read_exact(&mut nanoseconds)?;
        Ok(Duration::from_nanos(u64::from_le_bytes(nanoseconds)))
    }
}

impl Runner for Process {
    fn run(&mut self, call: &Call, output: &mut [u32]) -> Result<Duration> {
        self.exchange(call, output).context("the driver stopped; its message is on standard error")
    }
}

fn compile(
    sh: &Shell,
    kind: Kind,
    target: Target,
    build: Build,
    subjects: &[Subject],
) -> Result<()> {
    // `formats.inc` pulls in the generated files; `entries.inc` names each function and its types.
    let (mut formats, mut entries) = (String::new(), String::new());
    for subject in subjects {
        let file = subject.file_name(target);
        formats += &match kind {
            Kind::Rust => format!("include!({file:?});\n"),
            _ => format!("#include {file:?}\n"),
        };
        entries.extend(kind.functions(subject).into_iter().map(|f| entry(kind, f, subject)));
    }
    sh.write_file("formats.inc", formats)?;
    match kind {
        Kind::Rust => compile_rust(sh, build, &entries),
        _ => compile_c(sh, kind, build, &entries),
    }
}

/// A call of one of the driver's macros, which also checks the function's signature.
fn entry(kind: Kind, function: Function, subject: &Subject) -> String {
    let type_of = |element| {
        let bits = 8 * kind.size_of(element, function, subject);
        match (kind, element) {
            (_, Element::Bool) => "bool".into(),
            (Kind::Rust, Element::Float) => "f32".into(),
            (Kind::Rust, Element::Fixed) => "i32".into(),
            (Kind::Rust, _) => format!("u{bits}"),
            (_, Element::Float) => "float".into(),
            (_, Element::Fixed) => "int32_t".into(),
            _ => format!("uint{bits}_t"),
        }
    };
    let list = |item: fn(String, usize) -> String| {
        let items = function.inputs.iter().zip(0..).map(|(&input, i)| item(type_of(input), i));
        items.collect::<Vec<_>>().join(", ")
    };
    let (name, arity) = (function.name(subject), function.words());
    let (inputs, output) = (list(|ty, _| ty), type_of(function.output));
    match (kind, function.style) {
        (Kind::Rust, _) => {
            let arguments = list(|ty, index| format!("{ty}: {index}"));
            format!("scalar!({name}, {output}, {arity}, {arguments}),\n")
        }
        (_, CallStyle::Scalar) => {
            let arguments = list(|ty, index| format!("ARGUMENT({ty}, {index})"));
            format!("SCALAR({name}, {output}, {arity}, ({inputs}), ({arguments}))\n")
        }
        (_, CallStyle::Kernel) => format!("KERNEL({name}, {inputs}, {output})\n"),
        (_, CallStyle::Reader) => format!("READER({name}, {})\n", type_of(Element::Code)),
    }
}

fn compile_rust(sh: &Shell, build: Build, entries: &str) -> Result<()> {
    sh.write_file("entries.inc", format!("[{entries}]"))?;
    sh.copy_file(format!("{DRIVERS}/driver.rs"), ".")?;
    let flags: &[&str] = match build {
        Build::Checked => &["-Copt-level=1", "-Coverflow-checks", "-Cdebug-assertions"],
        Build::Fast => &["-Copt-level=3"],
    };
    Ok(cmd!(sh, "rustc --edition 2024 -Dwarnings {flags...} driver.rs").quiet().run()?)
}

fn compile_c(sh: &Shell, kind: Kind, build: Build, entries: &str) -> Result<()> {
    sh.write_file("entries.inc", entries)?;
    let (compiler, language): (_, &[&str]) = match kind {
        Kind::C => ("gcc", &["-std=c99"]),
        // nvcc declares the keywords by itself; HIP source has to ask for them.
        Kind::Cuda => ("g++", &["-std=c++17", "-include", "shim.h"]),
        _ => ("g++", &["-std=c++17"]),
    };
    let flags: &[&str] = match build {
        Build::Checked if kind == Kind::C => {
            &["-Og", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
        }
        Build::Checked => &["-Og", "-fsanitize=undefined", "-fno-sanitize-recover=all"],
        Build::Fast => &["-O2", "-ffast-math"],
    };
    let units = ["driver.c", "entries.c"].map(|unit| format!("{DRIVERS}/{unit}"));
    cmd!(sh, "{compiler} {language...} {C_WARNINGS...} {flags...} -I. -I{DRIVERS} {units...}")
        .args(["-o", "driver"])
        .quiet()
        .run()?;
    Ok(())
}
