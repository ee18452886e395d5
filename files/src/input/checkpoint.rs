//! Finds the encoded tensors among those that a safetensors file stores, and joins each with its
//! scales: by our manifest, or by the names and shapes that other programs use.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, bail, ensure};
use picofloat::UE8M0;
use picofloat::block::{BlockFormat, Element, Scale, ScaleRule, Span};
use safetensors::Dtype;

use crate::dtypes;
use crate::manifest::Manifest;
use crate::scheme::{Grid, Scheme, as_matrix, tiles_cross_matrices};
use crate::spec::AnySpec;
use crate::tensor::{Input, Storage, Tensor, check_shape, packed::Packed, plain::Plain};
use crate::text::list;

/// What replaces `weight` in the name of its scales. Every one is multiplied on decoding.
const WEIGHT_SCALES: [&str; 2] = ["scale_weight", "scale"];
/// What follows any tensor's name in the name of its scales.
const SCALE_SUFFIXES: [&str; 2] = ["_scale", "_scale_inv"];
/// How the names of other scales end, which no tensor here is joined with: of activations, say.
const OTHER_SCALES: [&str; 5] = ["_scale_2", "_scales", ".scales", "scale_weight", "scale_input"];

/// A tensor as the header lists it.
pub struct Stored {
    pub name: String,
    pub shape: Vec<usize>,
    pub plain: Plain,
}

/// A tensor, and the stored tensors that make it up.
struct Parts<'a> {
    name: &'a str,
    shape: Vec<usize>,
    scheme: Scheme,
    elements: &'a Stored,
    scales: Option<&'a Stored>,
    tensor_scale: Option<&'a Stored>,
}

type Index<'a> = HashMap<&'a str, &'a Stored>;

/// Fills `input.tensors`.
pub fn join(stored: &[Stored], manifest: Option<String>, input: &mut Input) -> Result<()> {
    let index: Index = stored.iter().map(|tensor| (tensor.name.as_str(), tensor)).collect();
    let manifest = manifest.map(|text| Manifest::parse(&text)).transpose()?;
    let mut found =
        manifest.as_ref().map_or(Ok(Vec::new()), |manifest| from_manifest(manifest, &index))?;
    let mut used: HashSet<&str> = found.iter().flat_map(Parts::names).collect();
    let own = found.len();
    for tensor in stored.iter().filter(|tensor| !used.contains(tensor.name.as_str())) {
        found.extend(from_names(tensor, &index)?);
    }
    // A scale in FP8 was taken for a tensor of its own too.
    let scales: HashSet<&str> = found.iter().flat_map(|parts| parts.names().skip(1)).collect();
    let mut foreign = found.split_off(own);
    foreign.retain(|parts| {
        let name = parts.elements.name.as_str();
        !scales.contains(name) && (parts.scales.is_some() || !is_scale(name, &index))
    });
    let unscaled =
        Vec::from_iter(foreign.iter().filter(|p| p.names().count() == 1).map(|p| p.name));
    if !unscaled.is_empty() {
        let names = list(&unscaled);
        input.notes.push(format!(
            "found no scales for {names}; any under another name or in another shard were not applied"
        ));
    }
    used.extend(scales);

    let by_elements =
        found.iter().chain(&foreign).map(|parts| (parts.elements.name.as_str(), parts));
    let by_elements: HashMap<&str, &Parts> = by_elements.collect();
    for Stored { name, shape, plain } in stored {
        if let Some(parts) = by_elements.get(name.as_str()) {
            let tensor = parts.tensor(input).with_context(|| format!("in tensor {name:?}"))?;
            input.tensors.push(tensor);
        } else if !used.contains(name.as_str()) {
            let tensor = Tensor::plain(name.clone(), shape.clone(), *plain);
            let has_values = plain.is_float() && !is_scale(name, &index);
            input.tensors.push(Tensor { has_values, ..tensor });
        }
    }
    Ok(())
}

/// Judged by its name. A plain `A.scale` may be a norm's weight, so it needs an encoded `A.weight`.
fn is_scale(name: &str, index: &Index) -> bool {
    let weight = name.strip_suffix("scale").and_then(|base| index.get(&*format!("{base}weight")));
    SCALE_SUFFIXES.iter().chain(&OTHER_SCALES).any(|end| name.ends_with(end))
        || weight.is_some_and(|weight| !weight.plain.is_float())
}

fn from_manifest<'a>(manifest: &'a Manifest, index: &Index<'a>) -> Result<Vec<Parts<'a>>> {
    let spec: AnySpec = manifest.spec.parse().context("its metadata names no format")?;
    let scheme = Scheme::of(&spec);
    let get = |name: &String| {
        let stored = index.get(name.as_str()).copied();
        stored.with_context(|| format!("its metadata lists the tensor {name:?}, which it lacks"))
    };
    let parts = manifest.tensors.iter().map(|encoded| {
        Ok(Parts {
            name: &encoded.name,
            shape: encoded.shape.clone(),
            scheme,
            elements: get(&encoded.name)?,
            scales: encoded.scales.as_ref().map(get).transpose()?,
            tensor_scale: encoded.tensor_scale.as_ref().map(get).transpose()?,
        })
    });
    parts.collect()
}

