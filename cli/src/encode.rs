//! `picofloat encode`.

mod container;
mod error;
mod job;
mod report;
mod source;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use picofloat::block::{ScaleRule, Span};
use picofloat_codegen::Target;

use crate::input::{self, FileType, Input, Storage, Tensor, raw::Places};
use crate::output::{self, PendingFile};
use crate::progress::Progress;
use crate::scheme::{Grid, Scheme, straddles};
use crate::spec::{RULE_IS_FOR_MX, one_of};
use crate::{decode, disk};
use job::{Job, Scaling};
use report::Report;

const EXAMPLES: &str = "\
Examples:
  picofloat encode mxfp4 model.safetensors -o small.safetensors --keep norm
  picofloat encode e4m3 model.safetensors -o fp8.safetensors --scale max
  picofloat encode 'Lux < e:4, m:4, unsigned, finite >' log.csv --column lux -o lux.bin
  picofloat encode e2m1 taps.npy -o taps.h";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A predefined name such as e4m3, a block format such as mxfp4, or a spec in quotes
    format: String,
    #[command(flatten)]
    input: input::Arguments,
    /// The file to write: .safetensors, raw bytes (.bin), or arrays in Rust (.rs) or C (.h)
    #[arg(short, long)]
    out: PathBuf,
    /// Divide by this before an element format; `max` fits each tensor to the format's range
    #[arg(long, value_name = "NUMBER|max", value_parser = parse_scaling)]
    scale: Option<Scaling>,
    /// How an MX format chooses a block's scale [default: floor]
    #[arg(long, value_parser = one_of(ScaleRule::ALL, ScaleRule::keyword))]
    rule: Option<ScaleRule>,
    /// Copy, from safetensors, the tensors whose names contain this; may be repeated
    #[arg(long, value_name = "TEXT")]
    keep: Vec<String>,
    /// Start the names of arrays in Rust or C with this
    #[arg(long, value_name = "TEXT")]
    prefix: Option<String>,
    /// Print the report as JSON, with every tensor
    #[arg(long)]
    json: bool,
}

fn parse_scaling(text: &str) -> Result<Scaling> {
    if text == "max" { Ok(Scaling::Max) } else { decode::parse_scale(text).map(Scaling::By) }
}

#[derive(Clone, Copy, PartialEq)]
enum Container {
    Safetensors,
    Raw,
    Source(Target),
}

impl Arguments {
    fn scheme(&self) -> Result<(Scheme, String)> {
        let (mut scheme, name) = Scheme::parse(&self.format)?;
        if let Scheme::Blocks(format) = &mut scheme {
            ensure!(
                self.scale.is_none(),
                "`--scale` is for element formats; {name} chooses its own"
            );
            if let Some(rule) = self.rule {
                *format = format.with_rule(rule).ok().context(RULE_IS_FOR_MX)?;
            }
        } else {
            ensure!(self.rule.is_none(), RULE_IS_FOR_MX);
        }
        Ok((scheme, name))
    }

    fn container(&self) -> Result<Container> {
        let container = match disk::extension(&self.out).as_str() {
            "safetensors" => Container::Safetensors,
            "bin" => Container::Raw,
            "rs" => Container::Source(Target::Rust),
            "h" => Container::Source(Target::C),
            _ => bail!("the name {} must end in .safetensors, .bin, .rs or .h", self.out.display()),
        };
        let is_source = matches!(container, Container::Source(_));
        ensure!(self.prefix.is_none() || is_source, "`--prefix` is for arrays in .rs or .h");
        Ok(container)
    }

