//! safetensors files.

use std::collections::BTreeMap;
use std::fs::File;

use anyhow::{Context, Result, ensure};
use safetensors::tensor::Metadata;

use super::checkpoint::{self, Stored};
use crate::disk::PositionedIo;
use crate::manifest;
use crate::source::Source;
use crate::tensor::{Input, check_length, check_shape, plain::Plain};

/// Enough for about 40,000 tensors. Parsing takes ten times as much memory.
pub const MAX_HEADER_BYTES: u64 = 4 << 20;

pub fn open(file: File, source: &Source) -> Result<Input<'_>> {
    let (header, data) = read_header(&file)?;
    let mut stored = Vec::from_iter(header.tensors());
    stored.sort_by(|a, b| (a.1.data_offsets, &a.0).cmp(&(b.1.data_offsets, &b.0)));
    let tensors = stored.into_iter().map(|(name, info)| {
        check_shape(&info.shape)?;
        let plain = Plain::new(info.dtype, data + info.data_offsets.0 as u64);
        Ok(Stored { name, shape: info.shape.clone(), plain })
    });
    let stored = tensors.collect::<Result<Vec<_>>>()?;
    let mut input = Input::new(source, file, Vec::new());
    let mut metadata = BTreeMap::from_iter(header.metadata().clone().unwrap_or_default());
    drop(header);
    checkpoint::join(&stored, metadata.remove(manifest::KEY), &mut input)?;
    Ok(Input { metadata: Some(metadata), ..input })
}

/// The header, and where the data starts.
fn read_header(file: &File) -> Result<(Metadata, u64)> {
    let mut first = [0; 8];
    file.read_at_offset(0, &mut first).context("it is truncated within its header")?;
    ensure!(&first != b"version ", "it is a Git LFS pointer; run `git lfs pull`");
    let (claimed, rest) = (u64::from_le_bytes(first), file.metadata()?.len().saturating_sub(8));
    ensure!(
        claimed <= rest,
        "it is truncated, or not a safetensors file: its header claims {claimed} bytes, but {rest} follow"
    );
    ensure!(
        claimed <= MAX_HEADER_BYTES,
        "its header has {claimed} bytes; the limit is {MAX_HEADER_BYTES}"
    );
    let text = file.read_vec(8, claimed as usize)?;
    let header: Metadata = serde_json::from_slice(&text).context("its header is damaged")?;
    check_length(file, (8 + claimed).saturating_add(header.data_len() as u64))?;
    Ok((header, 8 + claimed))
}
