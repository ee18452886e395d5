//! A GGUF file's header. Its metadata, which holds a whole tokenizer, is skipped and not kept.

use std::fs::File;
use std::io::{BufReader, Read, Seek};

use anyhow::{Context, Result, bail, ensure};

use crate::tensor::check_shape;

const DEFAULT_ALIGNMENT: u64 = 32;
const MAX_NAME_BYTES: u64 = u16::MAX as u64;
const MAX_AXES: u64 = 8;
/// Of arrays within arrays.
const MAX_DEPTH: usize = 8;
const STRING: u64 = 8;
const ARRAY: u64 = 9;

pub struct Header {
    /// In the order of their data.
    pub tensors: Vec<Listed>,
    /// How many files the model has.
    pub splits: u64,
}

pub struct Listed {
    pub name: String,
    /// With the last axis last, unlike the file's.
    pub shape: Vec<usize>,
    pub kind: u64,
    /// From the start of the file.
    pub offset: u64,
    /// The bytes up to the next tensor, or the end of the file.
    pub room: u64,
}

struct Reader<'a> {
    bytes: BufReader<&'a File>,
    left: u64,
}

impl Header {
    pub fn read(mut file: &File) -> Result<Self> {
        let length = file.metadata()?.len();
        file.rewind()?;
        let reader = &mut Reader { bytes: BufReader::new(file), left: length };
        let magic = reader.number(4)?.to_le_bytes();
        ensure!(!magic.starts_with(b"vers"), "it is a Git LFS pointer; run `git lfs pull`");
        ensure!(magic.starts_with(b"GGUF"), "it is not a GGUF file");
        let version = reader.number(4)?;
        ensure!(
            version.trailing_zeros() < 24 || version == 0,
            "it is big-endian, which is not read"
        );
        ensure!(matches!(version, 2 | 3), "it is GGUF version {version}; only 2 and 3 are read");
        let (tensor_count, entry_count) = (reader.number(8)?, reader.number(8)?);

        let (mut alignment, mut splits) = (DEFAULT_ALIGNMENT, 1);
        for _ in 0..entry_count {
            match (reader.name()?.as_str(), reader.number(4)?) {
                ("general.alignment", kind) => alignment = reader.number(size_of_number(kind)?)?,
                ("split.count", kind) => splits = reader.number(size_of_number(kind)?)?,
                (_, kind) => reader.skip_values(kind, 1, 0)?,
            }
        }
        ensure!(alignment.is_power_of_two(), "its alignment, {alignment}, is not a power of two");

        let mut tensors = (0..tensor_count).map(|_| reader.tensor()).collect::<Result<Vec<_>>>()?;
        // An empty tensor has the offset of the one after it.
        tensors.sort_by_key(|tensor| (tensor.offset, !tensor.shape.contains(&0)));
        let (data, mut end) = ((length - reader.left).next_multiple_of(alignment), length);
        for tensor in tensors.iter_mut().rev() {
            tensor.offset = tensor.offset.saturating_add(data);
            let name = &tensor.name;
            ensure!(tensor.offset <= end, "it is truncated: it ends before {name:?} starts");
            (tensor.room, end) = (end - tensor.offset, tensor.offset);
        }
        Ok(Self { tensors, splits })
    }
}

fn size_of_number(kind: u64) -> Result<u64> {
    Ok(match kind {
        0 | 1 | 7 => 1,
        2 | 3 => 2,
        4..=6 => 4,
        10..=12 => 8,
        _ => bail!("its header is damaged: {kind} is not a type of number"),
    })
}

impl Reader<'_> {
    /// Every read starts here, so no count in the file can take more than the file has.
    fn claim(&mut self, bytes: u64) -> Result<()> {
        self.left = self.left.checked_sub(bytes).context("it is truncated within its header")?;
        Ok(())
    }

    fn number(&mut self, size: u64) -> Result<u64> {
        self.claim(size)?;
        let mut bytes = [0; 8];
        self.bytes.read_exact(&mut bytes[..size as usize])?;
        Ok(u64::from_le_bytes(bytes))
    }

    fn skip(&mut self, bytes: u64) -> Result<()> {
        self.claim(bytes)?;
        Ok(self.bytes.seek_relative(bytes.try_into()?)?)
    }

    fn name(&mut self) -> Result<String> {
        let length = self.number(8)?;
        ensure!(length <= MAX_NAME_BYTES, "its header is damaged: a name has {length} bytes");
        self.claim(length)?;
        let mut bytes = vec![0; length as usize];
        self.bytes.read_exact(&mut bytes)?;
        String::from_utf8(bytes).context("its header is damaged: a name is not UTF-8")
    }

    fn skip_values(&mut self, kind: u64, count: u64, depth: usize) -> Result<()> {
        ensure!(
            depth <= MAX_DEPTH,
            "its header is damaged: arrays nest more than {MAX_DEPTH} deep"
        );
        match kind {
            STRING => (0..count).try_for_each(|_| self.number(8).and_then(|size| self.skip(size))),
            ARRAY => (0..count).try_for_each(|_| {
                let (kind, count) = (self.number(4)?, self.number(8)?);
                self.skip_values(kind, count, depth + 1)
            }),
            _ => self.skip(size_of_number(kind)?.saturating_mul(count)),
        }
    }

    fn tensor(&mut self) -> Result<Listed> {
        let (name, axes) = (self.name()?, self.number(4)?);
        ensure!(axes <= MAX_AXES, "its header is damaged: {name:?} has {axes} axes");
        let sides = (0..axes).map(|_| Ok(usize::try_from(self.number(8)?)?));
        let mut shape = sides.collect::<Result<Vec<_>>>()?;
        shape.reverse();
        check_shape(&shape)?;
        Ok(Listed { name, shape, kind: self.number(4)?, offset: self.number(8)?, room: 0 })
    }
}
