mod arrays;
mod job;
mod safetensors;

use std::path::Path;

use anyhow::{Result, bail, ensure};
use picofloat::block::{ScaleRule, Span};
use picofloat::float_mode::in_default_mode;
use picofloat_codegen::Target;
use serde::Serialize;

use crate::conversion::Conversion;
use crate::error::{self, Error};
use crate::input::{self, raw::Offsets};
use crate::scheme::{Grid, Scheme, tiles_cross_matrices};
use crate::source::Source;
use crate::spec::AnySpec;
use crate::tally::ErrorTally;
use crate::tensor::{Input, Tensor};
use crate::text::{BEYOND_F32, counted, list};
use crate::{disk, output};
use job::Job;
pub use job::Scaling;

/// What [`encode()`] can be asked. By default it encodes every tensor of floats, with no scale.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct EncodeOptions {
    /// What divides the values before an element format.
    pub scale: Option<Scaling>,
    /// A safetensors tensor whose name contains any of these is copied, and not encoded.
    pub keep: Vec<String>,
    /// What starts the names of arrays in Rust or C.
    pub prefix: Option<String>,
}

/// What [`encode()`] did.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct EncodeReport {
    /// The format, in full.
    pub spec: String,
    /// How an MX format chose its scales.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<&'static str>,
    /// The path of the file that was written.
    pub output: String,
    /// That file's size.
    pub bytes: u64,
    /// Of all the encoded tensors together.
    #[serde(flatten)]
    pub total: ErrorTally,
    /// The encoded tensors, in the input's order.
    pub tensors: Vec<EncodedTensor>,
    /// The names of the tensors that were copied unchanged.
    pub copied: Vec<String>,
    /// What the user should know, such as a column that was left out.
    pub notes: Vec<String>,
}

/// One tensor in an [`EncodeReport`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct EncodedTensor {
    /// As in the input.
    pub name: String,
    /// As in the input.
    pub shape: Vec<usize>,
    /// The scale of the whole tensor, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tensor_scale: Option<f32>,
    /// What encoding did to its values.
    #[serde(flatten)]
    pub errors: ErrorTally,
}

#[derive(Clone, Copy, PartialEq)]
enum Container {
    Safetensors,
    Raw,
    Arrays(Target),
}

/// Converts a file to a format, and measures the error. The output's extension says what to write:
/// `.safetensors`, raw bytes in `.bin`, or arrays in `.rs` or `.h`.
pub fn encode(
    source: &Source,
    spec: &AnySpec,
    output: impl AsRef<Path>,
    options: &EncodeOptions,
) -> error::Result<EncodeReport> {
    in_default_mode(|| options.encode(source, spec, output.as_ref())).map_err(Error)
}

impl EncodeOptions {
    fn encode(&self, source: &Source, spec: &AnySpec, path: &Path) -> Result<EncodeReport> {
        let (scheme, container) = (Scheme::of(spec), self.container(path)?);
        if let Some(scaling) = self.scale {
            spec.check_scale(if let Scaling::By(scale) = scaling { scale } else { 1.0 })?;
        }
        output::ensure_not_input(&source.path, path)?;
        let input = input::open_values(source)?;
        let (encoded, copied) = self.split(&input, container)?;
        encoded.iter().try_for_each(|tensor| check_tiles(scheme, tensor))?;

        let (conversion, mut notes) = (Conversion::start(&input, path, "encoding")?, Vec::new());
        let offsets = if container == Container::Safetensors {
            let is_scaled = self.scale.is_some();
            safetensors::start(&conversion, spec, is_scaled, &encoded, &copied, &mut notes)?
        } else {
            raw_offsets(scheme, &encoded, container)?
        };
        let jobs = encoded.iter().zip(offsets).map(|(tensor, at)| Job::new(scheme, tensor, at));
        let mut jobs = Vec::from_iter(jobs);
        job::choose_scales(&input, &mut jobs, self.scale)?;
        job::encode(&conversion, &jobs, scheme)?;
        let mut file = conversion.into_file();
        if let Container::Arrays(target) = container {
            let prefix = self.prefix.as_deref().unwrap_or_default();
            file = arrays::write(&file, &jobs, spec, prefix, target, path)?;
        }

        let mut total = ErrorTally::default();
        let tensors = Vec::from_iter(jobs.iter().map(|job| {
            let (Tensor { name, shape, .. }, errors) = (job.tensor.clone(), job.tally());
            total.merge(&errors, 1.0);
            EncodedTensor { name, shape, tensor_scale: job.tensor_scale, errors }
        }));
        notes.extend(tensors.is_empty().then(|| "no tensor was encoded".into()));
        notes.extend(value_notes(scheme, &total));
        notes.iter().for_each(|note| source.observer.note(note));
        Ok(EncodeReport {
            spec: spec.to_string(),
            rule: scheme.rule().map(ScaleRule::keyword),
            output: path.display().to_string(),
            bytes: file.commit()?,
            total: total.finished(),
            tensors,
            copied: copied.iter().map(|tensor| tensor.name.clone()).collect(),
            notes: [&input.notes[..], &notes].concat(),
        })
    }

