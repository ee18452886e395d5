//! The user's data: named tensors in a safetensors, npy, npz or CSV file.
//!
//! Opening checks the whole file's structure. After that every tensor is row-major
//! on disk, in the file itself or in a scratch copy, and any run of its values can be
//! read as `f32`. Wider values are rounded to odd, so that encoding them rounds once.

mod checkpoint;
mod coded;
mod csv;
pub mod npy;
mod plain;
pub mod raw;
mod safetensors;
mod transpose;

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use picofloat::Codec;

use crate::disk;
use crate::scheme::{PIECE, cuts};
use crate::spec;
use coded::Coded;
pub use plain::Plain;
pub use safetensors::MAX_HEADER_BYTES;

/// The note for data in which a magnitude reads as `f32::MAX`.
pub const BEYOND_F32: &str =
    "some values are at or beyond the end of f32's range; each was read, and measured, as 3.4e38";
const FORMAT_IS_FOR_ML_DTYPES: &str =
    "`--format` is for arrays saved from ml_dtypes, and this file says what it holds";
/// How many names a message lists.
const NAMES_SHOWN: usize = 12;

#[derive(clap::Args)]
#[group(id = "data")]
pub struct Arguments {
    /// A .safetensors, .npy or .csv file
    /// Also .npz, text in .tsv, .txt, .dat or .log, and - for standard input
    #[arg(value_name = "IN", verbatim_doc_comment)]
    pub path: PathBuf,
    /// Take only this CSV column (a name, or a number from 1) or tensor; may be repeated
    #[arg(long = "column", visible_alias = "tensor", value_name = "NAME")]
    pub names: Vec<String>,
    /// The type of an npy array saved from ml_dtypes, such as bf16 or float8_e4m3fn
    #[arg(long = "format", value_name = "FORMAT")]
    stored_format: Option<String>,
    #[command(flatten)]
    csv: csv::Options,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FileType {
    Safetensors,
    Npy,
    Npz,
    Csv,
    /// Text to `encode`, and raw bytes to `decode`.
    TextOrRaw,
    Unknown,
}

impl FileType {
    fn from_extension(path: &Path) -> Self {
        match disk::extension(path).as_str() {
            "safetensors" => Self::Safetensors,
            "npy" => Self::Npy,
            "npz" => Self::Npz,
            "csv" | "tsv" | "txt" => Self::Csv,
            "dat" | "log" => Self::TextOrRaw,
            _ => Self::Unknown,
        }
    }

    /// For standard input, which has no name.
    fn from_signature(mut file: &File) -> Result<Self> {
        let mut start = Vec::new();
        file.rewind()?;
        file.take(9).read_to_end(&mut start)?;
        Ok(match start[..] {
            [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => Self::Npy,
            [b'P', b'K', 3, 4, ..] => Self::Npz,
            [_, _, _, _, 0, 0, 0, 0, b'{'] => Self::Safetensors,
            _ => Self::TextOrRaw,
        })
    }
}

impl Arguments {
    pub fn open(&self) -> Result<Input> {
        Input::open(&self.path, |file, file_type| {
            let (stem, format) = (stem(&self.path), self.stored_format.as_deref());
            match file_type {
                FileType::Unknown => {
                    bail!(
                        "its name must end in .safetensors, .npy, .npz, .csv, .tsv, .txt, .dat or .log"
                    )
                }
                FileType::Csv | FileType::TextOrRaw | FileType::Safetensors if format.is_some() => {
                    bail!(FORMAT_IS_FOR_ML_DTYPES)
                }
                FileType::Csv | FileType::TextOrRaw => {
                    csv::open(file, &stem, &self.names, &self.csv)
                }
                _ if self.csv != csv::Options::default() => bail!(
                    "`--header`, `--delimiter`, `--decimal`, `--allow-missing`, `--missing` and `--encoding` are for CSV"
                ),
                FileType::Safetensors => safetensors::open(file)?.select(&self.names),
                FileType::Npy | FileType::Npz => {
                    Input::numpy(file, file_type, &stem, &self.names, format)
                }
            }
        })
    }
}

/// An open file. Threads may share it.
pub struct Input {
    file: File,
    pub file_type: FileType,
    /// In the file's order.
    pub tensors: Vec<Tensor>,
    /// What the user should know of how the file was read, such as a column that was left out.
    pub notes: Vec<String>,
    /// A safetensors file's own.
    pub metadata: BTreeMap<String, String>,
}

/// A tensor, an npy array or a CSV column.
#[derive(Clone)]
pub struct Tensor {
    /// The user's text: escape it wherever it goes.
    pub name: String,
    pub shape: Vec<usize>,
    /// Whether it holds values to convert. In safetensors, scales and what is not floats do not.
    pub has_values: bool,
    pub storage: Storage,
}

#[derive(Clone)]
pub enum Storage {
    Plain(Plain),
    /// In a small format, which reading decodes.
    Coded(Box<Coded>),
    /// In a small format, with each code in an integer of its own.
    Unpacked(Plain, Box<Codec>),
}

impl Tensor {
    fn new(name: String, shape: Vec<usize>, storage: Storage) -> Self {
        Self { name, shape, has_values: true, storage }
    }

