mod arrays;
mod folder;
pub mod job;
mod layers;
mod safetensors;

use std::path::Path;

use anyhow::{Result, bail, ensure};
use picofloat::block::ScaleRule;
use picofloat::float_mode::in_default_mode;
use picofloat_codegen::Target;
use serde::Serialize;

use crate::conversion::Conversion;
use crate::error::{self, Error};
use crate::input::{self, raw::Offsets};
use crate::layout::Layout;
use crate::output::PendingFile;
use crate::scheme::Scheme;
use crate::source::Source;
use crate::spec::AnySpec;
use crate::tally::ErrorTally;
use crate::tensor::{Input, Tensor};
use crate::text::{BEYOND_F32, counted, list};
use crate::{disk, model, output};
use job::Job;
pub use job::Scaling;
use safetensors::OwnNames;

/// What [`encode()`] can be asked. By default it encodes, with no scale, every tensor of floats that
/// it writes to a file, and the linear layers' weights that it writes to a folder.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct EncodeOptions {
    /// What divides the values before an element format.
    pub scale: Option<Scaling>,
    /// A safetensors tensor whose name contains any of these is copied, and not encoded.
    pub keep: Vec<String>,
    /// In a folder, a tensor whose name contains any of these is encoded too, unless it is kept.
    pub include: Vec<String>,
    /// A folder's layout. The default is one that transformers loads.
    pub layout: Option<Layout>,
    /// What starts the names of arrays in Rust or C.
    pub prefix: Option<String>,
}

/// What [`encode()`] did.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct EncodeReport {
    /// The format, in full.
    pub spec: String,
    /// How a block format chose its scales.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<&'static str>,
    /// The [keyword](Layout::keyword) of a folder's layout.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layout: Option<&'static str>,
    /// The path of the file or folder that was written.
    pub output: String,
    /// Its size.
    pub bytes: u64,
    /// Of all the encoded tensors together.
    #[serde(flatten)]
    pub total: ErrorTally,
    /// The encoded tensors, in the input's order.
    pub tensors: Vec<EncodedTensor>,
    /// The names of the tensors that were copied unchanged.
    pub copied: Vec<String>,
    /// The tensors of a folder that were not quantised, with the reasons.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub left: Vec<LeftTensor>,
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

/// A tensor that [`encode()`] did not quantise in a folder.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LeftTensor {
    /// As in the input.
    pub name: String,
    /// Words for the user, such as `embeddings`.
    pub reason: String,
}

/// What was written.
struct Outcome<'a> {
    bytes: u64,
    jobs: Vec<Job<'a>>,
    copied: Vec<&'a Tensor>,
    left: Vec<LeftTensor>,
    layout: Option<Layout>,
    notes: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Container {
    Safetensors,
    Raw,
    Arrays(Target),
}

