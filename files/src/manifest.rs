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
    /// How an MX format's scales were chosen. Decoding does not need it.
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
    pub fn new(spec: &AnySpec, tensors: Vec<Encoded>) -> Result<Self> {
        let (text, rule) = (spec.to_string(), Scheme::of(spec).rule());
        let parsed =
            text.parse().and_then(|own| rule.into_iter().try_fold(own, AnySpec::with_rule));
        let is_named = matches!(spec, AnySpec::Elements(_)) || parsed.is_ok_and(|own| own == *spec);
        ensure!(is_named, "{text} is not a predefined block format, so the file could not name it");
        Ok(Self { version: VERSION, spec: text, rule: rule.map(|r| r.keyword().into()), tensors })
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
