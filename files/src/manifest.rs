//! What `encode` records in a safetensors file's metadata, so that `decode` needs no spec.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::scheme::Scheme;
use crate::spec::AnySpec;

/// The metadata's entry that holds the manifest, as JSON.
pub const KEY: &str = "picofloat";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    version: u32,
    /// A spec, or a block format's name.
    pub spec: String,
    /// How a block format's scales were chosen. Decoding does not need it.
    #[serde(skip_serializing_if = "Option::is_none")]
    rule: Option<String>,
    pub tensors: Vec<Encoded>,
}

/// The elements are stored under the tensor's own name, and the other parts under these.
#[derive(Serialize, Deserialize)]
pub struct Encoded {
    pub name: String,
    pub shape: Vec<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scales: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tensor_scale: Option<String>,
}

impl Manifest {
    pub fn new(spec: &AnySpec, tensors: Vec<Encoded>) -> Self {
        let rule = Scheme::of(spec).rule().map(|rule| rule.keyword().into());
        Self { version: VERSION, spec: spec.to_string(), rule, tensors }
    }

    pub fn parse(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        const DAMAGED: &str = "its `picofloat` metadata is damaged";
        let Versioned { version } = serde_json::from_str(text).context(DAMAGED)?;
        ensure!(
            version == VERSION,
            "its `picofloat` metadata has version {version}, but this picofloat reads only {VERSION}; update it"
        );
        serde_json::from_str(text).context(DAMAGED)
    }
}