/// Converts a file to a format, and measures the error. The output's extension says what to write:
/// `.safetensors`, raw bytes in `.bin`, or arrays in `.rs` or `.h`. If the input is a model's
/// folder, any other name gets a folder that loads as a model. That must be new, or empty.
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
        let scheme = Scheme::of(spec);
        let container =
            (!model::is_wanted(source, path)).then(|| self.container(path)).transpose()?;
        let is_source = matches!(container, Some(Container::Arrays(_)));
        ensure!(self.prefix.is_none() || is_source, "`--prefix` is for arrays in .rs or .h");
        if let Some(scaling) = self.scale {
            spec.check_scale(if let Scaling::By(scale) = scaling { scale } else { 1.0 })?;
        }
        output::ensure_not_input(&source.path, path)?;
        let mut input = input::open_values(source)?;
        self.check_names(&input)?;
        let Outcome { bytes, jobs, copied, left, layout, mut notes } = match container {
            Some(container) => {
                input.note_lone_scales();
                self.encode_file(&input, spec, path, container)?
            }
            None => {
                model::prepare(&mut input)?;
                folder::encode(&input, spec, path, self)?
            }
        };

        let mut total = ErrorTally::default();
        let tensors = Vec::from_iter(jobs.iter().map(|job| {
            let (name, shape, errors) =
                (job.tensor.name.clone(), job.tensor.shape.clone(), job.tally());
            total.merge(&errors, 1.0);
            EncodedTensor { name, shape, tensor_scale: job.tensor_scale, errors }
        }));
        notes.extend(tensors.is_empty().then(|| "no tensor was encoded".into()));
        notes.extend(value_notes(scheme, &total));
        notes.iter().for_each(|note| source.observer.note(note));
        Ok(EncodeReport {
            spec: spec.to_string(),
            rule: scheme.rule().map(ScaleRule::keyword),
            layout: layout.map(Layout::keyword),
            output: path.display().to_string(),
            bytes,
            total: total.finished(),
            tensors,
            copied: copied.iter().map(|tensor| tensor.name.clone()).collect(),
            left,
            notes: [&input.notes[..], &notes].concat(),
        })
    }

    fn encode_file<'a>(
        &self,
        input: &'a Input,
        spec: &AnySpec,
        path: &Path,
        container: Container,
    ) -> Result<Outcome<'a>> {
        model::ensure_not_shard(input, path)?;
        let (scheme, (encoded, copied)) = (Scheme::of(spec), self.split(input, container)?);
        encoded.iter().try_for_each(|tensor| scheme.check_tensor(tensor))?;
        let mut jobs = Vec::from_iter(encoded.iter().map(|tensor| Job::new(scheme, tensor)));

        let (mut file, progress) = (PendingFile::create(path)?, input.progress("encoding"));
        let (conversion, mut notes) =
            (Conversion { input, file: &file, progress: &progress }, Vec::new());
        if container == Container::Safetensors {
            let mut names = OwnNames::new(input, spec, self);
            names.header(&jobs)?.write(&conversion, &mut jobs, &copied, None)?;
            notes.extend(names.note());
        } else {
            place_raw(&mut jobs, container)?;
        }
        job::find_maxima(input, &jobs, self.scale)?;
        jobs.iter_mut().for_each(|job| job.choose_scale(self.scale));
        job::encode(&conversion, &jobs, scheme)?;
        drop(progress);
        if let Container::Arrays(target) = container {
            let prefix = self.prefix.as_deref().unwrap_or_default();
            file = arrays::write(&file, &jobs, spec, prefix, target, path)?;
        }
        Ok(Outcome { bytes: file.commit()?, jobs, copied, left: Vec::new(), layout: None, notes })
    }

    fn check_names(&self, input: &Input) -> Result<()> {
        ensure!(
            self.keep.is_empty() || input.metadata.is_some(),
            "`--keep` is for safetensors input; choose what to encode with `--column`"
        );
        for (flag, texts) in [("keep", &self.keep), ("include", &self.include)] {
            for text in texts {
                let is_used = input.tensors.iter().any(|tensor| tensor.name.contains(text));
                ensure!(is_used, "`--{flag} {text}` matches no tensor");
            }
        }
        Ok(())
    }

    fn container(&self, path: &Path) -> Result<Container> {
        ensure!(
            self.include.is_empty() && self.layout.is_none_or(|own| own == Layout::Picofloat),
            "`--layout` and `--include` are for a model's folder that is written to a folder"
        );
        Ok(match disk::extension(path).as_str() {
            "safetensors" => Container::Safetensors,
            "bin" => Container::Raw,
            "rs" => Container::Arrays(Target::Rust),
            "h" => Container::Arrays(Target::C),
            _ => bail!(
                "the name {} must end in .safetensors, .bin, .rs or .h; only a model's folder is written to a folder",
                path.display()
            ),
        })
    }

    /// The tensors to encode, and those to copy.
    fn split<'a>(
        &self,
        input: &'a Input,
        container: Container,
    ) -> Result<(Vec<&'a Tensor>, Vec<&'a Tensor>)> {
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

/// One tensor after another. Arrays are printed from such a file.
fn place_raw(jobs: &mut [Job], container: Container) -> Result<()> {
    let mut end = 0;
    for job in jobs {
        (job.offsets, end) = Offsets::raw(&job.grid, end);
    }
    ensure!(
        container == Container::Raw || end <= arrays::MAX_BYTES,
        "the arrays would hold {end} bytes, and the limit is {}; write a .bin file and include that",
        arrays::MAX_BYTES
    );
    Ok(())
}
