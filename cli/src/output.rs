//! Files that appear whole or not at all, and what else the commands print alike.

pub mod safetensors;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};
use indicatif::HumanCount;
use serde::Serialize;
use tempfile::NamedTempFile;

use crate::disk::At;

/// The temporary files that exist now, or `None` once they have been discarded.
static UNFINISHED: Mutex<Option<BTreeSet<PathBuf>>> = Mutex::new(Some(BTreeSet::new()));

fn unfinished() -> MutexGuard<'static, Option<BTreeSet<PathBuf>>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes the files that are being written, and refuses to start more, before the process ends.
pub fn discard_unfinished_files() {
    for path in unfinished().take().unwrap_or_default() {
        fs::remove_file(path).ok();
    }
}

/// Keeps a path in [`UNFINISHED`] until it is dropped.
struct Registration(PathBuf);

impl Drop for Registration {
    fn drop(&mut self) {
        unfinished().as_mut().map(|paths| paths.remove(&self.0));
    }
}

/// A file written beside its place. Dropping it leaves the old file as it was.
pub struct PendingFile {
    file: NamedTempFile,
    path: PathBuf,
    /// Where `path` leads, so that a link to the file survives.
    target: PathBuf,
    _registration: Registration,
}

impl PendingFile {
    pub fn empty(path: PathBuf) -> Result<Self> {
        ensure!(!path.is_dir(), "cannot write {}: it is a folder", path.display());
        let target = path.canonicalize().unwrap_or_else(|_| path.clone());
        let old = target.metadata().ok();
        let is_regular = old.as_ref().is_none_or(|old| old.is_file());
        ensure!(is_regular, "cannot write {}: it is not a regular file", path.display());
        // Made like any other file, not private as temporary files are.
        let create = |temporary: &Path| File::create_new(temporary);
        let mut registry = unfinished();
        let paths = registry.as_mut().context("the process is ending")?;
        let file =
            tempfile::Builder::new().make_in(target.parent().unwrap_or(Path::new(".")), create);
        let file = file.with_context(|| cannot_write(&path))?;
        paths.insert(file.path().into());
        drop(registry);
        let _registration = Registration(file.path().into());
        if let Some(old) = old {
            file.as_file()
                .set_permissions(old.permissions())
                .with_context(|| cannot_write(&path))?;
        }
        Ok(Self { file, path, target, _registration })
    }

    pub fn new(path: PathBuf, contents: &[u8]) -> Result<Self> {
        let pending = Self::empty(path)?;
        pending.append(contents)?;
        Ok(pending)
    }

    pub fn append(&self, bytes: &[u8]) -> Result<()> {
        self.file.as_file().write_all(bytes).with_context(|| cannot_write(&self.path))
    }

    /// Threads may call it at once.
    pub fn write_to(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        self.file.as_file().write_to(offset, bytes).with_context(|| cannot_write(&self.path))
    }

    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    /// Renames it into place.
    pub fn commit(self) -> Result<PathBuf> {
        let renamed = self.file.persist(&self.target).map_err(|failure| failure.error);
        renamed.with_context(|| cannot_write(&self.path))?;
        Ok(self.path)
    }
}

/// Refuses to write over the input, by any name.
pub fn ensure_apart(input: &Path, output: &Path) -> Result<()> {
    let is_same = matches!((input.canonicalize(), output.canonicalize()), (Ok(a), Ok(b)) if a == b);
    ensure!(!is_same, "{}: it is the input; choose another name", cannot_write(output));
    Ok(())
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// Tells the user something on standard error, unless that is closed.
pub fn note(text: &str) {
    writeln!(io::stderr(), "note: {text}").ok();
}

/// Prints one JSON document.
pub fn json(value: &impl Serialize, out: &mut impl Write) -> Result<()> {
    Ok(writeln!(out, "{}", serde_json::to_string_pretty(value)?)?)
}

/// The first column is set left, and those after it that have a heading, right.
pub fn table(lines: &[Vec<String>], out: &mut impl Write) -> io::Result<()> {
    const WIDEST: usize = 80;
    let width = |column: usize| {
        lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0).min(WIDEST)
    };
    let widths = Vec::from_iter((0..lines[0].len()).map(width));
    for line in lines {
        write!(out, "{:<1$}", line[0], widths[0])?;
        for (column, cell) in line.iter().enumerate().skip(1) {
            write!(out, "  {cell:>0$}", widths.get(column).copied().unwrap_or(0))?;
        }
        writeln!(out)?;
    }
    Ok(())
}

/// `1 value`, or `2,048 values`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", HumanCount(count as u64), if count == 1 { "" } else { "s" })
}
