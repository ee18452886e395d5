//! One pass samples the data, a search on the sample picks a few candidates, and another pass
//! rounds every value to each of them. So the search is cheap, and no printed figure is an estimate.

mod blocks;
mod candidate;
mod chart;
mod metric;
mod report;
mod sample;
mod search;

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use picofloat::float_mode::in_default_mode;

use crate::error::{self, Error};
use crate::source::Source;
use crate::tally::ErrorTally;
use crate::tensor::{Input, Tensor};
use crate::text::{BEYOND_F32, list};
use crate::{disk, input, output};
use chart::Histogram;
pub use metric::Metric;
pub use report::{FitReport, RankedFormat};
pub use sample::DataSummary;
use sample::Sampler;
use search::{Search, WIDTHS};

/// What [`fit()`] looks for.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Goal {
    /// The best formats of this width, from 2 to 19.
    Bits(u32),
    /// The narrowest format whose error is at most this. A relative error of 2% is 0.02.
    MaxError(f64),
}

/// What else [`fit()`] can be asked.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FitOptions {
    /// The error to rank by, and to bound.
    pub metric: Metric,
    /// An `.svg` file in which to draw the data's histogram against the formats' values.
    pub svg: Option<PathBuf>,
}

/// Ranks formats by their error on a file's values.
pub fn fit(source: &Source, goal: Goal, options: &FitOptions) -> error::Result<FitReport> {
    in_default_mode(|| run(source, goal, options)).map_err(Error)
}

fn run(
    source: &Source,
    goal: Goal,
    &FitOptions { metric, ref svg }: &FitOptions,
) -> Result<FitReport> {
    match goal {
        Goal::Bits(bits) => ensure!(WIDTHS.contains(&bits), "a format has 2 to 19 bits"),
        Goal::MaxError(bound) => ensure!(bound >= 0.0, "the bound must be 0 or more"),
    }
    if let Some(path) = svg {
        ensure!(disk::extension(path) == "svg", "the name after `--svg` must end in .svg");
        output::ensure_not_input(&source.path, path)?;
    }
    let mut input = input::open_values(source)?;
    input.note_lone_scales();
    let (title, mut sampler) = (title(&input), Sampler::new());
    scan(&input, "sampling", &mut |values| sampler.add(values))?;
    let sample = sampler.finish();
    let sample = sample.with_context(|| format!("{title} has no finite value other than zero"))?;
    if sample.summary.largest() == f32::MAX {
        input.note(BEYOND_F32.into());
    }
    let search = Search { sample: &sample, metric };
    let mut ranking = match goal {
        Goal::Bits(bits) => rank(&input, &search, bits)?,
        Goal::MaxError(bound) => narrowest(&input, &search, bound)?,
    };
    let best = report::choice(&ranking).and_then(|best| Some((best.spec.clone()?, best.bits)));
    let (spec, bits) = best.context("no format of that width holds these values")?;
    ranking.extend(match goal {
        Goal::Bits(_) => blocks::rank(&input, &search, bits)?,
        Goal::MaxError(bound) => narrowest_blocks(&input, &search, bits, bound)?,
    });
    ranking.sort_by(|a, b| a.error(metric).total_cmp(&b.error(metric)));
    let (declaration, notes) = (format!("minifloat!(pub {spec});"), input.notes.clone());
    let report =
        FitReport { title, data: sample.summary, metric, spec, declaration, ranking, notes };

    if let Some(path) = svg {
        let mut histogram = Histogram::new(&report.data);
        scan_finite(&input, "drawing", |values| histogram.add(values))?;
        output::write_files(&[(path, histogram.svg(&report)?)])?;
    }
    Ok(report)
}

/// The file, and what in it was read.
fn title(input: &Input) -> String {
    let path = &input.source.path;
    let file = disk::display_name(path.file_name().map_or(path, |name| name.as_ref()));
    let tensors = Vec::from_iter(input.values());
    match tensors[..] {
        [] => file.to_string(),
        [only] if only.name == input.source.stem() => file.to_string(),
        [_] | [_, _] | [_, _, _] => format!("{file} ({})", list(&tensors)),
        _ => format!("{file} ({} together)", tensors.len()),
    }
}

/// Candidates measured on all of the data, the best first.
fn rank(input: &Input, search: &Search, bits: u32) -> Result<Vec<RankedFormat>> {
    let start = |one: candidate::Candidate| (one, one.limits(), ErrorTally::default());
    let mut tallies = Vec::from_iter(search.candidates(bits).into_iter().map(start));
    scan_finite(input, "measuring", |values| {
        for (candidate, limits, tally) in &mut tallies {
            candidate.measure(values, 1.0, *limits, tally);
        }
    })?;
    let (data, metric) = (&search.sample.summary, search.metric);
    let rows = tallies.iter().map(|(one, _, tally)| RankedFormat::new(*one, tally, data));
    let mut rows = Vec::from_iter(rows);
    rows.sort_by(|a, b| a.error(metric).total_cmp(&b.error(metric)));
    Ok(rows)
}

/// Starts from the sample's guess, and steps until one width meets the bound on all of the data
/// and the width below does not.
fn narrowest(input: &Input, search: &Search, bound: f64) -> Result<Vec<RankedFormat>> {
    let metric = search.metric;
    let error = |rows: &[_]| report::choice(rows).map_or(f64::INFINITY, |r| r.error(metric));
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
    let (widest, least, metric) =
        (WIDTHS.end(), metric.format_error(error(&ranking)), metric.keyword());
    bail!("no format meets the bound: at {widest} bits, the most, the {metric} error is {least}")
}

/// The block formats of the narrowest elements, up to `bits`, with which one meets the bound.
fn narrowest_blocks(
    input: &Input,
    search: &Search,
    bits: u32,
    bound: f64,
) -> Result<Vec<RankedFormat>> {
    let mut narrowest = Vec::new();
    for bits in (*WIDTHS.start()..=bits.min(blocks::MAX_ELEMENT_BITS)).rev() {
        match blocks::rank(input, search, bits)? {
            rows if rows.iter().any(|row| row.error(search.metric) <= bound) => narrowest = rows,
            _ => break,
        }
    }
    Ok(narrowest)
}

fn scan(input: &Input, stage: &'static str, visit: &mut dyn FnMut(&[f32])) -> Result<()> {
    let progress = input.source.progress(stage, input.values().map(Tensor::count).sum());
    input.values().try_for_each(|tensor| {
        input.for_each_chunk(tensor, |values| {
            visit(values);
            progress.advance(values.len());
            Ok(())
        })
    })
}

fn scan_finite(input: &Input, stage: &'static str, mut visit: impl FnMut(&[f32])) -> Result<()> {
    let mut finite = Vec::new();
    scan(input, stage, &mut |values| {
        finite.clear();
        finite.extend(values.iter().filter(|value| value.is_finite()));
        visit(&finite);
    })
}
