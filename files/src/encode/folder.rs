//! Quantises a model's folder into one that a loader takes.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, bail};
use picofloat::block::{self, BlockFormat, Span};
use safetensors::Dtype;
use serde_json::{Value, json};

use super::job::{self, Job};
use super::layers::{Demands, Selection, fused_group};
use super::safetensors::{Header, OwnNames};
use super::{EncodeOptions, LeftTensor, Outcome};
use crate::config::{self, Config};
use crate::conversion::Entry;
use crate::decode::FloatType;
use crate::layout::entries::Layers;
use crate::layout::{Layout, Meaning, Name, Row, Sidecar, Writer};
use crate::manifest::Encoded;
use crate::model::ModelWriter;
use crate::scheme::{Scheme, as_matrix};
use crate::spec::AnySpec;
use crate::tensor::{Input, Tensor};
use crate::text::list;

/// How another program stores the format.
#[derive(Clone, Copy)]
struct Foreign {
    writer: &'static Writer,
    row: &'static Row,
    format: BlockFormat,
    elements: Dtype,
    scales: Dtype,
}

/// A layout that holds the format.
#[derive(Clone, Copy)]
struct Target {
    layout: Layout,
    /// Unless the layout is ours.
    foreign: Option<Foreign>,
}

pub fn encode<'a>(
    input: &'a Input,
    spec: &AnySpec,
    path: &Path,
    options: &EncodeOptions,
) -> Result<Outcome<'a>> {
    let (scheme, mut notes) = (Scheme::of(spec), Vec::new());
    let config = Config::read(&input.source.path, config::FILE)?;
    let (target, selection) = choose(input, config.as_ref(), spec, options, &mut notes)?;
    selection.check(options)?;
    selection.encoded().try_for_each(|tensor| scheme.check_tensor(tensor))?;
    let config = config.unwrap_or_default();
    let entry = target.entry(spec, &selection, &config, &mut notes)?;
    if let split @ [_, ..] = &selection.half_fused()[..] {
        let names = list(split);
        notes
            .push(format!("vLLM fuses {names} with quantised layers, and will refuse the mixture"));
    }

    let mut model = ModelWriter::start(input, path, &mut notes)?;
    let mut jobs = Vec::from_iter(selection.encoded().map(|tensor| Job::new(scheme, tensor)));
    job::find_maxima(input, &jobs, options.scale)?;
    if scheme.has_tensor_scale() {
        share_maxima(&mut jobs);
    }
    jobs.iter_mut().for_each(|job| job.choose_scale(options.scale));

    let (dtype, mut own_names) =
        (FloatType::of_model(&config), OwnNames::new(input, spec, options));
    let (progress, mut later) = (input.progress("encoding"), &mut jobs[..]);
    model.write_shards(&progress, &mut |conversion, tensors| {
        let count = later.partition_point(|job| job.tensor.shard() <= tensors[0].shard());
        let jobs = later.split_off_mut(..count).unwrap_or_default();
        let header = match target.foreign {
            Some(foreign) => foreign.header(jobs)?,
            None => own_names.header(jobs)?,
        };
        let mut encoded = jobs.iter().map(|job| job.tensor).peekable();
        let is_left = |tensor: &&Tensor| encoded.next_if(|next| next.name == tensor.name).is_none();
        let left = Vec::from_iter(tensors.iter().filter(is_left));
        header.write(conversion, jobs, &left, Some(dtype))?;
        job::encode(conversion, jobs, scheme)
    })?;
    drop(progress);
    notes.extend(own_names.note());

    if let Some(Sidecar { name, contents }) =
        target.foreign.and_then(|foreign| foreign.writer.sidecar)
    {
        model.write_text(name, &format!("{:#}\n", contents(&entry)))?;
    }
    if let Some((_, config)) = model.configs.iter_mut().find(|(name, _)| *name == config::FILE) {
        config.set(config::QUANTIZATION, &entry)?;
    }
    let describe = |(tensor, why): (&Tensor, &str)| LeftTensor {
        name: tensor.name.clone(),
        reason: why.into(),
    };
    Ok(Outcome {
        bytes: model.commit()?,
        jobs,
        copied: selection.left().map(|(tensor, _)| tensor).filter(|t| !t.is_encoded()).collect(),
        left: selection.left().map(describe).collect(),
        layout: Some(target.layout),
        notes,
    })
}

