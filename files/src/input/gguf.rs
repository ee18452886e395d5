//! GGUF files, whole or split. Of their header, only the tensors' places are needed.

mod header;

use std::collections::{HashMap, HashSet};
use std::fs::File;

use anyhow::{Context, Result, bail, ensure};
use picofloat::block::BlockFormat;
use safetensors::Dtype;

use super::folder;
use crate::disk;
use crate::layout::Name;
use crate::scheme::{Grid, Scheme, as_matrix, matrix_count};
use crate::source::Source;
use crate::tensor::packed::{Order, Packed};
use crate::tensor::{Input, Storage, Tensor, plain::Plain};
use header::{Header, Listed};

/// ggml's types, by their numbers. The gaps were withdrawn.
const TYPE_NAMES: &str = "F32 F16 Q4_0 Q4_1 - - Q5_0 Q5_1 Q8_0 Q8_1 Q2_K Q3_K Q4_K Q5_K Q6_K Q8_K \
    IQ2_XXS IQ2_XS IQ3_XXS IQ1_S IQ4_NL IQ3_S IQ2_S IQ4_XS I8 I16 I32 I64 F64 IQ1_M BF16 - - - \
    TQ1_0 TQ2_0 - - - MXFP4 NVFP4 Q1_0";
const PLAIN: [Dtype; 8] = [
    Dtype::F32,
    Dtype::F16,
    Dtype::BF16,
    Dtype::F64,
    Dtype::I8,
    Dtype::I16,
    Dtype::I32,
    Dtype::I64,
];
/// With the number of values in one of ggml's blocks.
const BLOCKS: [(&str, BlockFormat, usize); 2] =
    [("MXFP4", BlockFormat::MXFP4, 32), ("NVFP4", BlockFormat::NVFP4, 64)];

pub fn open(file: File, source: &Source) -> Result<Input<'_>> {
    let header = Header::read(&file)?;
    let splits =
        if header.splits > 1 { open_splits(source, header.splits)? } else { vec![(file, header)] };
    let (files, headers): (Vec<_>, Vec<_>) = splits.into_iter().unzip();
    let mut input = Input::new_sharded(source, files);
    for (shard, header) in headers.into_iter().enumerate() {
        for listed in header.tensors {
            let tensor = tensor(&listed, shard);
            input.tensors.push(tensor.with_context(|| format!("in tensor {:?}", listed.name))?);
        }
    }
    join_tensor_scales(&mut input)?;
    input.layouts.insert("gguf".into());
    Ok(Input { metadata: Some(Default::default()), ..input })
}

/// A tensor's scale may be in another split, so all are read.
fn open_splits(source: &Source, count: u64) -> Result<Vec<(File, Header)>> {
    let (folder, name) = disk::folder_and_name(&source.path);
    let Some((stem, _)) = folder::numbered(&name).filter(|&(_, named)| named as u64 == count)
    else {
        bail!("it is one of {count} splits, and its name does not show where the others are")
    };
    let open = |number| {
        let name = format!("{stem}-{number:05}-of-{count:05}.gguf");
        let file = disk::open_regular(&folder.join(&name));
        let split = file.and_then(|file| Header::read(&file).map(|header| (file, header)));
        split.with_context(|| format!("in {name}"))
    };
    (1..=count).map(open).collect()
}

fn tensor(listed: &Listed, shard: usize) -> Result<Tensor> {
    let Listed { name, shape, kind, offset, room } = listed;
    let kind = TYPE_NAMES
        .split(' ')
        .nth(*kind as usize)
        .filter(|&name| name != "-")
        .map_or_else(|| format!("type {kind}"), String::from);
    let at = |dtype| Plain { shard, ..Plain::new(dtype, *offset) };
    let tensor = if let Some(&dtype) = PLAIN.iter().find(|dtype| dtype.to_string() == kind) {
        let has_values = at(dtype).is_float() && !name.ends_with(".input_scale");
        Tensor { has_values, ..Tensor::plain(name.clone(), shape.clone(), at(dtype)) }
    } else if let Some(&(_, format, values)) = BLOCKS.iter().find(|blocks| blocks.0 == kind) {
        ensure!(as_matrix(shape).1.is_multiple_of(values), "its rows are not whole {kind} blocks");
        let packed = Packed {
            grid: Grid::new(Scheme::Blocks(format), shape),
            order: Order::Ggml { values },
            elements: at(Dtype::U8),
            scales: None,
            tensor_scales: Vec::new(),
        };
        Tensor::new(name.clone(), shape.clone(), Storage::Packed(Box::new(packed)))
    } else {
        let reason = format!(
            "it is in ggml's {kind}, and only floats, MXFP4 and NVFP4 are read; choose tensors with `--tensor`"
        );
        Tensor::unreadable(name, shape, shard, &kind, *room as usize, &reason)
    };
    let needed = tensor.stored_bytes();
    ensure!(needed as u64 <= *room, "it is truncated: it needs {needed} bytes, but has {room}");
    Ok(tensor)
}

/// `X.scale` multiplies `X.weight`, with one number for each expert.
fn join_tensor_scales(input: &mut Input) -> Result<()> {
    let mut names = HashSet::new();
    if let Some(twice) = input.tensors.iter().find(|tensor| !names.insert(&tensor.name)) {
        bail!("it has two tensors named {:?}", twice.name);
    }
    let scales = input.tensors.iter().filter(|tensor| tensor.name.ends_with(".scale"));
    let scales = HashMap::<_, _>::from_iter(scales.map(|one| (one.name.clone(), one.clone())));
    let mut joined = HashSet::new();
    for Tensor { name, shape, storage, .. } in &mut input.tensors {
        let scale = Name::Sibling("scale").of(name).and_then(|name| scales.get(&name));
        let (Storage::Packed(packed), Some(scale)) = (storage, scale) else { continue };
        let suits = packed.grid.scheme.has_tensor_scale()
            && [1, matrix_count(shape)].contains(&scale.count());
        let plain = match scale.storage {
            Storage::Plain(plain) if suits && plain.is_float() => plain,
            _ => bail!("{:?} is not an NVFP4 scale for each matrix of {name:?}", scale.name),
        };
        packed.tensor_scales = vec![0.0; scale.count()];
        plain.read(&input.files, 0, &mut packed.tensor_scales)?;
        joined.insert(&scale.name);
    }
    input.tensors.retain(|tensor| !joined.contains(&tensor.name));
    Ok(())
}