    fn plain(name: String, shape: Vec<usize>, plain: Plain) -> Self {
        Self::new(name, shape, Storage::Plain(plain))
    }

    fn is_lone_scale(&self) -> bool {
        !self.has_values && matches!(self.storage, Storage::Plain(plain) if plain.is_float())
    }

    /// How many elements it has.
    pub fn count(&self) -> usize {
        self.shape.iter().product()
    }
}

impl Input {
    fn new(file: File, tensors: Vec<Tensor>) -> Self {
        Self {
            file,
            file_type: FileType::Unknown,
            tensors,
            notes: Vec::new(),
            metadata: BTreeMap::new(),
        }
    }

    /// `-` is standard input, which is copied to a scratch file first.
    pub fn open(path: &Path, read: impl FnOnce(File, FileType) -> Result<Self>) -> Result<Self> {
        let open = || {
            let (file, file_type) = if is_standard_input(path) {
                let mut file = disk::scratch()?;
                io::copy(&mut io::stdin(), &mut file)?;
                let file_type = FileType::from_signature(&file)?;
                (file, file_type)
            } else {
                ensure!(
                    path.metadata()?.is_file(),
                    "it is not a regular file; pipe it to `-` instead"
                );
                (File::open(path)?, FileType::from_extension(path))
            };
            anyhow::Ok(Self { file_type, ..read(file, file_type)? })
        };
        let name = if is_standard_input(path) { Path::new("standard input") } else { path };
        open().with_context(|| format!("cannot read {}", name.display()))
    }

    /// A safetensors file that has something to decode.
    pub fn encoded(file: File, names: &[String]) -> Result<Self> {
        let input = safetensors::open(file)?;
        ensure!(
            input.tensors.iter().any(|tensor| matches!(tensor.storage, Storage::Coded(_))),
            "none of its tensors ({}) is encoded in a known layout; packed bytes need their scales in the same file",
            list(&Vec::from_iter(input.tensors.iter().map(|tensor| &tensor.name)))
        );
        input.select(names)
    }

    /// An npy or npz file. `format` is that of its arrays from ml_dtypes.
    pub fn numpy(
        file: File,
        file_type: FileType,
        stem: &str,
        names: &[String],
        format: Option<&str>,
    ) -> Result<Self> {
        let spec = format.map(spec::parse).transpose()?;
        let codec = spec.map(|spec| Codec::new(spec.format(), spec.policy()));
        let input = match file_type {
            FileType::Npz => npy::open_archive(file, names, codec)?,
            _ => npy::open(file, stem, codec)?.select(names)?,
        };
        let is_untyped = |tensor: &Tensor| matches!(tensor.storage, Storage::Unpacked(..));
        ensure!(format.is_none() || input.tensors.iter().any(is_untyped), FORMAT_IS_FOR_ML_DTYPES);
        Ok(input)
    }

    fn select(mut self, names: &[String]) -> Result<Self> {
        check_names(names, &Vec::from_iter(self.tensors.iter().map(|tensor| tensor.name.clone())))?;
        self.tensors.retain(|tensor| names.is_empty() || names.contains(&tensor.name));
        let scales = self.tensors.iter_mut().filter(|tensor| tensor.is_lone_scale());
        if !names.is_empty() {
            scales.for_each(|asked_for| asked_for.has_values = true);
        } else if let scales @ [_, ..] = &Vec::from_iter(scales.map(|tensor| &tensor.name))[..] {
            let note = format!("took {} for another program's scales, not values", list(scales));
            self.notes.push(note);
        }
        Ok(self)
    }

