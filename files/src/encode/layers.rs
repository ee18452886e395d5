//! Which of a model's tensors to quantise. A checkpoint does not record its layers' classes, so
//! their names and shapes must show them.

use std::collections::HashSet;

use anyhow::{Result, bail, ensure};
use serde_json::Value;

use super::EncodeOptions;
use crate::config::Config;
use crate::layout::entries::Layers;
use crate::tensor::Tensor;
use crate::text::{distinct, list};

/// The layers that servers join into one matrix, which then has one tensor scale.
const FUSED: [&[&str]; 9] = [
    &["q_proj", "k_proj", "v_proj"],
    &["gate_proj", "up_proj"],
    &["query", "key", "value"],
    &["wq", "wk", "wv"],
    &["w1", "w3"],
    &["wi_0", "wi_1"],
    &["q_a_proj", "kv_a_proj_with_mqa"],
    &["in_proj_qkv", "in_proj_z"],
    &["in_proj_b", "in_proj_a"],
];
/// Beside those with `emb` in their name.
const EMBEDDINGS: [&str; 8] = [
    "wte",
    "wpe",
    "shared",
    "relative_attention_bias",
    "global_relative_attention_bias",
    "position_encoding",
    "codebook",
    "mask_tokens",
];
/// What an output head is called, outside the numbered layers.
const HEADS: [&str; 7] =
    ["lm_head", "embed_out", "output", "head", "classifier", "score", "qa_outputs"];
/// A head that shares the embeddings' weight is not in the checkpoint, yet the loader has it. It is
/// `lm_head`, except in these models.
const TIED_HEADS: [(&str, &str); 7] = [
    ("bert", "cls.predictions.decoder"),
    ("biogpt", "output_projection"),
    ("distilbert", "vocab_projector"),
    ("modernbert", "decoder"),
    ("roberta", "lm_head.decoder"),
    ("whisper", "proj_out"),
    ("xlm-roberta", "lm_head.decoder"),
];
/// How the parts of a language model that see or hear are named. They are small, and loaders often
/// cannot take them quantised.
const TOWERS: [&str; 6] = ["vision", "visual", "audio", "multi_modal", "mm_projector", "merger"];
const ROUTERS: [&str; 3] = ["gate", "router", "shared_expert_gate"];
/// The models whose `c_attn`, `c_fc` and `c_proj` are transposed, and not `Linear`.
const CONV1D_MODELS: [&str; 4] = ["gpt2", "openai-gpt", "imagegpt", "decision_transformer"];

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Linear,
    Head,
    Router,
    Tower,
    Embedding,
    /// With the reason to leave it.
    Other(&'static str),
}

/// What a loader needs of the layers that it takes.
#[derive(Clone, Copy)]
pub struct Demands {
    pub takes_embeddings: bool,
    /// Whether it takes other tensors too. Loaders hold a router as a bare matrix.
    pub takes_any_tensor: bool,
    /// What their rows and columns must be multiples of.
    pub multiples: (usize, usize),
}

/// Each tensor, in the input's order.
pub struct Selection<'a>(Vec<Choice<'a>>);

struct Choice<'a> {
    tensor: &'a Tensor,
    role: Role,
    why_left: Option<String>,
}

/// The name that a layer shares with those that it is fused with.
pub fn fused_group(weight: &str) -> Option<(&str, usize)> {
    let layer = weight.strip_suffix(".weight")?;
    let (parent, own) = layer.rsplit_once('.').unwrap_or(("", layer));
    Some((parent, FUSED.iter().position(|group| group.contains(&own))?))
}

