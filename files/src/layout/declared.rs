//! The formats that a checkpoint's config names.
//!
//! Configs pick layers by patterns, in the names of the loaded model and not of the file. So every
//! format in a config is offered to every tensor, and exactly one of them must fit it.

use anyhow::{Context, Result, bail, ensure};
use picofloat::block::Span;
use picofloat::{E2M1, E2M3, E3M2, E4M3, Format};
use serde_json::Value;

use super::{Producer, table};
use crate::config::Config;

/// What a config says about some of the weights. `None` is what it leaves open.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Declared {
    /// E4M3 stands for every FP8 format, since the dtype tells them apart.
    pub element: Option<Format>,
    pub span: Option<Span>,
}

/// Who wrote a checkpoint, and in which formats.
pub struct Declaration {
    pub producer: &'static Producer,
    pub formats: Vec<Declared>,
}

impl Declaration {
    /// Fails with the name of any scheme that is not read.
    pub fn of(entry: &Value, config: &Config) -> Result<Self> {
        let method = entry["quant_method"].as_str();
        let is_theirs = |producer: &&Producer| match method {
            Some(method) => producer.methods.contains(&method),
            None => producer.key.is_some_and(|key| entry.get(key).is_some()),
        };
        let Some(producer) = table::PRODUCERS.into_iter().find(is_theirs) else {
            bail!(match method {
                Some(method @ ("gptq" | "awq" | "hqq" | "aqlm")) => method.to_uppercase(),
                Some(method) => method.escape_debug().to_string(),
                None if entry.get("load_in_4bit").is_some() => "bitsandbytes".into(),
                None => "a method that its config does not name".into(),
            })
        };
        Ok(Self { producer, formats: (producer.declared)(entry, config)? })
    }
}

pub fn anything(_: &Value, _: &Config) -> Result<Vec<Declared>> {
    Ok(vec![Declared::default()])
}

pub fn compressed_tensors(entry: &Value, _: &Config) -> Result<Vec<Declared>> {
    let is_rotated = values(&entry["transform_config"]["config_groups"]).next().is_some();
    ensure!(!is_rotated, "compressed-tensors' transforms, which rotate the weights");
    let sparsity = entry["sparsity_config"]["format"].as_str().unwrap_or("dense");
    ensure!(sparsity == "dense", "compressed-tensors' {sparsity:?}");
    let weights = values(&entry["config_groups"]).map(|group| &group["weights"]);
    let format = |weights: &Value| {
        let element = match weights["num_bits"].as_u64().filter(|_| weights["type"] == "float")? {
            4 => E2M1::FORMAT,
            6 => E2M3::FORMAT,
            8 => E4M3::FORMAT,
            _ => return None,
        };
        let span = match weights["strategy"].as_str() {
            Some("tensor") => Span::Tensor,
            Some("channel") => Span::Row,
            Some("block") => tile(&weights["block_structure"])?,
            Some("group" | "tensor_group") => run(&weights["group_size"])?,
            None => return Some(open(element, run(&weights["group_size"]))),
            Some(_) => return None,
        };
        Some(declared(element, span))
    };
    let name = entry["format"].as_str().unwrap_or("integer");
    those_known(weights.filter(|weights| !weights.is_null()), &format)
        .with_context(|| format!("compressed-tensors' {name:?}"))
}

pub fn transformers(entry: &Value, config: &Config) -> Result<Vec<Declared>> {
    let size = &entry["weight_block_size"];
    let span = match tile(size) {
        None if !size.is_null() => bail!("FP8 with a `weight_block_size` of {size}"),
        None => (entry["quant_method"] == "mxfp8").then_some(Span::Run(32)),
        span => span,
    };
    let has_fp4 = entry["expert_dtype"] == "fp4" || config.get("expert_dtype") == "fp4";
    let experts = has_fp4.then_some(declared(E2M1::FORMAT, Span::Run(32)));
    let embeddings =
        entry["modules_to_convert"].get(0).map(|_| declared(E4M3::FORMAT, Span::Tensor));
    Ok([open(E4M3::FORMAT, span)].into_iter().chain(experts).chain(embeddings).collect())
}

pub fn model_optimizer(entry: &Value, _: &Config) -> Result<Vec<Declared>> {
    let format = |layer: &Value| {
        let weights = &layer["config_groups"]["group_0"]["weights"];
        let size = side(&layer["group_size"]).or(side(&weights["group_size"]));
        Some(match layer["quant_algo"].as_str()? {
            "FP8" => declared(E4M3::FORMAT, Span::Tensor),
            "FP8_PER_CHANNEL_PER_TOKEN" => declared(E4M3::FORMAT, Span::Row),
            "FP8_PB_WO" => {
                let square = size.map(|side| Span::Tile { rows: side, columns: side });
                open(E4M3::FORMAT, tile(&weights["block_structure"]).or(square))
            }
            "MXFP8" => declared(E4M3::FORMAT, Span::Run(size.unwrap_or(32))),
            "MXFP4" | "W4A16_MXFP4" | "W4A8_MXFP4_FP8" | "NVFP4" | "W4A16_NVFP4"
            | "W4A8_NVFP4_FP8" => open(E2M1::FORMAT, size.map(Span::Run)),
            _ => return None,
        })
    };
    let algorithm = &entry["quant_algo"];
    let layers = [entry].into_iter().filter(|_| !algorithm.is_null());
    those_known(layers.chain(values(&entry["quantized_layers"])), &format)
        .with_context(|| format!("Model Optimizer's {algorithm}"))
}

