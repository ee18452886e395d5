//! Writes a model's folder: its shards, their index, its config and its other small files.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::config::{self, Config};
use crate::conversion::Conversion;
use crate::disk;
use crate::input::folder::{INDEX_SUFFIX, Index};
use crate::input::{checkpoint::names, safetensors::read_header};
use crate::observer::Progress;
use crate::output::{PendingFolder, ensure_not_input};
use crate::source::Source;
use crate::tensor::{Folder, Input, Tensor};
use crate::text::list;

/// Files of weights, which would contradict the new ones.
const WEIGHTS: [&str; 12] = [
    "safetensors",
    "bin",
    "pt",
    "pth",
    "ckpt",
    "gguf",
    "onnx",
    "onnx_data",
    "h5",
    "msgpack",
    "ot",
    "tflite",
];
/// A larger subfolder holds another copy of the weights.
const MAX_SUBFOLDER_BYTES: u64 = 64_000_000;
const MAX_SUBFOLDER_DEPTH: usize = 8;
/// What names a file, even when the input is a folder.
const FILE_EXTENSIONS: [&str; 9] =
    ["safetensors", "bin", "rs", "h", "npy", "npz", "csv", "gguf", "json"];

/// Whether a job writes a folder.
pub fn is_wanted(source: &Source, output: &Path) -> bool {
    source.path.is_dir() && !FILE_EXTENSIONS.contains(&disk::extension(output).as_str())
}

/// Refuses to write one file over a shard of the input.
pub fn ensure_not_shard(input: &Input, output: &Path) -> Result<()> {
    let mut shards = input.folder.iter().flat_map(|folder| &folder.shards);
    shards.try_for_each(|shard| ensure_not_input(&input.source.path.join(shard), output))
}

/// Leaves out the scales of activations, which mean nothing beside the new weights.
pub fn prepare(input: &mut Input) -> Result<()> {
    ensure!(
        input.source.tensors.is_empty(),
        "`--tensor` would drop the rest of the model; with it, write one .safetensors file"
    );
    if input.tensors.iter().any(Tensor::is_encoded) {
        let stale = input.tensors.extract_if(.., |tensor| names::is_for_activations(&tensor.name));
        let stale = Vec::from_iter(stale);
        if !stale.is_empty() {
            input.note(format!("left out the scales of activations: {}", list(&stale)));
        }
    }
    // Older versions of transformers refuse a file without it.
    input.metadata.get_or_insert_default().entry("format".into()).or_insert("pt".into());
    Ok(())
}

pub struct ModelWriter<'a> {
    input: &'a Input<'a>,
    folder: &'a Folder,
    output: PendingFolder,
    /// The configs that the input has, with no word of its quantisation.
    pub configs: Vec<(&'static str, Config)>,
}

impl<'a> ModelWriter<'a> {
    /// Copies the small files. `notes` gets those that were left out.
    pub fn start(input: &'a Input, path: &Path, notes: &mut Vec<String>) -> Result<Self> {
        let (folder, from) =
            (input.folder.as_ref().context("it is no folder")?, &input.source.path);
        let mut configs = Vec::new();
        for name in [config::FILE, config::MISTRAL_FILE] {
            if let Some(mut config) = Config::read(from, name)? {
                config.remove_quantization()?;
                configs.push((name, config));
            }
        }
        let is_replaced = |name: &str| {
            configs.iter().any(|(config, _)| *config == name)
                || name == config::MODEL_OPTIMIZER_FILE
                || folder.shards.iter().any(|shard| shard == name)
                || folder.index.as_ref().is_some_and(|(index, _)| index == name)
        };
        let (small, skipped) = small_files(from, &is_replaced)?;
        if !skipped.is_empty() {
            notes.push(format!("did not copy {}, which seem to be other weights", list(&skipped)));
        }
        let output = PendingFolder::create(path)?;
        for name in small {
            let copy = output.create_file(&name)?;
            let copied = File::open(from.join(&name))
                .and_then(|mut file| io::copy(&mut file, &mut copy.file()));
            copied.with_context(|| format!("cannot copy {}", from.join(&name).display()))?;
        }
        Ok(Self { input, folder, output, configs })
    }