impl<'a> Selection<'a> {
    pub fn new(
        tensors: &'a [Tensor],
        config: &Config,
        options: &EncodeOptions,
        demands: Demands,
    ) -> Self {
        let model = Model::of(config);
        let (height, width) = demands.multiples;
        let misfits = |tensor: &Tensor| matches!(tensor.shape[..], [rows, columns] if rows % height != 0 || columns % width != 0);
        let is_named = |texts: &[String], name: &str| texts.iter().any(|text| name.contains(text));
        let unfit_groups = tensors.iter().filter(|tensor| misfits(tensor));
        let unfit_groups =
            HashSet::<_>::from_iter(unfit_groups.filter_map(|t| fused_group(&t.name)));

        let choose = |tensor: &'a Tensor| {
            let (role, name) = (model.role(tensor), &tensor.name);
            let can_be_included = match role {
                // The config must name it, and a loader renames the parts of such a model.
                Role::Embedding if model.is_composite => demands.takes_any_tensor,
                Role::Embedding => demands.takes_embeddings,
                Role::Router | Role::Other(_) => demands.takes_any_tensor && tensor.has_values,
                _ => true,
            };
            let is_included = can_be_included && is_named(&options.include, name);
            let why_left = match role {
                _ if is_named(&options.keep, name) => Some("named by `--keep`".into()),
                Role::Head if !is_included => Some("the output head".into()),
                Role::Router if !is_included => Some("routers".into()),
                Role::Tower if !is_included => Some("the parts for images and sound".into()),
                Role::Embedding if !is_included => Some("embeddings".into()),
                Role::Other(reason) if !is_included => Some(reason.into()),
                _ if misfits(tensor) => Some(format!("not whole blocks of {height}x{width}")),
                _ if fused_group(name).is_some_and(|group| unfit_groups.contains(&group)) => {
                    Some("fused with a layer that is not whole blocks".into())
                }
                _ => None,
            };
            Choice { tensor, role, why_left }
        };
        Self(tensors.iter().map(choose).collect())
    }

    /// Refuses a choice that quantises nothing, or not what the user asked for.
    pub fn check(&self, options: &EncodeOptions) -> Result<()> {
        for text in &options.include {
            let mut named = self.left().filter(|(tensor, _)| tensor.name.contains(text));
            if let Some((tensor, why)) = named.next()
                && !self.encoded().any(|tensor| tensor.name.contains(text))
            {
                bail!(
                    "`--include {text}` cannot quantise {:?} in this layout ({why})",
                    tensor.name
                );
            }
        }
        let reasons = distinct(self.left().map(|(_, why)| why).collect());
        let is_empty = self.encoded().next().is_none();
        ensure!(!is_empty, "no layer would be quantised; the reasons are {}", list(&reasons));
        Ok(())
    }

    pub fn encoded(&self) -> impl Iterator<Item = &'a Tensor> {
        self.0.iter().filter(|choice| choice.why_left.is_none()).map(|choice| choice.tensor)
    }

    pub fn left(&self) -> impl Iterator<Item = (&'a Tensor, &str)> {
        self.0.iter().filter_map(|choice| Some((choice.tensor, choice.why_left.as_deref()?)))
    }

    /// The layers that are left while another in their fused group is not.
    pub fn half_fused(&self) -> Vec<&'a Tensor> {
        let groups = HashSet::<_>::from_iter(self.encoded().filter_map(|t| fused_group(&t.name)));
        let is_split = |t: &&Tensor| fused_group(&t.name).is_some_and(|own| groups.contains(&own));
        self.left().map(|(tensor, _)| tensor).filter(is_split).collect()
    }

    /// What the config must list.
    pub fn layers(&self, config: &Config) -> Result<Layers> {
        let names = |wanted: &dyn Fn(&Choice) -> bool| {
            let weights = self.0.iter().filter(|choice| wanted(choice));
            Vec::from_iter(weights.filter_map(|one| one.tensor.name.strip_suffix(".weight")))
        };
        let encoded = names(&|choice| choice.why_left.is_none());
        let embeddings =
            names(&|choice| choice.why_left.is_none() && choice.role == Role::Embedding);
        let mut ignored = names(&|choice| {
            let may_be_linear = match choice.role {
                Role::Embedding => !is_token_embedding(&choice.tensor.name),
                Role::Other(_) => choice.tensor.shape.len() == 2,
                _ => true,
            };
            choice.why_left.is_some() && may_be_linear
        });
        let ignored_endings =
            if config.is_composite() { distinct_endings(&ignored, &encoded) } else { Vec::new() };

        let model_type = config.get("model_type");
        let head = TIED_HEADS.iter().find(|(model, _)| model_type == *model);
        let head = head.map_or("lm_head", |(_, head)| head);
        let is_stored = |layers: &[&str]| layers.iter().any(|layer| layer.ends_with(head));
        if let Some(embedding) = embeddings.iter().find(|layer| is_token_embedding(layer)) {
            ensure!(
                is_stored(&encoded)
                    || is_stored(&ignored)
                    || config.get("tie_word_embeddings") == false,
                "the output head shares the weight of {embedding:?}, so a loader could not take it quantised"
            );
        }
        // A loader may give a stored head that name, too.
        let is_encoded = |choice: &Choice| choice.role == Role::Head && choice.why_left.is_none();
        let is_left = is_stored(&ignored) || !self.0.iter().any(is_encoded);
        if is_left && !ignored.contains(&head) {
            ignored.push(head);
        }
        let owned = |layers: Vec<&str>| layers.into_iter().map(String::from).collect();
        Ok(Layers {
            ignored: owned(ignored),
            ignored_endings,
            embeddings: owned(embeddings),
            has_experts: encoded.iter().any(|layer| layer.contains(".experts.")),
            is_t5: model_type.as_str().is_some_and(|name| name.ends_with("t5")),
        })
    }
}

