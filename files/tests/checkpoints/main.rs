//! Models' folders, other programs' layouts and GGUF. `cargo xtask files` holds the same to those
//! programs themselves.

mod cases;
mod fuzz;
mod gguf;
mod reading;
mod shards;
mod writing;

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use picofloat_files::{DecodeOptions, Result, Source, decode};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde_json::{Value, json};

const INDEX: &str = "model.safetensors.index.json";

/// A tensor as a file stores it.
#[derive(Clone, Debug, PartialEq)]
struct Stored {
    dtype: Dtype,
    shape: Vec<usize>,
    bytes: Vec<u8>,
}

type Tensors = BTreeMap<String, Stored>;

impl Stored {
    fn new(dtype: Dtype, shape: &[usize], bytes: impl Into<Vec<u8>>) -> Self {
        Self { dtype, shape: shape.into(), bytes: bytes.into() }
    }

    fn floats(shape: &[usize], values: &[f32]) -> Self {
        Self::new(Dtype::F32, shape, Vec::from_iter(values.iter().flat_map(|v| v.to_le_bytes())))
    }

    fn values(&self) -> Vec<f32> {
        assert_eq!(self.dtype, Dtype::F32);
        self.bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
    }
}

/// A scratch folder with a model's folder, `model`, in it.
struct Scratch(tempfile::TempDir);

impl Scratch {
    fn new() -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        fs::create_dir(scratch.path("model")).unwrap();
        scratch
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn source(&self, name: &str) -> Source {
        Source::new(self.path(name))
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path("model").join(name), contents).unwrap();
    }

    fn save(&self, name: &str, tensors: &Tensors, metadata: Option<HashMap<String, String>>) {
        let views = tensors.iter().map(|(name, Stored { dtype, shape, bytes })| {
            (name, TensorView::new(*dtype, shape.clone(), bytes).unwrap())
        });
        self.write(name, safetensors::serialize(views, metadata).unwrap());
    }

    /// Deals the tensors out in turn, which parts each from its neighbours.
    fn save_in_two_shards(&self, tensors: &Tensors) {
        let mut places = BTreeMap::new();
        for number in 1..=2 {
            let own = tensors.clone().into_iter().skip(number - 1).step_by(2).collect();
            self.save(&shard(number), &own, None);
            places.extend(own.into_keys().map(|name| (name, shard(number))));
        }
        self.write(INDEX, json!({ "metadata": { "kept": 1 }, "weight_map": places }).to_string());
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&fs::read(self.path(name)).unwrap()).unwrap()
    }

    /// The names in one of its folders.
    fn names(&self, folder: &str) -> Vec<String> {
        let entries = self.path(folder).read_dir().unwrap();
        let mut names =
            Vec::from_iter(entries.map(|e| e.unwrap().file_name().into_string().unwrap()));
        names.sort();
        names
    }

    /// The tensors of all the shards in one of its folders.
    fn load_all(&self, folder: &str) -> Tensors {
        let shards = self.names(folder).into_iter().filter(|name| name.ends_with(".safetensors"));
        shards.flat_map(|name| load(&self.path(folder).join(name))).collect()
    }

    fn decode(&self, name: &str) -> Result<Tensors> {
        let output = self.path("decoded.safetensors");
        decode(&self.source(name), &output, &DecodeOptions::default())?;
        let tensors = load(&output);
        fs::remove_file(output).unwrap();
        Ok(tensors)
    }

    /// Decoding fails for this cause, and leaves nothing behind.
    #[track_caller]
    fn assert_refused(&self, name: &str, cause: &str) {
        let before = self.names("");
        let Err(error) = self.decode(name) else { panic!("{cause}: it was decoded") };
        assert!(error.to_string().contains(cause), "{cause}: {error}");
        assert_eq!(self.names(""), before);
    }
}

fn shard(number: usize) -> String {
    format!("model-{number:05}-of-00002.safetensors")
}

fn load(path: &Path) -> Tensors {
    let bytes = fs::read(path).unwrap();
    let tensors = SafeTensors::deserialize(&bytes).unwrap().tensors().into_iter();
    tensors
        .map(|(name, view)| (name, Stored::new(view.dtype(), view.shape(), view.data())))
        .collect()
}

/// Whether values are the exact ones, to within the two roundings of a product of three.
fn is_close(actual: &[f32], exact: &[f64]) -> bool {
    let is_near = |(&actual, exact): (&f32, &f64)| {
        (f64::from(actual) - exact).abs() <= exact.abs() * 2.0 * f64::from(f32::EPSILON)
    };
    actual.len() == exact.len() && actual.iter().zip(exact).all(is_near)
}