fn from_names<'a>(elements: &'a Stored, index: &Index<'a>) -> Result<Option<Parts<'a>>> {
    let Stored { name, shape, plain } = elements;
    let get = |name: String| index.get(name.as_str()).copied();
    let parts = |scheme, scales| Parts {
        name,
        shape: shape.clone(),
        scheme,
        elements,
        scales,
        tensor_scale: None,
    };

    // gpt-oss: bytes of the shape [..., blocks, 16].
    if let (Dtype::U8, [outer @ .., blocks, 16]) = (plain.dtype, &shape[..])
        && let Some(base) = name.strip_suffix("blocks")
        && let Some(name) = base.strip_suffix(['_', '.']).filter(|name| !index.contains_key(name))
        && let Some(scales) = get(format!("{base}scales"))
    {
        let parts = parts(Scheme::Blocks(BlockFormat::MXFP4), Some(scales));
        return Ok(Some(Parts { name, shape: [outer, &[blocks * 32]].concat(), ..parts }));
    }
    if let (Dtype::U8 | Dtype::F4, [outer @ .., last]) = (plain.dtype, &shape[..])
        && let Some(scales) =
            get(format!("{name}_scale")).filter(|s| s.plain.dtype == Dtype::F8_E4M3)
        && let tensor_scale @ Some(_) = get(format!("{name}_scale_2"))
    {
        let parts = parts(Scheme::Blocks(BlockFormat::NVFP4), Some(scales));
        let shape = [outer, &[last * plain.dtype.bitsize() / 4]].concat();
        return Ok(Some(Parts { shape, tensor_scale, ..parts }));
    }

    let Some(codec) = (!plain.is_float()).then(|| dtypes::codec(plain.dtype)).flatten() else {
        return Ok(None);
    };
    let renamed = |scale| Some(format!("{}{scale}", name.strip_suffix("weight")?));
    let names = SCALE_SUFFIXES.map(|suffix| format!("{name}{suffix}")).into_iter();
    let Some(scales) = names.chain(WEIGHT_SCALES.into_iter().filter_map(renamed)).find_map(get)
    else {
        return Ok(Some(parts(Scheme::Elements(codec), None)));
    };
    let scale = match scales.plain.dtype {
        _ if scales.plain.is_float() => Scale::F32,
        Dtype::U8 | Dtype::F8_E8M0 => Scale::PowerOfTwo(UE8M0::FORMAT, ScaleRule::Floor),
        other => bail!("the scales {:?} are {other}, not floats or E8M0", scales.name),
    };
    let span = span(shape, &scales.shape).with_context(|| {
        format!(
            "the scales {:?}, of shape {:?}, do not fit a tensor of {shape:?} in one clear way",
            scales.name, scales.shape
        )
    })?;
    let format = BlockFormat::new(Element::Float(codec.format(), codec.policy()), scale, span)?;
    Ok(Some(parts(Scheme::Blocks(format), Some(scales))))
}

/// Which elements share a scale, judged by the two shapes.
fn span(shape: &[usize], scales: &[usize]) -> Option<Span> {
    let (rows, columns) = as_matrix(shape);
    let count = scales.iter().product::<usize>();
    if count == 1 {
        return Some(Span::Tensor);
    }
    let (down, across) = as_matrix(scales);
    let (height, width) = match (shape, scales) {
        _ if scales.len() < shape.len() && shape.starts_with(scales) => {
            ((rows / count.max(1)).max(1), columns.max(1))
        }
        // In a stack of matrices, a tile lies within one.
        ([.., rows, _], [.., down, _]) if scales.len() == shape.len() => {
            let height =
                block_side(*rows, *down).filter(|&height| !tiles_cross_matrices(shape, height))?;
            (height, block_side(columns, across)?)
        }
        _ if scales.len() == shape.len() || scales.len() == 2 => {
            (block_side(rows, down)?, block_side(columns, across)?)
        }
        _ => return None,
    };
    Some(match height {
        1 if width >= columns => Span::Row,
        1 => Span::Run(width),
        _ => Span::Tile { rows: height, columns: width },
    })
}

/// The side that cuts `length` into so many blocks: the only one, or else the power of two.
fn block_side(length: usize, blocks: usize) -> Option<usize> {
    let fits = |side: &usize| length.div_ceil(*side) == blocks;
    let least = length.div_ceil(blocks.max(1)).max(1);
    let is_only = blocks <= 1 || !fits(&(least + 1));
    Some(if is_only { least } else { least.next_power_of_two() }).filter(fits)
}

impl<'a> Parts<'a> {
    /// The elements' first.
    fn names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        [Some(self.elements), self.scales, self.tensor_scale]
            .into_iter()
            .flatten()
            .map(|part| part.name.as_str())
    }

    fn tensor(&self, input: &Input) -> Result<Tensor> {
        check_shape(&self.shape)?;
        let grid = Grid::new(self.scheme, &self.shape);
        let count = |part: &Stored| part.shape.iter().product::<usize>();
        let bytes = count(self.elements) * self.elements.plain.dtype.bitsize() / 8;
        let (needed, shape) = (grid.element_bytes(), &self.shape);
        ensure!(bytes == needed, "the shape {shape:?} needs {needed} bytes, but there are {bytes}");
        let (scales, needed) = (self.scales.map_or(0, count), grid.scale_count());
        ensure!(
            scales == needed,
            "the shape {shape:?} needs {needed} scales, but there are {scales}"
        );
        if let Some(Stored { plain, .. }) = self.scales {
            let suits = if self.scheme.scale_bytes() == 1 {
                plain.dtype.bitsize() == 8
            } else {
                plain.is_float()
            };
            ensure!(suits, "its scales cannot be {}", plain.dtype);
        }
        let read_scale = |stored: &Stored| {
            ensure!(count(stored) == 1, "{:?} is not one number", stored.name);
            let mut scale = [0.0];
            stored.plain.read(&input.file, 0, &mut scale).map(|()| scale[0])
        };
        let packed = Packed {
            grid,
            elements: self.elements.plain.offset,
            scales: self.scales.map(|scales| scales.plain),
            tensor_scale: self.tensor_scale.map(read_scale).transpose()?,
        };
        Ok(Tensor::new(self.name.into(), self.shape.clone(), Storage::Packed(Box::new(packed))))
    }
}
