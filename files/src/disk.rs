//! Reads and writes at an offset, so that threads can share a file.

use std::fs::File;
use std::io;
use std::path::Path;

use anyhow::{Context, Result};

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
