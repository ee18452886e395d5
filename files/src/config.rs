//! A model's `config.json`. What is not changed is written back as it was spelt.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::disk;

pub const FILE: &str = "config.json";
/// What Mistral's own format has instead.
pub const MISTRAL_FILE: &str = "params.json";
/// Older versions of Model Optimizer write their entry only there.
pub const MODEL_OPTIMIZER_FILE: &str = "hf_quant_config.json";
pub const QUANTIZATION: &str = "quantization_config";
/// MLX's is first, since it may leave the entry of the model that it converted.
const QUANTIZATION_KEYS: [&str; 3] = ["quantization", QUANTIZATION, "compression_config"];
/// The language model's own config, in a model that also sees or hears.
const TEXT_CONFIG: &str = "text_config";
/// Python writes these words, as in Mamba's configs, but JSON lacks them. So numbers stand in.
const STAND_INS: [(&str, &str); 2] =
    [("Infinity", "1.0203040506e307"), ("NaN", "6.0504030201e307")];

#[derive(Clone, Default)]
pub struct Config(BTreeMap<String, Box<RawValue>>);

impl Config {
    /// Nothing, if the folder has no such file.
    pub fn read(folder: &Path, name: &str) -> Result<Option<Self>> {
        let parse = |text: String| {
            let json = STAND_INS.iter().fold(text, |text, (word, by)| text.replace(word, by));
            Self::parse(&json).with_context(|| format!("{name} is damaged"))
        };
        disk::read_text(folder, name)?.map(parse).transpose()
    }

    fn parse(json: &str) -> serde_json::Result<Self> {
        serde_json::from_str(json).map(Self)
    }

    fn text_config(&self) -> Option<Self> {
        Self::parse(self.0.get(TEXT_CONFIG)?.get()).ok()
    }

    /// The model's value, or else its language model's, or else null.
    pub fn get(&self, key: &str) -> Value {
        let own = |config: &Self| {
            let json = config.0.get(key)?.get();
            let value = serde_json::from_str(json).unwrap_or_else(|_| Value::from(json));
            (!value.is_null()).then_some(value)
        };
        own(self).or_else(|| own(&self.text_config()?)).unwrap_or_default()
    }

    /// Whether it joins several models, such as one for images and one for text.
    pub fn is_composite(&self) -> bool {
        [TEXT_CONFIG, "vision_config", "audio_config"].iter().any(|&key| self.0.contains_key(key))
    }

    /// The entry that says how the weights are quantised.
    pub fn quantization(&self) -> Option<Value> {
        let mut entries = QUANTIZATION_KEYS.iter().map(|key| self.get(key));
        let entry = entries.find(|entry| entry.as_object().is_some_and(|keys| !keys.is_empty()))?;
        // Model Optimizer's file, pasted whole.
        Some(entry.get("quantization").filter(|inner| inner.is_object()).cloned().unwrap_or(entry))
    }

    pub fn remove_quantization(&mut self) -> Result<()> {
        self.edit(|config| {
            config.0.retain(|key, _| !QUANTIZATION_KEYS.contains(&key.as_str()));
            // DeepSeek-V4's.
            config.0.remove("expert_dtype");
            Ok(())
        })
    }

    /// Changes the type that a loader gives the weights, where the config names one.
    pub fn replace_dtype(&mut self, dtype: &str) -> Result<()> {
        self.edit(|config| {
            let keys = ["dtype", "torch_dtype"].map(|key| (key, config.0.contains_key(key)));
            keys.iter().filter(|key| key.1).try_for_each(|key| config.set(key.0, &dtype.into()))
        })
    }

    /// Changes the model's config and its language model's.
    fn edit(&mut self, change: impl Fn(&mut Self) -> Result<()>) -> Result<()> {
        if let Some(mut inner) = self.text_config() {
            change(&mut inner)?;
            self.set_json(TEXT_CONFIG, serde_json::to_string_pretty(&inner.0)?)?;
        }
        change(self)
    }

    pub fn set(&mut self, key: &str, value: &Value) -> Result<()> {
        self.set_json(key, serde_json::to_string_pretty(value)?)
    }

    fn set_json(&mut self, key: &str, json: String) -> Result<()> {
        self.0.insert(key.into(), RawValue::from_string(json.replace('\n', "\n  "))?);
        Ok(())
    }

    pub fn text(&self) -> Result<String> {
        let json = serde_json::to_string_pretty(&self.0)? + "\n";
        Ok(STAND_INS.iter().fold(json, |json, (word, by)| json.replace(by, word)))
    }
}
