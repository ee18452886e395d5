//! ComfyUI's markers, which name each layer's format in place of a config.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs::File;

use anyhow::{Context, Result, ensure};
use safetensors::Dtype;
use serde_json::Value;

use super::{Stored, names};

/// The header's entry that marks every layer at once.
pub const METADATA_KEY: &str = "_quantization_metadata";
/// A tensor of JSON that marks its own layer.
const LAYER_MARKER: &str = "comfy_quant";
/// The older marker of a whole file, which holds nothing.
const FILE_MARKER: &str = "scaled_fp8";
const MAX_MARKER_BYTES: usize = 1 << 16;

/// The name of each marked layer's format.
pub struct Markers<'a>(HashMap<Cow<'a, str>, String>);

pub fn is_marker(name: &str) -> bool {
    matches!(name.rsplit('.').next(), Some(LAYER_MARKER | FILE_MARKER))
}

impl<'a> Markers<'a> {
    pub fn read(stored: &'a [Stored], metadata: Option<String>, files: &[File]) -> Result<Self> {
        let format = |marker: &Value| {
            let format = marker.get("format").unwrap_or(marker).as_str();
            format.map(String::from).context("it names no format")
        };
        let mut formats = HashMap::new();
        let mut read_metadata = |json: String| {
            let entry: Value = serde_json::from_str(&json)?;
            for (layer, marker) in entry["layers"].as_object().context("it lists no layers")? {
                formats.insert(layer.clone().into(), format(marker)?);
            }
            anyhow::Ok(())
        };
        let read = metadata.map_or(Ok(()), &mut read_metadata);
        read.with_context(|| format!("its `{METADATA_KEY}` is damaged"))?;
        for marker in stored.iter().filter(|tensor| tensor.name.ends_with(LAYER_MARKER)) {
            let read = || {
                let is_text = marker.plain.dtype == Dtype::U8 && marker.count() <= MAX_MARKER_BYTES;
                ensure!(is_text, "it is not a short text");
                format(&serde_json::from_slice(&marker.plain.read_bytes(
                    files,
                    0,
                    marker.count(),
                )?)?)
            };
            let format = read().with_context(|| format!("the marker {:?} is damaged", marker.name));
            formats.insert(names::layer(&marker.name).into(), format?);
        }
        Ok(Self(formats))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The header may list a layer without the prefix that its tensors have.
    pub fn format(&self, layer: &str) -> Option<&str> {
        let mut endings = std::iter::successors(Some(layer), |name| Some(name.split_once('.')?.1));
        endings.find_map(|name| self.0.get(name)).map(String::as_str)
    }
}
