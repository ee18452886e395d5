//! Block formats, measured on each tensor as `encode` would store it.

use std::sync::OnceLock;

use anyhow::Result;
use picofloat::block::{BlockFormat, ScaleRule};
use picofloat_codegen::BlockSpec;

use super::report::RankedFormat;
use super::search::Search;
use crate::encode::job::{self, Job};
use crate::scheme::Scheme;
use crate::tensor::{Input, Tensor};
use crate::threads;

/// Wider elements have range enough without a scale.
pub const MAX_ELEMENT_BITS: u32 = 8;

/// Each block format whose elements have this width: under its default rule, and under its best.
pub fn rank(input: &Input, search: &Search, bits: u32) -> Result<Vec<RankedFormat>> {
    let fits = |spec: &BlockSpec| {
        let scheme = Scheme::Blocks(spec.format());
        input.values().all(|tensor| scheme.check_tensor(tensor).is_ok())
    };
    let error = |row: &RankedFormat| row.error(search.metric);
    let mut ranking = Vec::new();
    for spec in candidates(bits).into_iter().filter(fits) {
        let ruled = ScaleRule::ALL.iter().filter_map(|&rule| spec.clone().with_rule(rule).ok());
        let others = Vec::from_iter(ruled.filter(|other| *other != spec));
        let mut rows = measure(input, search, &[vec![spec], others].concat())?.into_iter();
        let Some(default) = rows.next() else { continue };
        let best = rows.min_by(|a, b| error(a).total_cmp(&error(b)));
        ranking.extend(best.filter(|best| error(best) < error(&default)));
        ranking.push(default);
    }
    Ok(ranking)
}

/// The presets of this width. If they lack an MX format of integers or of floats, one is made up.
fn candidates(bits: u32) -> Vec<BlockSpec> {
    if bits > MAX_ELEMENT_BITS {
        return Vec::new();
    }
    let mut specs = Vec::from_iter(BlockSpec::all().filter(|s| s.format().element_bits() == bits));
    let mx = |name, element| {
        format!("{name}{bits} < element: {element}, scale: ue8m0, span: 32 >").parse().ok()
    };
    if let (true, Some(mantissa_bits)) = (specs.is_empty(), bits.checked_sub(3)) {
        specs.extend(mx("MxFp", format!("< e:2, m:{mantissa_bits}, finite >")));
    }
    if bits != BlockFormat::MXINT8.element_bits() {
        specs.extend(mx("MxInt", format!("int{bits}")));
    }
    specs
}

/// One thread takes all of a format, so that its sums are the same in every run.
fn measure(input: &Input, search: &Search, specs: &[BlockSpec]) -> Result<Vec<RankedFormat>> {
    let mut trials = Vec::new();
    for spec in specs {
        let scheme = Scheme::Blocks(spec.format());
        let mut jobs = Vec::from_iter(input.values().map(|tensor| Job::new(scheme, tensor)));
        job::find_maxima(input, &jobs, None)?;
        jobs.iter_mut().for_each(|job| job.choose_scale(None));
        trials.push((spec, jobs, OnceLock::new()));
    }
    let count: usize = input.values().map(Tensor::count).sum();
    let progress = input.source.progress("measuring blocks", count * specs.len());
    threads::for_each(trials.iter(), |(spec, jobs, row), _: &mut ()| {
        let tally = job::measure_blocks(input, jobs, spec.format(), &progress)?;
        let bytes = jobs.iter().map(Job::stored_bytes).sum();
        row.get_or_init(|| RankedFormat::of_blocks(spec, bytes, &tally, &search.sample.summary));
        Ok(())
    })?;
    Ok(trials.into_iter().filter_map(|(.., row)| row.into_inner()).collect())
}
