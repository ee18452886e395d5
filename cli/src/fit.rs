//! `picofloat fit`: finds the format that suits the user's data.
//!
//! One pass samples the data, a search on the sample picks a few candidates, and another pass
//! rounds every value to each of them. So the search is cheap, and no printed figure is an estimate.

mod candidate;
mod chart;
mod error;
mod report;
mod sample;
mod search;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

use crate::disk;
use crate::input::{self, Input};
use crate::output::{self, PendingFile};
use crate::progress::Progress;
use chart::Histogram;
use error::{Bound, Metric, Tally};
use report::{Ranking, Row};
use sample::Sampler;
use search::{Search, WIDTHS};

const EXAMPLES: &str = "\
Examples:
  picofloat fit model.safetensors --bits 6
  picofloat fit log.csv --column lux --bits 8 --metric mean_relative --svg lux.svg
  picofloat fit samples.npy --max-error 2% --metric max_relative";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group = clap::ArgGroup::new("goal").required(true))]
pub struct Arguments {
    #[command(flatten)]
    input: input::Arguments,
    /// Rank formats of this width, 2 to 19
    #[arg(long, value_name = "N", group = "goal")]
    #[arg(value_parser = clap::value_parser!(u32).range(i64::from(*WIDTHS.start())..=i64::from(*WIDTHS.end())))]
    bits: Option<u32>,
    /// Find the narrowest format whose --metric is at most this, such as 0.02 or 2%
    #[arg(long, value_name = "BOUND", group = "goal")]
    max_error: Option<Bound>,
    /// The error to rank by
    #[arg(long, value_enum, default_value_t = Metric::RmsRelative)]
    metric: Metric,
    /// Draw the data's histogram against the formats' values
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    let &Arguments { bits, max_error, metric, .. } = arguments;
    ensure!(
        !(metric == Metric::MaxAbsolute && max_error.is_some_and(|bound| bound.is_percentage)),
        "`{metric}` is in the data's units, so its bound cannot be a percentage"
    );
    if let Some(path) = &arguments.svg {
        ensure!(disk::extension(path) == "svg", "the name after `--svg` must end in .svg");
        output::ensure_apart(&arguments.input.path, path)?;
    }
    let mut input = arguments.input.open()?;
    input.show_notes();
    let source = source(&arguments.input, &input);

    let mut sampler = Sampler::new();
    scan(&input, "sampling", |values| sampler.add(values))?;
    let sample = sampler.finish();
    let sample = sample.with_context(|| format!("{source} has no finite value other than zero"))?;
    if sample.summary.largest() == f32::MAX {
        output::note(input::BEYOND_F32);
        input.notes.push(input::BEYOND_F32.into());
    }
    let search = Search { sample: &sample, metric };
    let ranking = match (bits, max_error) {
        (Some(bits), _) => rank(&input, &search, bits)?,
        (None, bound) => narrowest(&input, &search, bound.context("give a goal")?.error)?,
    };
    ensure!(ranking.choice().is_some(), "no format of that width holds these values");

    if let Some(path) = &arguments.svg {
        let mut histogram = Histogram::new(&ranking.data);
        scan_finite(&input, "drawing", |values| histogram.add(values))?;
        PendingFile::new(path.clone(), histogram.svg(&source, &ranking)?.as_bytes())?.commit()?;
    }
    if arguments.json {
        output::json(&ranking.json(&input.notes), out)
    } else {
        Ok(ranking.print(&source, out)?)
    }
}

/// The file, and what in it was read.
fn source(arguments: &input::Arguments, input: &Input) -> String {
    let file = arguments.path.file_name().unwrap_or_default().to_string_lossy();
    let file = if file == "-" { "standard input".into() } else { file };
    let names = Vec::from_iter(input.values().map(|tensor| tensor.name.as_str()));
    match names[..] {
        [] => file.into(),
        [name] if name == input::stem(&arguments.path) => file.into(),
        [_] | [_, _] | [_, _, _] => format!("{file} ({})", input::list(&names)),
        _ => format!("{file} ({} together)", names.len()),
    }
}

fn rank(input: &Input, search: &Search, bits: u32) -> Result<Ranking> {
    let (data, metric) = (search.sample.summary, search.metric);
    let mut tallies = Vec::from_iter(search.candidates(bits).into_iter().map(Tally::new));
    scan_finite(input, "measuring", |values| {
        tallies.iter_mut().for_each(|tally| tally.add(values, 1.0));
    })?;
    let row = |tally: &Tally| Row { candidate: tally.candidate, errors: tally.errors(&data) };
    let mut rows = Vec::from_iter(tallies.iter().map(row));
    rows.sort_by(|a, b| metric.of(&a.errors).total_cmp(&metric.of(&b.errors)));
    Ok(Ranking { data, metric, rows })
}

/// Starts from the sample's guess, and steps until one width meets the bound on all of the data
/// and the width below does not.
fn narrowest(input: &Input, search: &Search, bound: f64) -> Result<Ranking> {
    let metric = search.metric;
    let error =
        |ranking: &Ranking| ranking.choice().map_or(f64::INFINITY, |r| metric.of(&r.errors));
    let guess = search.width_for(bound);
    let mut ranking = rank(input, search, guess)?;
    if error(&ranking) <= bound {
        for bits in (*WIDTHS.start()..guess).rev() {
            match rank(input, search, bits)? {
                narrower if error(&narrower) <= bound => ranking = narrower,
                _ => break,
            }
        }
        return Ok(ranking);
    }
    for bits in guess + 1..=*WIDTHS.end() {
        ranking = rank(input, search, bits)?;
        if error(&ranking) <= bound {
            return Ok(ranking);
        }
    }
    let (widest, least) = (WIDTHS.end(), metric.show(error(&ranking)));
    bail!("no format meets the bound: at {widest} bits, the most, the {metric} error is {least}")
}

fn scan(input: &Input, label: &'static str, mut visit: impl FnMut(&[f32])) -> Result<()> {
    let progress = Progress::new(label, input.values().map(|tensor| tensor.count()).sum());
    input.values().try_for_each(|tensor| {
        input.for_each_chunk(tensor, |values| {
            visit(values);
            progress.advance(values.len());
            Ok(())
        })
    })
}

fn scan_finite(input: &Input, label: &'static str, mut visit: impl FnMut(&[f32])) -> Result<()> {
    let mut finite = Vec::new();
    scan(input, label, |values| {
        finite.clear();
        finite.extend(values.iter().filter(|value| value.is_finite()));
        visit(&finite);
    })
}
