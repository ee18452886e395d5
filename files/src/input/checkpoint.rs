//! Finds the encoded tensors among those that safetensors files store, and joins each with its
//! scales: by our manifest, or by the table of other programs' layouts.
//!
//! Codes are read in the one way that the checkpoint shows, or not at all. A tensor that cannot be
//! read stops only a job that takes it.

mod markers;
pub mod names;
mod parts;
mod rows;
mod spans;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::File;

use anyhow::{Context, Result, anyhow, bail, ensure};
use safetensors::Dtype;

use crate::config::Config;
use crate::dtypes;
use crate::layout::declared::Declaration;
use crate::manifest::Manifest;
use crate::scheme::Scheme;
use crate::source::Source;
use crate::tensor::{Input, Tensor, plain::Plain};
use crate::text::list;
use markers::Markers;
use parts::Parts;

/// What the files' headers say.
#[derive(Default)]
pub struct Checkpoint {
    pub files: Vec<File>,
    /// In the files' order.
    pub stored: Vec<Stored>,
    pub manifests: Vec<Manifest>,
    pub metadata: BTreeMap<String, String>,
    /// One that says how the weights are quantised.
    pub config: Option<Config>,
    /// Whether it is one shard of several, with no index to say what the others hold.
    pub is_incomplete: bool,
}

/// A tensor as a header lists it.
pub struct Stored {
    pub name: String,
    pub shape: Vec<usize>,
    pub plain: Plain,
}

/// In the order of their names, so that a layer's tensors are together.
struct ByName<'a>(Vec<&'a Stored>);

/// All that shows how codes are to be read.
struct Evidence<'a> {
    tensors: ByName<'a>,
    declaration: Option<Declaration>,
    markers: Markers<'a>,
}

pub fn join(mut checkpoint: Checkpoint, source: &Source) -> Result<Input<'_>> {
    let mut input = Input::new_sharded(source, std::mem::take(&mut checkpoint.files));
    let layers = checkpoint.metadata.remove(markers::METADATA_KEY);
    let Checkpoint { stored, config, .. } = &checkpoint;
    let tensors = ByName::new(stored);
    let declaration = config
        .as_ref()
        .and_then(|config| config.quantization().map(|entry| Declaration::of(&entry, config)));
    match declaration.transpose() {
        Ok(declaration) => {
            let markers = Markers::read(stored, layers, &input.files)?;
            Evidence { tensors, declaration, markers }.join(&checkpoint, &mut input)?;
        }
        Err(scheme) => {
            let reason = format!("its config says that it is quantised by {}", refused(&scheme));
            input.layouts.insert(scheme.to_string());
            input.tensors = stored.iter().map(|tensor| tensor.unreadable(&reason)).collect();
        }
    }
    Ok(Input { metadata: Some(checkpoint.metadata), ..input })
}

fn refused(scheme: &dyn std::fmt::Display) -> String {
    format!("{scheme}, which picofloat does not read; start from the model's unquantised weights")
}

impl<'a> Evidence<'a> {
    fn join(&self, checkpoint: &'a Checkpoint, input: &mut Input) -> Result<()> {
        let mut found = HashMap::new();
        for manifest in &checkpoint.manifests {
            for parts in Parts::of_manifest(manifest, &self.tensors)? {
                let tensor = parts.tensor(&input.files);
                let tensor = tensor.with_context(|| format!("in tensor {:?}", parts.name))?;
                found.insert(parts.elements.name.as_str(), Ok((parts, tensor)));
            }
        }
        let mut scales =
            HashSet::<&str>::from_iter(found.values().flatten().flat_map(|f| f.0.scale_names()));
        let foreign = names::foreign_layers(&self.tensors);
        for stored in &checkpoint.stored {
            let name = stored.name.as_str();
            if found.contains_key(name) || scales.contains(name) {
                continue;
            }
            let read = match foreign.get(names::layer(name)) {
                Some(scheme) => {
                    input.layouts.insert(scheme.to_string());
                    Some(Err(anyhow!("it is quantised by {}", refused(scheme))))
                }
                None => self.read(stored, &input.files).transpose(),
            };
            scales.extend(read.iter().flatten().flat_map(|(parts, _)| parts.scale_names()));
            found.extend(read.map(|read| (name, read)));
        }

        let others_have_scales = checkpoint.is_incomplete && !scales.is_empty();
        let mut unscaled = Vec::new();
        for stored in &checkpoint.stored {
            let name = stored.name.as_str();
            if scales.contains(name) || markers::is_marker(name) {
                continue;
            }
            let tensor = match found.remove(name) {
                Some(read) => read.map(|(parts, tensor)| {
                    input.layouts.insert(parts.layout.into());
                    tensor
                }),
                None => self.without_scales(stored, others_have_scales).inspect(|tensor| {
                    unscaled.extend(tensor.is_encoded().then_some(name));
                }),
            };
            input.tensors.push(tensor.unwrap_or_else(|why| stored.unreadable(&format!("{why:#}"))));
        }
        if !unscaled.is_empty() {
            let names = list(&unscaled);
            input.notes.push(format!("found no scales for {names}, and took the codes as values"));
        }
        Ok(())
    }

