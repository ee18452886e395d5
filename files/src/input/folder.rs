//! Finds a model's shards, by the index in its folder.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::disk;
use crate::text::{distinct, list};

const USUAL_FILE: &str = "model.safetensors";
pub const INDEX_SUFFIX: &str = ".index.json";

/// Which shard holds each tensor.
#[derive(Clone, Deserialize, Serialize)]
pub struct Index {
    #[serde(skip)]
    pub name: String,
    #[serde(default)]
    pub metadata: Option<Map<String, Value>>,
    pub weight_map: BTreeMap<String, String>,
}

impl Index {
    fn read(folder: &Path, name: &str) -> Result<Self> {
        let text = disk::read_text(folder, name)?.with_context(|| format!("{name} is missing"))?;
        let index: Self =
            serde_json::from_str(&text).with_context(|| format!("{name} is damaged"))?;
        for shard in index.shards() {
            ensure!(
                Path::new(shard).file_name().is_some_and(|own| own == shard),
                "{name} names {shard:?}, which is outside the folder; shards lie beside their index"
            );
        }
        Ok(Self { name: name.into(), ..index })
    }

    /// The index beside a shard that lists it.
    pub fn beside(folder: &Path, shard: &str) -> Result<Option<Self>> {
        // A file may be readable in a folder that cannot be listed.
        let names =
            names_ending(folder, &format!(".safetensors{INDEX_SUFFIX}")).unwrap_or_default();
        for name in names {
            let index = Self::read(folder, &name)?;
            if index.shards().contains(&shard) {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    pub fn shards(&self) -> Vec<&str> {
        distinct(self.weight_map.values().map(String::as_str).collect())
    }

    /// The tensors that it lists for each shard, in order.
    pub fn by_shard(&self) -> HashMap<&str, Vec<&str>> {
        let mut shards = HashMap::<_, Vec<_>>::new();
        for (tensor, shard) in &self.weight_map {
            shards.entry(shard.as_str()).or_default().push(tensor.as_str());
        }
        shards
    }

    /// Refuses a shard that does not hold the tensors that are listed for it. Both are in order.
    pub fn check(&self, listed: &[&str], held: &[&str]) -> Result<()> {
        let [lacking, extra] = [(listed, held), (held, listed)].map(|(these, those)| {
            Vec::from_iter(these.iter().filter(|name| those.binary_search(name).is_err()))
        });
        let index = &self.name;
        ensure!(lacking.is_empty(), "it does not match {index}: it lacks {}", list(&lacking));
        ensure!(extra.is_empty(), "it does not match {index}: it also has {}", list(&extra));
        Ok(())
    }
}

/// The names of a folder's shards, and their index if there is one.
pub fn find_shards(folder: &Path) -> Result<(Vec<String>, Option<Index>)> {
    let files = names_ending(folder, ".safetensors")?;
    let indexes = names_ending(folder, &format!(".safetensors{INDEX_SUFFIX}"))?;
    let usual_index = format!("{USUAL_FILE}{INDEX_SUFFIX}");
    let index = match (&indexes[..], &files[..]) {
        _ if indexes.contains(&usual_index) => &usual_index,
        _ if files.iter().any(|file| file == USUAL_FILE) => {
            return Ok((vec![USUAL_FILE.into()], None));
        }
        ([only], _) => only,
        ([], [only]) if !is_one_of_several(only) => return Ok((files, None)),
        ([], []) => bail!(
            "it has no .safetensors file; name a GGUF file itself, and convert PyTorch's .bin files first"
        ),
        ([], _) => bail!("it has {} but no {usual_index} that lists the shards", list(&files)),
        _ => bail!("it has several indexes ({}); keep one model in a folder", list(&indexes)),
    };
    let index = Index::read(folder, index)?;
    let shards = Vec::from_iter(index.shards().into_iter().map(String::from));
    let missing = Vec::from_iter(shards.iter().filter(|shard| !folder.join(shard).is_file()));
    ensure!(missing.is_empty(), "{} lists shards that are missing: {}", index.name, list(&missing));
    ensure!(!shards.is_empty(), "{} lists no tensor", index.name);
    Ok((shards, Some(index)))
}

/// What precedes the numbers in a name such as `model-00002-of-00005.gguf`, and how many there are.
pub fn numbered(name: &str) -> Option<(&str, usize)> {
    let (start, count) = name.rsplit_once('.')?.0.rsplit_once("-of-")?;
    let (stem, number) = start.rsplit_once('-')?;
    number.parse::<usize>().ok().and(Some((stem, count.parse().ok()?)))
}

pub fn is_one_of_several(name: &str) -> bool {
    numbered(name).is_some_and(|(_, count)| count > 1)
}

/// Hidden files, such as the `._` twins that macOS makes, do not count.
fn names_ending(folder: &Path, end: &str) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name().into_string().ok();
        names.extend(name.filter(|name| name.ends_with(end) && !name.starts_with('.')));
    }
    names.sort();
    Ok(names)
}
