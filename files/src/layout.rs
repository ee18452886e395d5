//! The names, dtypes and shapes under which programs store codes and scales.
//!
//! [`table`] has the facts, and drives both reading and writing. [`declared`] reads each producer's
//! entry in `config.json`, and [`entries`] writes it.

pub mod declared;
pub mod entries;
pub mod table;

use picofloat::block::{BlockFormat, Element, Scale, Span};
use picofloat::{Format, UE8M0};
use safetensors::Dtype;
use serde_json::Value;

use crate::config::Config;
use declared::Declared;
use entries::Layers;

/// Whose names and config [`encode()`](crate::encode()) gives a model's folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// transformers' own FP8 tiles, as in DeepSeek-V3.
    Transformers,
    /// compressed-tensors', which transformers, vLLM and SGLang read.
    CompressedTensors,
    /// NVIDIA Model Optimizer's.
    ModelOptimizer,
    /// That of a single file. It holds any format, and only picofloat reads it.
    Picofloat,
}

impl Layout {
    /// Every layout.
    pub const ALL: &[Self] =
        &[Self::Transformers, Self::CompressedTensors, Self::ModelOptimizer, Self::Picofloat];

    /// `transformers`, `compressed-tensors`, `modelopt` or `picofloat`.
    pub fn keyword(self) -> &'static str {
        self.producer().name
    }

    pub(crate) fn producer(self) -> &'static Producer {
        match self {
            Self::Transformers => &table::TRANSFORMERS,
            Self::CompressedTensors => &table::COMPRESSED_TENSORS,
            Self::ModelOptimizer => &table::MODEL_OPTIMIZER,
            Self::Picofloat => &table::PICOFLOAT,
        }
    }
}

/// A program that writes checkpoints.
pub struct Producer {
    pub name: &'static str,
    /// Its values of `quant_method` in a config's entry.
    pub methods: &'static [&'static str],
    /// A key that marks its entry, if that has no `quant_method`.
    pub key: Option<&'static str>,
    /// The formats that its entry names.
    pub declared: fn(entry: &Value, &Config) -> anyhow::Result<Vec<Declared>>,
    pub rows: &'static [Row],
    pub writer: Option<Writer>,
}

/// What it takes, beside a [`Row`], to write a model as a producer does.
pub struct Writer {
    /// The config's entry, unless the producer has no name for the format.
    pub entry: fn(BlockFormat, &Layers) -> Option<Value>,
    /// What its usual loader is known to get wrong.
    pub caveat: fn(BlockFormat, &Layers) -> Option<&'static str>,
    pub sidecar: Option<Sidecar>,
    /// The shape that stores so many scales down and across.
    pub scale_shape: fn(Span, usize, usize) -> Vec<usize>,
    /// Whether its loaders take a last tile that is short.
    pub takes_short_tiles: bool,
    /// Whether they take embeddings in the same form as linear layers.
    pub takes_embeddings: bool,
}

/// A file that repeats the config's entry.
#[derive(Clone, Copy)]
pub struct Sidecar {
    pub name: &'static str,
    pub contents: fn(entry: &Value) -> Value,
}

/// One way to store a weight.
#[derive(Clone, Copy)]
pub struct Row {
    /// The format of the codes that the elements' integers pack, unless their dtype names it.
    pub packs: Option<Format>,
    pub elements: Part,
    /// Floats multiply as they are. Bytes are E8M0, or UE4M3 under a tensor scale.
    pub scales: Part,
    pub tensor_scale: Option<TensorScale>,
    /// How many elements share a scale, if that never varies.
    pub run: Option<usize>,
    pub arrangement: Arrangement,
    /// Whether its names and dtypes identify it with no config or marker.
    pub is_evident: bool,
}

#[derive(Clone, Copy)]
pub struct Part {
    pub name: Name,
    /// The first that suits is written.
    pub dtypes: &'static [Dtype],
}

/// How a part's name comes from the weight's.
#[derive(Clone, Copy)]
pub enum Name {
    /// This follows it.
    Suffix(&'static str),
    /// This replaces its final `weight`.
    Sibling(&'static str),
}

#[derive(Clone, Copy)]
pub struct TensorScale {
    pub name: Name,
    pub meaning: Meaning,
    pub is_optional: bool,
}

/// What a stored tensor scale is.
#[derive(Clone, Copy)]
pub enum Meaning {
    Multiplier,
    Divisor,
    /// The magnitude that NVFP4's largest element has under its largest scale.
    Amax,
}

/// Where the codes and scales of a row are.
#[derive(Clone, Copy, PartialEq)]
pub enum Arrangement {
    /// Each row is a bit stream, and scales are in row order.
    Rows,
    /// The same, with a last axis for the bytes of one block.
    BlockAxis,
    /// Scales are in cuBLAS's order, and the first of two FP4 codes is in the high nibble.
    Swizzled,
}

impl Name {
    pub fn of(self, weight: &str) -> Option<String> {
        match self {
            Self::Suffix(suffix) => Some(format!("{weight}{suffix}")),
            Self::Sibling(name) => Some(format!("{}{name}", weight.strip_suffix("weight")?)),
        }
    }

    /// The weight that a part of this name belongs to.
    pub fn weight(self, part: &str) -> Option<String> {
        match self {
            Self::Suffix(suffix) => part.strip_suffix(suffix).map(String::from),
            Self::Sibling(name) => Some(format!("{}weight", part.strip_suffix(name)?)),
        }
    }
}

impl Meaning {
    const NVFP4_LARGEST: f32 = 6.0 * 448.0;

    pub fn multiplier(self, stored: f32) -> f32 {
        match self {
            Self::Multiplier => stored,
            Self::Divisor => stored.recip(),
            Self::Amax => stored / Self::NVFP4_LARGEST,
        }
    }

    pub fn stored(self, multiplier: f32) -> f32 {
        match self {
            Self::Multiplier | Self::Divisor => self.multiplier(multiplier),
            Self::Amax => multiplier * Self::NVFP4_LARGEST,
        }
    }
}

impl Row {
    /// The dtypes of the elements and of the scales, if this row can store the format.
    pub fn dtypes_for(&self, format: BlockFormat) -> Option<(Dtype, Dtype)> {
        let Element::Float(element, _) = format.element() else { return None };
        let elements = match self.packs {
            Some(packed) => (packed == element).then_some(self.elements.dtypes[0])?,
            None => crate::dtypes::of_format(element).filter(|&dtype| dtype == Dtype::F8_E4M3)?,
        };
        let scales = match format.scale() {
            Scale::F32 => Dtype::F32,
            Scale::PowerOfTwo(scale, _) if scale == UE8M0::FORMAT => Dtype::U8,
            scale if scale == BlockFormat::NVFP4.scale() => Dtype::F8_E4M3,
            _ => return None,
        };
        let suits = self.scales.dtypes.contains(&scales)
            && self.tensor_scale.is_some() == format.has_tensor_scale()
            && self.run.is_none_or(|run| format.span() == Span::Run(run));
        suits.then_some((elements, scales))
    }
}
