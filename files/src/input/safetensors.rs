//! safetensors files, alone or as the shards of a model.

use std::collections::HashSet;
use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use safetensors::tensor::Metadata;

use super::checkpoint::{self, Checkpoint, Stored, names};
use super::folder::{self, Index};
use crate::config::{self, Config};
use crate::disk::{self, PositionedIo};
use crate::manifest::{self, Manifest};
use crate::source::Source;
use crate::tensor::{Folder, Input, check_length, check_shape, plain::Plain};
use crate::text::{distinct, list};

/// safetensors' own limit.
pub const MAX_HEADER_BYTES: u64 = 100_000_000;

/// A file by itself, with whatever its codes need from the config and the shards beside it.
pub fn open(file: File, source: &Source) -> Result<Input<'_>> {
    let mut checkpoint = Checkpoint::default();
    add_shard(&mut checkpoint, file)?;
    let has_codes = checkpoint.stored.iter().any(|tensor| tensor.may_be_codes());
    if has_codes && checkpoint.manifests.is_empty() && !source.is_standard_input() {
        let (folder, name) = disk::folder_and_name(&source.path);
        checkpoint.config = config_beside(folder)?;
        match Index::beside(folder, &name)? {
            Some(index) => add_scales_from_other_shards(&mut checkpoint, folder, &name, &index)?,
            None => checkpoint.is_incomplete = folder::is_one_of_several(&name),
        }
    }
    let mut input = checkpoint::join(checkpoint, source)?;
    input.tensors.retain(|tensor| tensor.shard() == 0);
    Ok(input)
}

pub fn open_folder(source: &Source) -> Result<Input<'_>> {
    let path = &source.path;
    let (shards, index) = folder::find_shards(path)?;
    let mut checkpoint = Checkpoint { config: read_config(path)?, ..Checkpoint::default() };
    let names = Vec::from_iter(shards.iter().map(String::as_str));
    add_named_shards(&mut checkpoint, path, &names, index.as_ref())?;
    let index = index.map(|index| (index.name, index.metadata.unwrap_or_default()));
    Ok(Input { folder: Some(Folder { shards, index }), ..checkpoint::join(checkpoint, source)? })
}

/// The first config that says how the weights are quantised.
fn read_config(folder: &Path) -> Result<Option<Config>> {
    for name in [config::FILE, config::MODEL_OPTIMIZER_FILE, config::MISTRAL_FILE] {
        if let Some(config) = Config::read(folder, name)?.filter(|c| c.quantization().is_some()) {
            return Ok(Some(config));
        }
    }
    Ok(None)
}

/// A `config.json` beside a lone file may be some other program's, and need not even be JSON.
fn config_beside(folder: &Path) -> Result<Option<Config>> {
    read_config(folder).or_else(|error| match disk::read_text(folder, config::FILE) {
        Ok(Some(text)) if !text.contains("quant") && !text.contains("model_type") => Ok(None),
        _ => Err(error),
    })
}

fn add_scales_from_other_shards(
    checkpoint: &mut Checkpoint,
    folder: &Path,
    own: &str,
    index: &Index,
) -> Result<()> {
    let coded = checkpoint.stored.iter().filter(|tensor| tensor.may_be_codes());
    let layers = HashSet::<&str>::from_iter(coded.map(|tensor| names::layer(&tensor.name)));
    let wanted = index.weight_map.iter().filter(|(tensor, shard)| {
        *shard != own && names::describes_codes(tensor) && layers.contains(names::layer(tensor))
    });
    let (tensors, shards): (Vec<_>, _) = wanted.map(|(name, shard)| (name, shard.as_str())).unzip();
    add_named_shards(checkpoint, folder, &distinct(shards), Some(index))
        .with_context(|| format!("{} puts {} in another shard", index.name, list(&tensors)))
}

fn add_named_shards(
    checkpoint: &mut Checkpoint,
    folder: &Path,
    names: &[&str],
    index: Option<&Index>,
) -> Result<()> {
    let listed = index.map(Index::by_shard).unwrap_or_default();
    let mut add = |name: &str| {
        let start = checkpoint.stored.len();
        add_shard(checkpoint, disk::open_regular(&folder.join(name))?)?;
        let held = distinct(checkpoint.stored[start..].iter().map(|one| &*one.name).collect());
        index.map_or(Ok(()), |index| index.check(&listed[name], &held))
    };
    names
        .iter()
        .try_for_each(|name| add(name).with_context(|| format!("in {}", name.escape_debug())))
}

fn add_shard(checkpoint: &mut Checkpoint, file: File) -> Result<()> {
    let (header, data) = read_header(&file)?;
    let mut tensors = Vec::from_iter(header.tensors());
    tensors.sort_by(|a, b| (a.1.data_offsets, &a.0).cmp(&(b.1.data_offsets, &b.0)));
    for (name, info) in tensors {
        check_shape(&info.shape)?;
        let plain = Plain::new(info.dtype, data + info.data_offsets.0 as u64);
        let plain = Plain { shard: checkpoint.files.len(), ..plain };
        checkpoint.stored.push(Stored { name, shape: info.shape.clone(), plain });
    }
    for (key, value) in header.metadata().iter().flatten() {
        if key == manifest::KEY {
            checkpoint.manifests.push(Manifest::parse(value)?);
        } else {
            checkpoint.metadata.entry(key.clone()).or_insert_with(|| value.clone());
        }
    }
    checkpoint.files.push(file);
    Ok(())
}

/// The header, and where the data starts.
pub fn read_header(file: &File) -> Result<(Metadata, u64)> {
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