    /// The tensors to encode, and those to copy.
    fn split<'a>(&self, input: &'a Input) -> Result<(Vec<&'a Tensor>, Vec<&'a Tensor>)> {
        ensure!(
            self.keep.is_empty() || input.file_type == FileType::Safetensors,
            "`--keep` is for safetensors input; choose what to encode with `--column`"
        );
        for text in &self.keep {
            let is_used = input.tensors.iter().any(|tensor| tensor.name.contains(text));
            ensure!(is_used, "`--keep {text}` matches no tensor");
        }
        let is_kept = |tensor: &Tensor| self.keep.iter().any(|text| tensor.name.contains(text));
        Ok(input.tensors.iter().partition(|tensor| tensor.has_values && !is_kept(tensor)))
    }
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    let ((scheme, spec), container) = (arguments.scheme()?, arguments.container()?);
    output::ensure_apart(&arguments.input.path, &arguments.out)?;
    let input = arguments.input.open()?;
    input.show_notes();
    let (encoded, copied) = arguments.split(&input)?;
    let names = |tensors: &[&Tensor]| input::list(&Vec::from_iter(tensors.iter().map(|t| &t.name)));
    ensure!(
        copied.is_empty() || container == Container::Safetensors,
        "only safetensors can hold {}, which would not be encoded; choose tensors with `--tensor`",
        names(&copied)
    );
    ensure!(
        encoded.len() == 1 || container != Container::Raw,
        "raw bytes hold one tensor; choose one of {} with `--tensor` or `--column`",
        names(&encoded)
    );
    encoded.iter().try_for_each(|tensor| check_tiles(scheme, tensor))?;
    let copies = copied.iter().map(|&tensor| match tensor.storage {
        Storage::Plain(plain) => Ok((tensor, plain)),
        Storage::Coded(_) | Storage::Unpacked(..) => {
            bail!("{:?} is already encoded; decode the file to keep it", tensor.name)
        }
    });
    let copies = copies.collect::<Result<Vec<_>>>()?;

    let file = PendingFile::empty(arguments.out.clone())?;
    let mut notes = Vec::new();
    let (places, offsets) = if container == Container::Safetensors {
        let encoding =
            container::Encoding { scheme, spec: &spec, is_scaled: arguments.scale.is_some() };
        container::start(&file, &encoding, &encoded, &copies, &input.metadata, &mut notes)?
    } else {
        (raw_places(scheme, &encoded, container)?, Vec::new())
    };
    let jobs = encoded.iter().zip(places).map(|(tensor, places)| Job::new(scheme, tensor, places));
    let mut jobs = Vec::from_iter(jobs);
    job::choose_scales(&input, &mut jobs, arguments.scale)?;

    let progress = Progress::new("encoding", input.tensors.iter().map(Tensor::count).sum());
    job::encode(&input, &jobs, scheme, &file, &progress)?;
    for (&(tensor, plain), offset) in copies.iter().zip(offsets) {
        output::safetensors::copy(&input, plain, tensor.count(), &file, offset, &progress)?;
    }
    drop(progress);
    let file = match container {
        Container::Source(target) => {
            let prefix = arguments.prefix.as_deref().unwrap_or_default();
            source::write(&file, &jobs, &spec, prefix, target, arguments.out.clone())?
        }
        _ => file,
    };
    let bytes = file.file().metadata()?.len();
    notes.extend(report::notes(scheme, &jobs));
    notes.iter().for_each(|note| output::note(note));
    let notes = [&input.notes[..], &notes].concat();
    let report = Report::new(scheme, &spec, &file.commit()?, bytes, &jobs, &copied, &notes);
    if arguments.json {
        output::json(&report, out)
    } else {
        report.print(container == Container::Raw, out)
    }
}

/// Other programs tile each matrix of a stack apart.
fn check_tiles(scheme: Scheme, Tensor { name, shape, .. }: &Tensor) -> Result<()> {
    if let Scheme::Blocks(format) = scheme
        && let Span::Tile { rows, .. } = format.span()
    {
        ensure!(
            !straddles(shape, rows),
            "{name:?}, of shape {shape:?}, is a stack of matrices whose rows are not a multiple of {rows}, so a tile would cross two; `--keep` it, or choose another format"
        );
    }
    Ok(())
}

/// One tensor after another. Arrays are printed from such a file.
fn raw_places(scheme: Scheme, tensors: &[&Tensor], container: Container) -> Result<Vec<Places>> {
    let mut end = 0;
    let places = Vec::from_iter(tensors.iter().map(|tensor| {
        let places;
        (places, end) = Places::raw(&Grid::new(scheme, &tensor.shape), end);
        places
    }));
    ensure!(
        container == Container::Raw || end <= source::MAX_BYTES,
        "the arrays would hold {end} bytes, and the limit is {}; write a .bin file and include that",
        source::MAX_BYTES
    );
    Ok(places)
}