    /// Has `write` fill a shard for each of the input's, and then writes their index.
    pub fn write_shards(
        &self,
        progress: &Progress,
        write: &mut dyn FnMut(&Conversion, &'a [Tensor]) -> Result<()>,
    ) -> Result<()> {
        let (mut weight_map, mut total_size) = (BTreeMap::new(), 0);
        for tensors in self.input.tensors.chunk_by(|a, b| a.shard() == b.shard()) {
            let shard = &self.folder.shards[tensors[0].shard()];
            let file = &self.output.create_file(shard.as_ref())?;
            write(&Conversion { input: self.input, file, progress }, tensors)?;
            let (header, _) = read_header(file.file())?;
            total_size += header.data_len();
            for name in header.offset_keys() {
                let is_new = weight_map.insert(name.clone(), shard.clone()).is_none();
                ensure!(is_new, "two tensors would be named {name:?}");
            }
        }
        let Some((name, mut metadata)) = self.folder.index.clone() else { return Ok(()) };
        metadata.insert("total_size".into(), total_size.into());
        let index = Index { name, metadata: Some(metadata), weight_map };
        self.write_text(&index.name, &(serde_json::to_string_pretty(&index)? + "\n"))
    }

    pub fn write_text(&self, name: &str, text: &str) -> Result<()> {
        self.output.create_file(name.as_ref())?.append(text.as_bytes())
    }

    /// Writes the configs, puts the folder in its place, and says how many bytes it has.
    pub fn commit(self) -> Result<u64> {
        self.configs
            .iter()
            .try_for_each(|(name, config)| self.write_text(name, &config.text()?))?;
        let (_, bytes) = files_under(self.output.temporary_path(), Path::new(""))?;
        self.output.commit().map(|()| bytes)
    }
}

/// The files to copy, and the names of the weights that are not.
fn small_files(
    folder: &Path,
    is_replaced: &dyn Fn(&str) -> bool,
) -> Result<(Vec<PathBuf>, Vec<String>)> {
    let (mut small, mut skipped) = (Vec::new(), Vec::new());
    for path in visible_entries(folder, Path::new(""))? {
        let name = path.to_string_lossy();
        if is_replaced(&name) {
            continue;
        }
        let extension = disk::extension(name.trim_end_matches(INDEX_SUFFIX).as_ref());
        if WEIGHTS.contains(&extension.as_str()) {
            skipped.push(name.into_owned());
            continue;
        }
        match files_under(folder, &path)? {
            (_, MAX_SUBFOLDER_BYTES..) if folder.join(&path).is_dir() => skipped.push(name.into()),
            (files, _) => small.extend(files),
        }
    }
    Ok((small, skipped))
}

/// The files at or under a path within a folder, and their size. Links are followed, since the
/// hub's cache has nothing else.
fn files_under(folder: &Path, path: &Path) -> Result<(Vec<PathBuf>, u64)> {
    let whole = folder.join(path);
    let cannot_copy = || format!("cannot copy {}", whole.display());
    let metadata = whole.metadata().with_context(cannot_copy)?;
    if !metadata.is_dir() {
        return Ok((Vec::from_iter(metadata.is_file().then(|| path.into())), metadata.len()));
    }
    let is_shallow = path.components().count() <= MAX_SUBFOLDER_DEPTH;
    ensure!(is_shallow, "{}: folders nest more than {MAX_SUBFOLDER_DEPTH} deep", cannot_copy());
    let (mut all, mut total) = (Vec::new(), 0);
    for entry in visible_entries(folder, path).with_context(cannot_copy)? {
        let (files, bytes) = files_under(folder, &entry)?;
        all.extend(files);
        total += bytes;
    }
    Ok((all, total))
}

/// Hidden ones, such as `.git` and `.cache`, are no part of a model.
fn visible_entries(folder: &Path, path: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder.join(path))? {
        let name = entry?.file_name();
        paths.extend((!name.as_encoded_bytes().starts_with(b".")).then(|| path.join(name)));
    }
    paths.sort();
    Ok(paths)
}
