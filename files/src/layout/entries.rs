//! The `quantization_config` that tells a loader how a model is stored. Only weights are quantised,
//! since fixed scales for activations would take calibration.

use picofloat::block::{BlockFormat, Scale, Span};
use serde_json::{Value, json};

/// How a model's layers differ from a loader's rule that every `Linear` is quantised.
#[derive(Default)]
pub struct Layers {
    /// Those that are left, and may be `Linear`.
    pub ignored: Vec<String>,
    /// Endings that tell those from the rest, under whatever prefix the loader gives them.
    pub ignored_endings: Vec<String>,
    /// The embeddings that are quantised.
    pub embeddings: Vec<String>,
    /// Whether the layers of experts are quantised.
    pub has_experts: bool,
    pub is_t5: bool,
}

pub fn compressed_tensors(format: BlockFormat, layers: &Layers) -> Option<Value> {
    let (name, mut weights) = match (format.element_bits(), format.scale(), format.span()) {
        (8, Scale::F32, Span::Tensor) => ("float-quantized", json!({ "strategy": "tensor" })),
        (8, Scale::F32, Span::Row) => ("float-quantized", json!({ "strategy": "channel" })),
        (8, Scale::F32, Span::Tile { rows, columns }) => {
            ("float-quantized", json!({ "strategy": "block", "block_structure": [rows, columns] }))
        }
        (8, Scale::PowerOfTwo(..), Span::Run(32)) => ("mxfp8-quantized", mx_groups()),
        (6, Scale::PowerOfTwo(..), Span::Run(32)) => ("mxfp6-pack-quantized", mx_groups()),
        (4, Scale::PowerOfTwo(..), Span::Run(32)) => ("mxfp4-pack-quantized", mx_groups()),
        (4, Scale::TwoLevel(_), Span::Run(16)) => {
            ("nvfp4-pack-quantized", groups("tensor_group", 16, "torch.float8_e4m3fn"))
        }
        _ => return None,
    };
    (weights["type"], weights["num_bits"]) = ("float".into(), format.element_bits().into());
    (weights["symmetric"], weights["dynamic"]) = (true.into(), false.into());
    let patterns = layers.ignored_endings.iter().map(|end| format!("re:.*{}$", escaped(end)));
    Some(json!({
        "quant_method": "compressed-tensors",
        "format": name,
        "quantization_status": "compressed",
        "ignore": Vec::from_iter(layers.ignored.iter().cloned().chain(patterns)),
        "config_groups": {
            "group_0": { "targets": targets(layers), "format": name, "weights": weights },
        },
    }))
}

/// `cargo xtask files` fails once transformers no longer has one of these faults.
pub fn compressed_tensors_caveat(format: BlockFormat, layers: &Layers) -> Option<&'static str> {
    Some(match (format.element_bits(), format.scale()) {
        (_, Scale::TwoLevel(_)) if layers.has_experts => {
            "transformers 5.27 ignores the tensor scales of experts, and would give wrong results; for it, choose mxfp4 or fp8_row"
        }
        (8, Scale::PowerOfTwo(..)) if layers.has_experts => {
            "transformers 5.27 cannot load experts in MXFP8; for it, choose mxfp4 or fp8_row"
        }
        (..8, _) if layers.is_t5 || !layers.embeddings.is_empty() => {
            "transformers 5.27 cannot load embeddings, or T5, in fewer than 8 bits; for it, choose an FP8 format"
        }
        _ => return None,
    })
}

fn mx_groups() -> Value {
    groups("group", 32, "torch.uint8")
}

fn groups(strategy: &str, size: usize, scale_dtype: &str) -> Value {
    json!({ "strategy": strategy, "group_size": size, "scale_dtype": scale_dtype })
}

fn targets(layers: &Layers) -> Vec<&str> {
    ["Linear"].into_iter().chain(layers.embeddings.iter().map(String::as_str)).collect()
}

/// For a regular expression.
fn escaped(text: &str) -> String {
    let is_special = |c: char| c.is_ascii_punctuation() && c != '_';
    text.chars().flat_map(|c| is_special(c).then_some('\\').into_iter().chain([c])).collect()
}

pub fn transformers(format: BlockFormat, layers: &Layers) -> Option<Value> {
    let (Scale::F32, Span::Tile { rows, columns }) = (format.scale(), format.span()) else {
        return None;
    };
    Some(json!({
        "quant_method": "fp8",
        "activation_scheme": "dynamic",
        "fmt": "e4m3",
        "weight_block_size": [rows, columns],
        "modules_to_not_convert": layers.ignored,
    }))
}

/// Its plain `FP8` and `NVFP4` promise an `input_scale` for each layer, so neither is written.
pub fn model_optimizer(format: BlockFormat, layers: &Layers) -> Option<Value> {
    let (algorithm, size) = match (format.element_bits(), format.scale(), format.span()) {
        (8, Scale::F32, Span::Row) => ("FP8_PER_CHANNEL_PER_TOKEN", None),
        (8, Scale::F32, Span::Tile { rows, columns }) if rows == columns => {
            ("FP8_PB_WO", Some(rows))
        }
        (8, Scale::PowerOfTwo(..), Span::Run(32)) => ("MXFP8", Some(32)),
        (4, Scale::PowerOfTwo(..), Span::Run(32)) => ("W4A16_MXFP4", Some(32)),
        (4, Scale::TwoLevel(_), Span::Run(16)) => ("W4A16_NVFP4", Some(16)),
        _ => return None,
    };
    let mut group = compressed_tensors(format, layers)?["config_groups"]["group_0"].take();
    group.as_object_mut()?.remove("format");
    Some(json!({
        "quant_method": "modelopt",
        "quant_algo": algorithm,
        "group_size": size,
        "ignore": layers.ignored,
        "config_groups": { "group_0": group },
        "producer": { "name": "modelopt" },
    }))
}

pub fn model_optimizer_sidecar(entry: &Value) -> Value {
    let quantization = json!({
        "quant_algo": entry["quant_algo"],
        "kv_cache_quant_algo": null,
        "group_size": entry["group_size"],
        "exclude_modules": entry["ignore"],
    });
    json!({ "producer": entry["producer"], "quantization": quantization })
}
