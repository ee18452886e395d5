//! Files and their names. Reads and writes are at an offset, so that threads can share a file.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};

/// Of a config or an index.
const MAX_TEXT_BYTES: u64 = 100_000_000;

pub trait PositionedIo {
    fn read_at_offset(&self, offset: u64, bytes: &mut [u8]) -> io::Result<()>;
    fn write_at_offset(&self, offset: u64, bytes: &[u8]) -> io::Result<()>;

    fn read_vec(&self, offset: u64, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        self.read_at_offset(offset, &mut bytes).map(|()| bytes)
    }
}

#[cfg(unix)]
impl PositionedIo for File {
    fn read_at_offset(&self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        std::os::unix::fs::FileExt::read_exact_at(self, bytes, offset)
    }

    fn write_at_offset(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        std::os::unix::fs::FileExt::write_all_at(self, bytes, offset)
    }
}

#[cfg(not(unix))]
static CURSOR: std::sync::Mutex<()> = std::sync::Mutex::new(());

#[cfg(not(unix))]
impl PositionedIo for File {
    fn read_at_offset(mut self: &Self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        let _turn = CURSOR.lock();
        io::Seek::seek(&mut self, io::SeekFrom::Start(offset))?;
        io::Read::read_exact(&mut self, bytes)
    }

    fn write_at_offset(mut self: &Self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        let _turn = CURSOR.lock();
        io::Seek::seek(&mut self, io::SeekFrom::Start(offset))?;
        io::Write::write_all(&mut self, bytes)
    }
}

/// Opening a pipe could wait for ever.
pub fn open_regular(path: &Path) -> Result<File> {
    ensure!(path.metadata()?.is_file(), "it is not a regular file");
    Ok(File::open(path)?)
}

/// A config or an index, or nothing if the folder has no such file.
pub fn read_text(folder: &Path, name: &str) -> Result<Option<String>> {
    let path = folder.join(name);
    let read = || {
        let mut file = open_regular(&path)?;
        let length = file.metadata()?.len();
        ensure!(length <= MAX_TEXT_BYTES, "it has {length} bytes; the limit is {MAX_TEXT_BYTES}");
        let mut text = String::new();
        file.read_to_string(&mut text)?;
        Ok(text.trim_start_matches('\u{FEFF}').to_owned())
    };
    let exists = path.symlink_metadata().is_ok();
    exists.then(read).transpose().with_context(|| format!("in {name}"))
}

pub fn folder_and_name(path: &Path) -> (&Path, std::borrow::Cow<'_, str>) {
    let folder = path.parent().filter(|folder| *folder != Path::new(""));
    (folder.unwrap_or(Path::new(".")), path.file_name().unwrap_or_default().to_string_lossy())
}

/// A file that vanishes when it is closed.
pub fn scratch() -> Result<File> {
    let folder = std::env::temp_dir();
    tempfile::tempfile().with_context(|| format!("cannot make a file in {}", folder.display()))
}

/// What a message calls a file to read.
pub fn display_name(path: &Path) -> std::path::Display<'_> {
    if path == Path::new("-") { Path::new("standard input") } else { path }.display()
}

/// In lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
