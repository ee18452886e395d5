//! Files and folders that appear whole or not at all.

use std::fs::{self, File};
use std::io::Write;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, Weak};

use anyhow::{Context, Result, ensure};
use tempfile::{TempDir, TempPath};

use crate::disk::{self, PositionedIo};
use crate::error::{self, Error};

/// The paths of the temporary files and folders, or `None` once these have been discarded.
static UNFINISHED: Mutex<Option<Vec<Weak<Path>>>> = Mutex::new(Some(Vec::new()));

/// For a process that is about to end on a signal: removes the temporary files of all running jobs,
/// and makes later jobs fail. It takes a lock, so call it from a thread and not from a handler.
#[doc(hidden)]
pub fn discard_unfinished_files() {
    let mut unfinished = UNFINISHED.lock().expect("no thread panics");
    for path in unfinished.take().iter().flatten().filter_map(Weak::upgrade) {
        fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).ok();
    }
}

/// While this is held, nothing is being discarded.
struct Unfinished(MutexGuard<'static, Option<Vec<Weak<Path>>>>);

impl Unfinished {
    fn lock() -> Result<Self> {
        let paths = UNFINISHED.lock().expect("no thread panics");
        ensure!(paths.is_some(), "the process is ending");
        Ok(Self(paths))
    }

    /// The path stays listed for as long as the result lives.
    fn add(&mut self, path: &Path) -> Arc<Path> {
        let (path, paths) = (Arc::from(path), self.0.get_or_insert_default());
        paths.retain(|path| path.strong_count() > 0);
        paths.push(Arc::downgrade(&path));
        path
    }
}

/// A file being written.
pub struct OutputFile {
    file: File,
    /// What messages call it.
    path: PathBuf,
}

impl OutputFile {
    pub fn append(&self, bytes: &[u8]) -> Result<()> {
        (&self.file).write_all(bytes).with_context(|| cannot_write(&self.path))
    }

    /// Threads may call it at once.
    pub fn write_at_offset(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        self.file.write_at_offset(offset, bytes).with_context(|| cannot_write(&self.path))
    }

    pub fn file(&self) -> &File {
        &self.file
    }
}

/// A file written beside its place. Dropping it leaves the old file as it was.
pub struct PendingFile {
    output: OutputFile,
    temporary: TempPath,
    /// Where its path leads, so that a link to the file survives.
    target: PathBuf,
    _listed: Arc<Path>,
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
        let mut unfinished = Unfinished::lock()?;
        let file = tempfile::Builder::new().make_in(disk::folder_and_name(&target).0, create);
        let (file, temporary) = file.with_context(|| cannot_write(path))?.into_parts();
        let _listed = unfinished.add(&temporary);
        if let Some(old) = old {
            file.set_permissions(old.permissions()).with_context(|| cannot_write(path))?;
        }
        Ok(Self { output: OutputFile { file, path: path.into() }, temporary, target, _listed })
    }

    /// Renames it into place, and says how many bytes it has.
    pub fn commit(self) -> Result<u64> {
        let renamed = self.temporary.persist(&self.target).map_err(|failure| failure.error);
        renamed.with_context(|| cannot_write(&self.output.path))?;
        Ok(self.output.file.metadata()?.len())
    }
}

impl Deref for PendingFile {
    type Target = OutputFile;

    fn deref(&self) -> &OutputFile {
        &self.output
    }
}

/// A folder written beside its place. Dropping it leaves nothing.
pub struct PendingFolder {
    temporary: TempDir,
    path: PathBuf,
    target: PathBuf,
    _listed: Arc<Path>,
}

impl PendingFolder {
    /// It replaces only an empty folder, since any other may hold what the user cannot make again.
    pub fn create(path: &Path) -> Result<Self> {
        let target = path.canonicalize().unwrap_or_else(|_| path.into());
        let is_empty = || target.read_dir().is_ok_and(|mut entries| entries.next().is_none());
        ensure!(
            target.symlink_metadata().is_err() || is_empty(),
            "{}: it exists, and is not an empty folder; remove it, or choose another name",
            cannot_write(path)
        );
        let mut unfinished = Unfinished::lock()?;
        let temporary = TempDir::new_in(disk::folder_and_name(&target).0);
        let temporary = temporary.with_context(|| cannot_write(path))?;
        let _listed = unfinished.add(temporary.path());
        Ok(Self { temporary, path: path.into(), target, _listed })
    }

    pub fn temporary_path(&self) -> &Path {
        self.temporary.path()
    }

    pub fn create_file(&self, name: &Path) -> Result<OutputFile> {
        let (temporary, path) = (self.temporary_path().join(name), self.path.join(name));
        let _unfinished = Unfinished::lock()?;
        let file = fs::create_dir_all(disk::folder_and_name(&temporary).0)
            .and_then(|()| File::create_new(&temporary));
        Ok(OutputFile { file: file.with_context(|| cannot_write(&path))?, path })
    }

    /// Renames it into place.
    pub fn commit(self) -> Result<()> {
        let _unfinished = Unfinished::lock()?;
        fs::rename(self.temporary.path(), &self.target).with_context(|| cannot_write(&self.path))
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
