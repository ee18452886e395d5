//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

use crate::disk::PositionedIo;
use crate::error::{self, Error};

/// The paths of the temporary files, or `None` once these have been discarded.
static UNFINISHED: Mutex<Option<Vec<Weak<Path>>>> = Mutex::new(Some(Vec::new()));

/// For a process that is about to end on a signal: removes the temporary files of all running jobs,
/// and makes later jobs fail. It takes a lock, so call it from a thread and not from a handler.
#[doc(hidden)]
pub fn discard_unfinished_files() {
    let mut unfinished = UNFINISHED.lock().expect("no thread panics");
    for path in unfinished.take().iter().flatten().filter_map(Weak::upgrade) {
        fs::remove_file(path).ok();
    }
}

/// A file written beside its place. Dropping it leaves the old file as it was.
pub struct PendingFile {
    file: NamedTempFile,
    path: PathBuf,
    /// Where `path` leads, so that a link to the file survives.
    target: PathBuf,
    /// Keeps its entry in [`UNFINISHED`] alive.
    _temporary_path: Arc<Path>,
}

impl PendingFile {
    pub fn create(path: &Path) -> Result<Self> {
        ensure!(!path.is_dir(), "cannot write {}: it is a folder", path.display());
        let target = path.canonicalize().unwrap_or_else(|_| path.into());
        let old = target.metadata().ok();
        let is_regular = old.as_ref().is_none_or(|old| old.is_file());
        ensure!(is_regular, "cannot write {}: it is not a regular file", path.display());
        // Made like any other file, not private as temporary files are.
        let create = |temporary: &Path| File::create_new(temporary);
        let mut unfinished = UNFINISHED.lock().expect("no thread panics");
        let paths = unfinished.as_mut().context("the process is ending")?;
        let file =
            tempfile::Builder::new().make_in(target.parent().unwrap_or(Path::new(".")), create);
        let file = file.with_context(|| cannot_write(path))?;
        let _temporary_path = Arc::from(file.path());
        paths.retain(|path| path.strong_count() > 0);
        paths.push(Arc::downgrade(&_temporary_path));
        if let Some(old) = old {
            file.as_file()
                .set_permissions(old.permissions())
                .with_context(|| cannot_write(path))?;
        }
        Ok(Self { file, path: path.into(), target, _temporary_path })
    }

    pub fn append(&self, bytes: &[u8]) -> Result<()> {
        self.file.as_file().write_all(bytes).with_context(|| cannot_write(&self.path))
    }

    /// Threads may call it at once.
    pub fn write_at_offset(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        self.file.as_file().write_at_offset(offset, bytes).with_context(|| cannot_write(&self.path))
    }

    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    /// Renames it into place, and says how many bytes it has.
    pub fn commit(self) -> Result<u64> {
        let renamed = self.file.persist(&self.target).map_err(|failure| failure.error);
        Ok(renamed.with_context(|| cannot_write(&self.path))?.metadata()?.len())
    }
}

/// Writes files as the jobs do, beside their places first. So a full disk replaces none of them.
#[doc(hidden)]
pub fn write_files(files: &[(impl AsRef<Path>, impl AsRef<[u8]>)]) -> error::Result<()> {
    let pending = files.iter().map(|(path, contents)| {
        let file = PendingFile::create(path.as_ref())?;
        file.append(contents.as_ref()).map(|()| file)
    });
    let pending = pending.collect::<Result<Vec<_>>>().map_err(Error)?;
    pending.into_iter().try_for_each(|file| file.commit().map(drop)).map_err(Error)
}

/// Refuses to write over the input, by any name.
pub fn ensure_not_input(input: &Path, output: &Path) -> Result<()> {
    let is_same = matches!((input.canonicalize(), output.canonicalize()), (Ok(a), Ok(b)) if a == b);
    ensure!(!is_same, "{}: it is the input; choose another name", cannot_write(output));
    Ok(())
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