/// Other layers that are named as embeddings, such as `patch_embedding`, may be linear.
fn is_token_embedding(name: &str) -> bool {
    let tokens = ["embed_tokens", "word_embeddings", "tok_embeddings", "embed_in", "wte", "shared"];
    name.trim_end_matches(".weight").rsplit('.').next().is_some_and(|own| tokens.contains(&own))
}

/// For each of `layers`, its shortest ending of two or more parts that none of `others` has.
fn distinct_endings(layers: &[&str], others: &[&str]) -> Vec<String> {
    fn endings(layer: &str) -> impl Iterator<Item = &str> {
        layer.rmatch_indices('.').skip(1).map(|(dot, _)| &layer[dot..])
    }
    let taken = HashSet::<&str>::from_iter(others.iter().flat_map(|layer| endings(layer)));
    let shortest = layers.iter().map(|layer| {
        let ending = endings(layer).find(|ending| !taken.contains(ending));
        ending.map_or(*layer, |ending| &ending[1..])
    });
    distinct(shortest.collect()).iter().map(|ending| format!(".{ending}")).collect()
}

/// What the config says about the layers.
struct Model {
    vocabulary: Value,
    has_conv1d: bool,
    is_composite: bool,
}

impl Model {
    fn of(config: &Config) -> Self {
        let model_type = config.get("model_type");
        let has_conv1d = CONV1D_MODELS.iter().any(|model| model_type == *model);
        Self {
            vocabulary: config.get("vocab_size"),
            has_conv1d,
            is_composite: config.is_composite(),
        }
    }

    fn role(&self, tensor: &Tensor) -> Role {
        let is_number = |part: &&str| part.parse::<usize>().is_ok();
        let is_tower = |part: &&str| TOWERS.iter().any(|tower| part.contains(tower));
        let layer = tensor.name.strip_suffix(".weight");
        let parts = Vec::from_iter(layer.unwrap_or(&tensor.name).split('.'));
        let own = parts
            .iter()
            .rev()
            .find(|part| !is_number(part))
            .map_or(String::new(), |part| part.to_lowercase());
        let (own, is_outer) = (own.as_str(), !parts.iter().any(is_number));
        match tensor.shape[..] {
            _ if !tensor.has_values => Role::Other("integers and scales"),
            [] | [_] => Role::Other("norms, biases and other vectors"),
            _ if own.ends_with("norm") || own.ends_with("bias") && !EMBEDDINGS.contains(&own) => {
                Role::Other("norms, biases and other vectors")
            }
            [_, _, _, ..] => Role::Other("convolutions and stacks of matrices"),
            _ if layer.is_none() => Role::Other("matrices that are not a layer's `weight`"),
            _ if self.has_conv1d && own.starts_with("c_") => {
                Role::Other("Conv1D layers, which loaders take only as floats")
            }
            _ if own == "lm_head" || is_outer && HEADS.contains(&own) => Role::Head,
            _ if own.contains("emb") || EMBEDDINGS.contains(&own) => Role::Embedding,
            [rows, _] if is_outer && self.vocabulary == rows => Role::Head,
            _ if ROUTERS.contains(&own) || parts.contains(&"router") => Role::Router,
            _ if self.is_composite && parts.iter().any(is_tower) => Role::Tower,
            _ => Role::Linear,
        }
    }
}