    /// The tensors that hold values.
    pub fn values(&self) -> impl Iterator<Item = &Tensor> {
        self.tensors.iter().filter(|tensor| tensor.has_values)
    }

    /// Fills `values` from the row-major index `start` on. `bytes` is scratch space.
    pub fn read(
        &self,
        tensor: &Tensor,
        start: usize,
        values: &mut [f32],
        bytes: &mut Vec<u8>,
    ) -> Result<()> {
        let result = match &tensor.storage {
            Storage::Plain(plain) => plain.read(&self.file, start, values, bytes),
            Storage::Coded(coded) => coded.read(&self.file, start, values, bytes),
            Storage::Unpacked(plain, codec) => plain
                .read(&self.file, start, values, bytes)
                .and_then(|()| decode_in_place(codec, values)),
        };
        result.with_context(|| format!("cannot read {:?}", tensor.name))
    }

    /// Fills `bytes` with a tensor's own, little-endian, from its byte `start` on.
    pub fn read_bytes(&self, plain: Plain, start: usize, bytes: &mut [u8]) -> Result<()> {
        plain.read_bytes(&self.file, start, bytes).context("cannot read the input")
    }

    /// Tells the user the notes, on standard error.
    pub fn show_notes(&self) {
        self.notes.iter().for_each(|note| crate::output::note(note));
    }

    /// Gives `visit` all of a tensor's values in row-major order, a bounded number at a time.
    pub fn for_each_chunk(
        &self,
        tensor: &Tensor,
        mut visit: impl FnMut(&[f32]) -> Result<()>,
    ) -> Result<()> {
        let count = tensor.count();
        let (mut values, mut bytes) = (vec![0.0; PIECE.min(count)], Vec::new());
        for part in cuts(count, PIECE) {
            let values = &mut values[..part.len()];
            self.read(tensor, part.start, values, &mut bytes)?;
            visit(values)?;
        }
        Ok(())
    }
}

/// The first few names, quoted.
pub fn list(names: &[impl AsRef<str>]) -> String {
    let shown = names.iter().take(NAMES_SHOWN).map(|name| format!("{:?}", name.as_ref()));
    let rest = (names.len() > NAMES_SHOWN).then(|| format!("{} more", names.len() - NAMES_SHOWN));
    if names.is_empty() { "none".into() } else { Vec::from_iter(shown.chain(rest)).join(", ") }
}

/// `name`, with a number after it if it is already taken.
pub fn unique(name: String, taken: &mut HashSet<String>) -> String {
    let (mut candidate, mut number) = (name.clone(), 1);
    while !taken.insert(candidate.clone()) {
        // Counting from 2 again for each of many equal names would take quadratic time.
        number = if number < 9 { number + 1 } else { number.max(taken.len()) + 1 };
        candidate = format!("{name}_{number}");
    }
    candidate
}

fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

/// The name of a file's only tensor.
pub fn stem(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    if is_standard_input(path) { "stdin".into() } else { stem.into() }
}

/// Replaces codes, which were read as integers, with their values.
fn decode_in_place(codec: &Codec, values: &mut [f32]) -> Result<()> {
    for value in values {
        let (code, bits) = (*value as u32, codec.format().bits());
        ensure!(code >> bits == 0, "{code:#X} is not a code of {bits} bits; check `--format`");
        *value = codec.decode(code);
    }
    Ok(())
}

fn check_names(names: &[String], known: &[String]) -> Result<()> {
    let unknown = names.iter().find(|name| !known.contains(name));
    unknown.map_or(Ok(()), |name| bail!("it has no tensor {name:?}, only {}", list(known)))
}

/// Refuses a shape whose size in bits could overflow, even if one of its sides is 0.
fn check_shape(shape: &[usize]) -> Result<()> {
    let bits =
        shape.iter().try_fold(u64::BITS as usize, |bits, &side| bits.checked_mul(side.max(1)));
    ensure!(bits.is_some(), "the shape {shape:?} claims more than any file holds");
    Ok(())
}

/// Refuses a file that is not as long as its header says.
fn check_length(file: &File, claimed: u64) -> Result<()> {
    let length = file.metadata()?.len();
    ensure!(
        length >= claimed,
        "it is truncated: its header claims {claimed} bytes, but it has {length}"
    );
    ensure!(length == claimed, "it has {length} bytes, but its header accounts for only {claimed}");
    Ok(())
}
