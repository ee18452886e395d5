//! An input on its way to an output, and the parts of safetensors that both directions write.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use safetensors::Dtype;
use safetensors::tensor::TensorInfo;
use serde::Serialize;

use crate::input::safetensors::MAX_HEADER_BYTES;
use crate::manifest;
use crate::observer::Progress;
use crate::output::OutputFile;
use crate::scheme::chunk_ranges;
use crate::tensor::{Input, Storage, Tensor, plain::Plain};

const COPY_BYTES: usize = 1 << 18;

pub struct Conversion<'a> {
    pub input: &'a Input<'a>,
    pub file: &'a OutputFile,
    /// In values.
    pub progress: &'a Progress<'a>,
}

/// A tensor in a safetensors header.
pub struct Entry {
    pub name: String,
    pub dtype: Dtype,
    pub shape: Vec<usize>,
    /// Where its data is in the input, if that is copied unchanged.
    pub copy_of: Option<Plain>,
}

impl Entry {
    pub fn copy(tensor: &Tensor) -> Result<Self> {
        let Tensor { name, shape, storage: Storage::Plain(plain), .. } = tensor.clone() else {
            bail!("{:?} is already encoded; decode the file to keep it", tensor.name)
        };
        Ok(Self { name, dtype: plain.dtype, shape, copy_of: Some(plain) })
    }
}

/// The safetensors crate would write the metadata in another order on each run.
#[derive(Serialize)]
struct Header {
    #[serde(rename = "__metadata__", skip_serializing_if = "BTreeMap::is_empty")]
    metadata: BTreeMap<String, String>,
    #[serde(flatten)]
    tensors: BTreeMap<String, TensorInfo>,
}

impl Conversion<'_> {
    /// Writes a safetensors header, with the input's metadata, and the entries that are copies.
    /// Says where the data of each entry goes.
    pub fn start_safetensors(
        &self,
        mut entries: Vec<Entry>,
        manifest: Option<String>,
    ) -> Result<BTreeMap<String, u64>> {
        let mut metadata = self.input.metadata.clone().unwrap_or_default();
        metadata.extend(manifest.map(|json| (manifest::KEY.into(), json)));
        // The widest come first, so that each is aligned, as loaders that map the file need.
        entries.sort_by_key(|entry| Reverse(entry.dtype.bitsize().div_ceil(8)));
        let (mut header, mut end, mut copies) =
            (Header { metadata, tensors: BTreeMap::new() }, 0, Vec::new());
        for Entry { name, dtype, shape, copy_of } in entries {
            ensure!(name != "__metadata__", "safetensors reserves the name {name:?}");
            ensure!(!header.tensors.contains_key(&name), "two tensors would be named {name:?}");
            let (start, length) = (end, shape.iter().product::<usize>() * dtype.bitsize() / 8);
            end += length;
            copies.extend(copy_of.map(|plain| (plain, start as u64, length)));
            header.tensors.insert(name, TensorInfo { dtype, shape, data_offsets: (start, end) });
        }
        let mut text = serde_json::to_vec(&header)?;
        text.resize(text.len().next_multiple_of(8), b' ');
        let length = text.len() as u64;
        ensure!(
            length <= MAX_HEADER_BYTES,
            "the output's header would have {length} bytes; the limit is {MAX_HEADER_BYTES}"
        );
        self.file.append(&length.to_le_bytes())?;
        self.file.append(&text)?;
        let data = 8 + length;
        copies.into_iter().try_for_each(|(plain, at, size)| self.copy(plain, data + at, size))?;
        let offset = |(name, info): (_, TensorInfo)| (name, data + info.data_offsets.0 as u64);
        Ok(header.tensors.into_iter().map(offset).collect())
    }

    fn copy(&self, plain: Plain, offset: u64, length: usize) -> Result<()> {
        for part in chunk_ranges(length, COPY_BYTES) {
            let bytes = plain.read_bytes(&self.input.files, part.start, part.len());
            let bytes = bytes.context("cannot read the input")?;
            self.file.write_at_offset(offset + part.start as u64, &bytes)?;
            self.progress.advance(part.len() * 8 / plain.dtype.bitsize());
        }
        Ok(())
    }
}
