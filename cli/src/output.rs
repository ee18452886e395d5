//! Files that appear whole or not at all.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

/// A file written beside its place. Dropping it leaves the old file as it was.
pub struct PendingFile {
    file: NamedTempFile,
    path: PathBuf,
}

impl PendingFile {
    pub fn new(path: PathBuf, contents: &[u8]) -> Result<Self> {
        ensure!(!path.is_dir(), "cannot write {}: it is a folder", path.display());
        let folder = path.parent().unwrap_or(Path::new("."));
        // Made like any other file, not private as temporary files are.
        let file = tempfile::Builder::new()
            .make_in(folder, |temporary| std::fs::File::create_new(temporary))
            .and_then(|mut file| file.write_all(contents).map(|()| file))
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Self { file, path })
    }

    /// Renames it into place.
    pub fn commit(self) -> Result<PathBuf> {
        let renamed = self.file.persist(&self.path).map_err(|failure| failure.error);
        renamed.with_context(|| format!("cannot write {}", self.path.display()))?;
        Ok(self.path)
    }
}