pub fn quark(entry: &Value, _: &Config) -> Result<Vec<Declared>> {
    let overrides = ["layer_quant_config", "layer_type_quant_config"].map(|key| &entry[key]);
    let layers = [&entry["global_quant_config"]].into_iter();
    let layers = layers.chain(overrides.into_iter().flat_map(values));
    // A list has the elements' stage first, and then that of their scales.
    let weights = layers.map(|layer| layer["weight"].get(0).unwrap_or(&layer["weight"]));
    let weights = Vec::from_iter(weights.filter(|weight| !weight.is_null()));
    // They are stored as bytes, just as E8M0 is.
    ensure!(weights.iter().all(|weight| weight["scale_format"] != "e5m3"), "Quark's E5M3 scales");
    let format = |weight: &Value| {
        let element = match weight["dtype"].as_str()? {
            "fp4" => E2M1::FORMAT,
            "fp6_e2m3" => E2M3::FORMAT,
            "fp6_e3m2" => E3M2::FORMAT,
            "fp8_e4m3" | "fp8_e5m2" => E4M3::FORMAT,
            _ => return None,
        };
        let span = match (weight["qscheme"].as_str()?, weight["ch_axis"].as_i64()) {
            ("per_tensor", _) => Span::Tensor,
            ("per_channel", Some(0)) => Span::Row,
            ("per_group", Some(-1 | 1) | None) => run(&weight["group_size"])?,
            ("per_block", _) => tile(&weight["block_size"])?,
            _ => return None,
        };
        Some(declared(element, span))
    };
    let name = |key| weights.first().map_or(&Value::Null, |weight| &weight[key]);
    those_known(weights.iter().copied(), &format)
        .with_context(|| format!("Quark's {} in the scheme {}", name("dtype"), name("qscheme")))
}

pub fn mlx(entry: &Value, _: &Config) -> Result<Vec<Declared>> {
    let format = |layer: &Value| {
        let element = match layer["mode"].as_str()? {
            "mxfp4" | "nvfp4" => E2M1::FORMAT,
            "mxfp8" => E4M3::FORMAT,
            _ => return None,
        };
        Some(open(element, run(&layer["group_size"])))
    };
    those_known([entry].into_iter().chain(values(entry)), &format).context("MLX's affine integers")
}

/// The format that a ComfyUI layer's marker names.
pub fn comfyui(format: &str) -> Option<Declared> {
    Some(match format {
        "float8_e4m3fn" | "float8_e5m2" => declared(E4M3::FORMAT, Span::Tensor),
        "mxfp8" => declared(E4M3::FORMAT, Span::Run(32)),
        "nvfp4" => declared(E2M1::FORMAT, Span::Run(16)),
        _ => return None,
    })
}

/// The distinct small-float formats among some entries, unless there are only others.
fn those_known<'a>(
    entries: impl Iterator<Item = &'a Value>,
    format: &dyn Fn(&Value) -> Option<Declared>,
) -> Option<Vec<Declared>> {
    let (mut known, mut is_empty) = (Vec::new(), true);
    for entry in entries {
        known.extend(format(entry).filter(|format| !known.contains(format)));
        is_empty = false;
    }
    (is_empty || !known.is_empty()).then_some(known)
}

fn declared(element: Format, span: Span) -> Declared {
    open(element, Some(span))
}

fn open(element: Format, span: Option<Span>) -> Declared {
    Declared { element: Some(element), span }
}

fn values(object: &Value) -> impl Iterator<Item = &Value> {
    object.as_object().into_iter().flat_map(|object| object.values())
}

/// Bounded, so that no product of sides overflows.
fn side(value: &Value) -> Option<usize> {
    value.as_u64().filter(|side| (1..1 << 24).contains(side)).map(|side| side as usize)
}

fn run(length: &Value) -> Option<Span> {
    side(length).map(Span::Run)
}

fn tile(sides: &Value) -> Option<Span> {
    let [rows, columns] = &sides.as_array()?[..] else { return None };
    let (rows, columns) = (side(rows)?, side(columns)?);
    Some(if rows == 1 { Span::Run(columns) } else { Span::Tile { rows, columns } })
}
