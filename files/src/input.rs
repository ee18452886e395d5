//! Opens the user's data: named tensors in a safetensors, npy, npz or CSV file, or raw bytes.
//!
//! Opening checks the whole file's structure. After that every tensor is row-major on disk, in the
//! file itself or in a scratch copy.

mod checkpoint;
mod csv;
pub mod npy;
pub mod raw;
pub mod safetensors;
mod transpose;

use std::fs::File;
use std::io;

use anyhow::{Context, Result, bail, ensure};

use crate::disk::{self, PositionedIo};
use crate::source::{CsvOptions, Source};
use crate::tensor::{Input, Storage};
use crate::text::list;

const FORMAT_IS_FOR_CODES: &str =
    "`--format` is for raw bytes and arrays saved from ml_dtypes, and this file says what it holds";

/// A file of values to encode or fit.
pub fn open_values(source: &Source) -> Result<Input<'_>> {
    open(source, |file, extension| read(file, extension, source))
}

/// A file that has something to decode.
pub fn open_encoded(source: &Source) -> Result<Input<'_>> {
    open(source, |file, extension| match (&source.format, extension) {
        (None, "safetensors") => {
            let input = safetensors::open(file, source)?;
            ensure!(
                input.tensors.iter().any(|tensor| matches!(tensor.storage, Storage::Packed(_))),
                "none of its tensors ({}) is encoded in a known layout; packed bytes need their scales in the same file",
                list(&input.tensors)
            );
            input.select()
        }
        (None, "npy" | "npz") | (_, "csv" | "tsv" | "txt") => bail!(
            "it holds numbers, which `encode` takes; `decode` reads .safetensors, or raw bytes and ml_dtypes arrays with `--format`"
        ),
        (None, _) => bail!("it is not .safetensors; for raw bytes, give `--format`"),
        // Raw bytes can start as a safetensors file does.
        (_, "safetensors") if !source.is_standard_input() => bail!(FORMAT_IS_FOR_CODES),
        (_, "npy" | "npz") => read(file, extension, source),
        (Some(format), _) => raw::open(file, format, source),
    })
}

/// Standard input is copied to a scratch file first.
fn open<'a>(
    source: &'a Source,
    read: impl FnOnce(File, &str) -> Result<Input<'a>>,
) -> Result<Input<'a>> {
    let path = &source.path;
    let open = || {
        if source.is_standard_input() {
            let mut file = disk::scratch()?;
            io::copy(&mut io::stdin(), &mut file)?;
            let extension = extension_by_signature(&file)?;
            return read(file, extension);
        }
        ensure!(path.metadata()?.is_file(), "it is not a regular file; pipe it to `-` instead");
        read(File::open(path)?, &disk::extension(path))
    };
    let input = open().with_context(|| format!("cannot read {}", disk::display_name(path)))?;
    input.notes.iter().for_each(|note| source.observer.note(note));
    Ok(input)
}

/// What standard input would be called if it were a file. `.dat` may be text or raw bytes.
fn extension_by_signature(file: &File) -> Result<&'static str> {
    Ok(match file.read_vec(0, file.metadata()?.len().min(9) as usize)?[..] {
        [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => "npy",
        [b'P', b'K', 3, 4, ..] => "npz",
        [_, _, _, _, 0, 0, 0, 0, b'{'] => "safetensors",
        _ => "dat",
    })
}

fn read<'a>(file: File, extension: &str, source: &'a Source) -> Result<Input<'a>> {
    let has_raw_options = source.shape.is_some() || source.scale.is_some();
    ensure!(!has_raw_options, "`--shape` and `--scale` are for raw bytes");
    let input = match extension {
        "csv" | "tsv" | "txt" | "dat" | "log" => csv::open(&file, source)?,
        _ if source.csv != CsvOptions::default() => bail!(
            "`--header`, `--delimiter`, `--decimal`, `--allow-missing`, `--missing`, `--skip-column` and `--encoding` are for CSV"
        ),
        "safetensors" => safetensors::open(file, source)?.select()?,
        "npy" => npy::open(file, source)?.select()?,
        "npz" => npy::open_archive(file, source)?,
        _ => bail!(
            "its name must end in .safetensors, .npy, .npz, .csv, .tsv, .txt, .dat or .log; for other text, give `- < FILE`"
        ),
    };
    let has_codes = input.tensors.iter().any(|one| matches!(one.storage, Storage::Unpacked(..)));
    ensure!(source.format.is_none() || has_codes, FORMAT_IS_FOR_CODES);
    Ok(input)
}
