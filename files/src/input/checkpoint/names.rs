//! What a tensor's name shows.

use std::collections::HashMap;

use super::{ByName, Stored};

/// How the names of scales end.
const SCALE_ENDINGS: [&str; 8] = [
    "_scale",
    "_scale_inv",
    "_scale_2",
    "_scales",
    ".scales",
    "scale_weight",
    "scale_input",
    "qscale_act",
];
/// Words in the names of the tensors that say what codes mean.
const DESCRIBING_WORDS: [&str; 8] =
    ["scale", "zero", "absmax", "g_idx", "biases", "bitmask", "rotation", "comfy_quant"];
/// The last parts of the names of what quantises activations or the attention cache.
const FOR_ACTIVATIONS: [&str; 16] = [
    "input_scale",
    "input_scale_2",
    "input_scale_ub",
    "input_global_scale",
    "input_zero_point",
    "output_scale",
    "output_zero_point",
    "activation_scale",
    "act_scale",
    "scale_input",
    "qscale_act",
    "q_scale",
    "k_scale",
    "v_scale",
    "kv_scale",
    "prob_scale",
];
/// Tensors that only another scheme has in a layer. The first match names the scheme.
const FOREIGN: [(&[&str], &str); 9] = [
    (&["qweight", "g_idx"], "GPTQ"),
    (&["qweight"], "GPTQ or AWQ"),
    (&["pre_quant_scale"], "AWQ"),
    (&["weight.absmax"], "bitsandbytes"),
    (&["SCB"], "bitsandbytes"),
    (&["W_q", "zero"], "HQQ"),
    (&["scales", "biases"], "MLX's affine integers"),
    (&["weight_packed", "weight_shape"], "compressed-tensors' packed integers"),
    (&["weight._data"], "Quanto"),
];

/// The name of the module that holds a tensor.
pub fn layer(name: &str) -> &str {
    let split = name.rsplit_once(".weight.").or(name.rsplit_once('.'));
    split.map_or("", |(layer, _)| layer)
}

fn last_part(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

/// The weight whose elements a tensor would be.
pub fn weight_of(name: &str) -> &str {
    let suffixes = ["_packed", "_blocks", ".blocks"];
    suffixes.iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name)
}

/// A plain `A.scale` may be a norm's weight, so it needs an encoded `A.weight`.
pub(super) fn is_scale(name: &str, tensors: &ByName) -> bool {
    let weight = name.strip_suffix("scale").and_then(|base| tensors.get(&format!("{base}weight")));
    SCALE_ENDINGS.iter().any(|end| name.ends_with(end))
        || weight.is_some_and(|weight| !weight.plain.is_float())
}

pub fn describes_codes(name: &str) -> bool {
    DESCRIBING_WORDS.iter().any(|word| last_part(name).contains(word)) && !is_for_activations(name)
}

pub fn is_for_activations(name: &str) -> bool {
    FOR_ACTIVATIONS.contains(&last_part(name))
        || ["_input_scale", "_activation_scale"].iter().any(|end| name.ends_with(end))
}

/// The layers that hold codes of a scheme that is not a small float, with its name.
pub(super) fn foreign_layers<'a>(tensors: &ByName<'a>) -> HashMap<&'a str, &'static str> {
    let coded = tensors.0.iter().filter(|tensor| tensor.may_be_codes());
    let schemes = coded.filter_map(|Stored { name, .. }| {
        let has = |part| tensors.get(format!("{}.{part}", layer(name)).trim_start_matches('.'));
        let (_, scheme) =
            FOREIGN.iter().find(|(parts, _)| parts.iter().all(|part| has(part).is_some()))?;
        Some((layer(name), *scheme))
    });
    schemes.collect()
}