    fn container(&self, path: &Path) -> Result<Container> {
        let container = match disk::extension(path).as_str() {
            "safetensors" => Container::Safetensors,
            "bin" => Container::Raw,
            "rs" => Container::Arrays(Target::Rust),
            "h" => Container::Arrays(Target::C),
            _ => bail!("the name {} must end in .safetensors, .bin, .rs or .h", path.display()),
        };
        let is_source = matches!(container, Container::Arrays(_));
        ensure!(self.prefix.is_none() || is_source, "`--prefix` is for arrays in .rs or .h");
        Ok(container)
    }

    /// The tensors to encode, and those to copy.
    fn split<'a>(
        &self,
        input: &'a Input,
        container: Container,
    ) -> Result<(Vec<&'a Tensor>, Vec<&'a Tensor>)> {
        ensure!(
            self.keep.is_empty() || input.metadata.is_some(),
            "`--keep` is for safetensors input; choose what to encode with `--column`"
        );
        for text in &self.keep {
            let is_used = input.tensors.iter().any(|tensor| tensor.name.contains(text));
            ensure!(is_used, "`--keep {text}` matches no tensor");
        }
        let is_kept = |tensor: &Tensor| self.keep.iter().any(|text| tensor.name.contains(text));
        let (encoded, copied): (Vec<_>, Vec<_>) =
            input.tensors.iter().partition(|tensor| tensor.has_values && !is_kept(tensor));
        ensure!(
            copied.is_empty() || container == Container::Safetensors,
            "only safetensors can hold {}, which would not be encoded; choose tensors with `--tensor`",
            list(&copied)
        );
        ensure!(
            encoded.len() == 1 || container != Container::Raw,
            "raw bytes hold one tensor; choose one of {} with `--tensor` or `--column`",
            list(&encoded)
        );
        Ok((encoded, copied))
    }
}

/// What happened to the values that the tally's figures do not show.
fn value_notes(scheme: Scheme, total: &ErrorTally) -> impl Iterator<Item = String> {
    let has_no_nan = matches!(scheme, Scheme::Elements(c) if c.format().nan_code().is_none());
    let lost_nan = (has_no_nan && total.nan > 0).then(|| {
        format!("the format has no NaN, so {} became a number", counted(total.nan, "NaN"))
    });
    total.sums.reaches_f32_max.then(|| BEYOND_F32.into()).into_iter().chain(lost_nan)
}

/// Other programs tile each matrix of a stack apart.
fn check_tiles(scheme: Scheme, Tensor { name, shape, .. }: &Tensor) -> Result<()> {
    if let Scheme::Blocks(format) = scheme
        && let Span::Tile { rows, .. } = format.span()
    {
        ensure!(
            !tiles_cross_matrices(shape, rows),
            "{name:?}, of shape {shape:?}, is a stack of matrices whose rows are not a multiple of {rows}, so a tile would cross two; `--keep` it, or choose another format"
        );
    }
    Ok(())
}

/// One tensor after another. Arrays are printed from such a file.
fn raw_offsets(scheme: Scheme, tensors: &[&Tensor], container: Container) -> Result<Vec<Offsets>> {
    let mut end = 0;
    let offsets = Vec::from_iter(tensors.iter().map(|tensor| {
        let offsets;
        (offsets, end) = Offsets::raw(&Grid::new(scheme, &tensor.shape), end);
        offsets
    }));
    ensure!(
        container == Container::Raw || end <= arrays::MAX_BYTES,
        "the arrays would hold {end} bytes, and the limit is {}; write a .bin file and include that",
        arrays::MAX_BYTES
    );
    Ok(offsets)
}