    /// A tensor's values, if it is the elements of a layout.
    fn read(&self, elements: &'a Stored, files: &[File]) -> Result<Option<(Parts<'a>, Tensor)>> {
        let Some(parts) = rows::find(elements, self)? else { return Ok(None) };
        let is_used = |name: &&str| parts.scale_names().any(|used| used == *name);
        let unused = Vec::from_iter(self.tensors.describing(&parts.name).filter(|n| !is_used(n)));
        let layout = parts.layout;
        ensure!(
            unused.is_empty(),
            "it also has {}, which the {layout} layout lacks",
            list(&unused)
        );
        parts.tensor(files).map(|tensor| Some((parts, tensor)))
    }

    /// A tensor that no layout accounts for.
    fn without_scales(&self, stored: &'a Stored, others_have_scales: bool) -> Result<Tensor> {
        let Stored { name, shape, plain } = stored;
        let is_scale = names::is_scale(name, &self.tensors);
        if !is_scale && stored.may_be_codes() {
            self.check_needs_no_scales(stored, others_have_scales)?;
            if let Some(codec) = dtypes::codec(plain.dtype) {
                return Parts::unscaled(stored, Scheme::Elements(codec)).tensor(&[]);
            }
        }
        let tensor = Tensor::plain(name.clone(), shape.clone(), *plain);
        Ok(Tensor { has_values: plain.is_float() && !is_scale, ..tensor })
    }

    fn check_needs_no_scales(&self, stored: &Stored, others_have_scales: bool) -> Result<()> {
        let Stored { name, shape, plain: Plain { dtype, .. } } = stored;
        let weight = names::weight_of(name);
        let beside = Vec::from_iter(self.tensors.describing(weight));
        let is_float = |name: &&str| self.tensors.get(name).is_some_and(|one| one.plain.is_float());
        if *dtype == Dtype::I8 && self.declaration.is_none() && beside.iter().all(is_float) {
            // Plain INT8 passes through a job as it is.
            return Ok(());
        }
        if !beside.is_empty() {
            let source = match &self.declaration {
                Some(Declaration { producer, .. }) => format!("its {} config names", producer.name),
                None => "is known without the model's config.json beside it".into(),
            };
            bail!("it is {dtype}, with {}, and that is in no layout that {source}", list(&beside));
        }
        let is_small_float = dtypes::codec(*dtype).is_some();
        let is_weight = weight.ends_with("weight") || weight != name;
        let sign = if is_weight && self.markers.format(names::layer(name)).is_some() {
            "its ComfyUI marker".into()
        } else if shape.len() < 2 || !(is_small_float || is_weight) {
            return Ok(());
        } else if let Some(Declaration { producer, .. }) = &self.declaration {
            format!("its {} config", producer.name)
        } else if let Some(neighbour) = self.tensors.activation_scale_of(name) {
            format!("{neighbour:?}")
        } else if name.ends_with("weight_packed") {
            "its name".into()
        } else if others_have_scales {
            "the rest of this shard".into()
        } else {
            return Ok(());
        };
        bail!(
            "{sign} shows that it has scales, but they are missing; give the model's whole folder"
        )
    }
}

impl Stored {
    pub fn may_be_codes(&self) -> bool {
        let dtype = self.plain.dtype;
        (dtype.bitsize() <= 8 && dtype != Dtype::BOOL) || matches!(dtype, Dtype::U32 | Dtype::I32)
    }

    fn count(&self) -> usize {
        self.shape.iter().product()
    }

    fn unreadable(&self, reason: &str) -> Tensor {
        let Self { name, shape, plain } = self;
        let bytes = self.count() * plain.dtype.bitsize() / 8;
        Tensor::unreadable(name, shape, plain.shard, &plain.dtype.to_string(), bytes, reason)
    }
}

impl<'a> ByName<'a> {
    fn new(stored: &'a [Stored]) -> Self {
        let mut tensors = Vec::from_iter(stored);
        tensors.sort_unstable_by_key(|tensor| &tensor.name);
        Self(tensors)
    }

    fn at_or_after(&self, name: &str) -> &[&'a Stored] {
        &self.0[self.0.partition_point(|tensor| *tensor.name < *name)..]
    }

    fn get(&self, name: &str) -> Option<&'a Stored> {
        self.at_or_after(name).first().copied().filter(|tensor| tensor.name == name)
    }

    fn starting_with(&self, prefix: &str) -> impl Iterator<Item = &'a str> {
        let later = self.at_or_after(prefix).iter().map(|tensor| tensor.name.as_str());
        later.take_while(move |name| name.starts_with(prefix))
    }

    /// The scales, zero points and the like that belong to a weight.
    fn describing(&self, weight: &str) -> impl Iterator<Item = &'a str> {
        let layer = weight.strip_suffix("weight");
        self.starting_with(layer.unwrap_or(weight)).filter(move |name| {
            let is_its_own = match name.strip_prefix(weight) {
                Some(rest) => rest.starts_with(['_', '.']) && !rest[1..].contains('.'),
                None => layer.is_some_and(|layer| !name[layer.len()..].contains('.')),
            };
            is_its_own && names::describes_codes(name) && !markers::is_marker(name)
        })
    }

    fn activation_scale_of(&self, weight: &str) -> Option<&'a str> {
        let mut layer = self.starting_with(weight.strip_suffix("weight")?);
        layer.find(|name| {
            names::layer(name) == names::layer(weight) && names::is_for_activations(name)
        })
    }
}