/// The layout that was asked for, or else the first default that takes any of the layers.
fn choose<'a>(
    input: &'a Input,
    config: Option<&Config>,
    spec: &AnySpec,
    options: &EncodeOptions,
    notes: &mut Vec<String>,
) -> Result<(Target, Selection<'a>)> {
    let holding = |layouts: &[Layout]| {
        Vec::from_iter(layouts.iter().filter_map(|&layout| Target::new(layout, spec)))
    };
    let defaults = [Layout::Transformers, Layout::CompressedTensors];
    let targets = holding(options.layout.as_ref().map_or(&defaults, std::slice::from_ref));
    let Some((&first, others)) = targets.split_first() else {
        let layout = options.layout.unwrap_or(Layout::CompressedTensors).keyword();
        let others =
            Vec::from_iter(holding(Layout::ALL).iter().map(|other| other.layout.keyword()));
        bail!(
            "the {layout} layout cannot hold {spec}; give `--layout` with {}",
            others.join(" or ")
        )
    };
    if first.foreign.is_some() && config.is_none() {
        bail!(
            "{} has no {}, where a loader would find the format; add it, or give `--layout picofloat`",
            input.source.path.display(),
            config::FILE
        );
    }
    let config = config.cloned().unwrap_or_default();
    let select = |target: Target| {
        (target, Selection::new(&input.tensors, &config, options, target.demands()))
    };
    let (chosen, takes_any) =
        (select(first), |(_, selection): &(_, Selection)| selection.encoded().next().is_some());
    match others.iter().copied().map(select).find(|other| !takes_any(&chosen) && takes_any(other)) {
        Some(other) => {
            let [first, other_name] = [first, other.0].map(|target| target.layout.keyword());
            notes.push(format!(
                "no layer is whole tiles, as the {first} layout needs, so the layout is {other_name}"
            ));
            Ok(other)
        }
        None => Ok(chosen),
    }
}

/// A server keeps one tensor scale for the layers that it fuses, so they must all have that one.
fn share_maxima(jobs: &mut [Job]) {
    let mut maxima = HashMap::new();
    for job in &*jobs {
        let largest = maxima.entry(fused_group(&job.tensor.name)).or_insert(0.0_f32);
        *largest = largest.max(job.amax());
    }
    for job in jobs {
        if let group @ Some(_) = fused_group(&job.tensor.name) {
            job.set_amax(maxima[&group]);
        }
    }
}

impl Target {
    fn new(layout: Layout, spec: &AnySpec) -> Option<Self> {
        let producer = layout.producer();
        let Some(writer) = &producer.writer else { return Some(Self { layout, foreign: None }) };
        let Scheme::Blocks(format) = Scheme::of(spec) else { return None };
        (writer.entry)(format, &Layers::default())?;
        let foreign = producer.rows.iter().find_map(|row| {
            let (elements, scales) = row.dtypes_for(format)?;
            Some(Foreign { writer, row, format, elements, scales })
        });
        Some(Self { layout, foreign: Some(foreign?) })
    }

    fn demands(self) -> Demands {
        let Some(Foreign { writer, format, .. }) = self.foreign else {
            return Demands { takes_embeddings: true, takes_any_tensor: true, multiples: (1, 1) };
        };
        let multiples = match format.span() {
            Span::Run(length) => (1, length),
            Span::Tile { rows, columns } if !writer.takes_short_tiles => (rows, columns),
            _ => (1, 1),
        };
        Demands { takes_embeddings: writer.takes_embeddings, takes_any_tensor: false, multiples }
    }

    /// The config's `quantization_config`.
    fn entry(
        self,
        spec: &AnySpec,
        selection: &Selection,
        config: &Config,
        notes: &mut Vec<String>,
    ) -> Result<Value> {
        let Some(Foreign { writer, format, .. }) = self.foreign else {
            return Ok(
                json!({ "quant_method": self.layout.keyword(), "format": spec.to_string() }),
            );
        };
        let layers = selection.layers(config)?;
        notes.extend((writer.caveat)(format, &layers).map(String::from));
        (writer.entry)(format, &layers).context("the layout lacks the format")
    }
}

impl Foreign {
    fn header(self, jobs: &[Job]) -> Result<Header> {
        let Self { writer, row, format, .. } = self;
        let meaning = row.tensor_scale.map_or(Meaning::Multiplier, |scale| scale.meaning);
        let mut header = Header { entries: Vec::new(), parts: Vec::new(), manifest: None, meaning };
        for Tensor { name, shape, .. } in jobs.iter().map(|job| job.tensor) {
            let mut add = |part: Name, dtype, shape| {
                let name =
                    part.of(name).with_context(|| format!("{name:?} is no layer's weight"))?;
                header.entries.push(Entry { name: name.clone(), dtype, shape, copy_of: None });
                anyhow::Ok(name)
            };
            let (rows, columns) = as_matrix(shape);
            let (down, across) = block::Layout::new(format, rows, columns)?.scale_shape();
            let packed = columns * format.element_bits() as usize / self.elements.bitsize();
            let elements = add(row.elements.name, self.elements, vec![rows, packed])?;
            let scale_shape = (writer.scale_shape)(format.span(), down, across);
            let scales = Some(add(row.scales.name, self.scales, scale_shape)?);
            let one = || (writer.scale_shape)(Span::Tensor, 1, 1);
            let tensor_scale = row.tensor_scale.map(|scale| add(scale.name, Dtype::F32, one()));
            let (shape, tensor_scale) = (shape.clone(), tensor_scale.transpose()?);
            header.parts.push(Encoded { name: elements, shape, scales, tensor_scale });
        }
        Ok(header)
    }
}
