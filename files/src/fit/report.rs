use std::collections::BTreeMap;

use serde::Serialize;

use super::candidate::Candidate;
use super::metric::Metric;
use super::sample::DataSummary;
use crate::tally::ErrorTally;

/// What [`fit()`](crate::fit()) found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FitReport {
    /// The file, and what in it was read.
    #[doc(hidden)]
    #[serde(skip)]
    pub title: String,
    /// The values that were read.
    pub data: DataSummary,
    /// What the ranking is by.
    pub metric: Metric,
    /// The best fitted format. It parses as an [`AnySpec`](crate::AnySpec).
    pub spec: String,
    /// The line that declares that format in Rust.
    pub declaration: String,
    /// The best first.
    pub ranking: Vec<RankedFormat>,
    /// What the user should know, such as a column that was left out.
    pub notes: Vec<String>,
}

/// A way to store the data, measured on all of it.
#[derive(Clone, Debug, Serialize)]
pub struct RankedFormat {
    /// `fitted`, `standard`, `fixed` for fixed point, or `linear` for even steps.
    pub kind: &'static str,
    /// A name or description for people.
    pub name: String,
    /// Its spec, if it is a floating-point format.
    pub spec: Option<String>,
    /// Its width.
    pub bits: u32,
    /// How many values were beyond its range, and are now its end.
    pub saturated: usize,
    /// How many values were within its range, and are now zero.
    pub vanished: usize,
    /// What the data has and it does not keep: `NaN`, `+inf`, `-inf` or `negatives`.
    pub loses: Vec<&'static str>,
    #[serde(flatten)]
    errors: BTreeMap<Metric, f64>,
    #[serde(skip)]
    pub(crate) candidate: Candidate,
}

impl RankedFormat {
    pub(crate) fn new(candidate: Candidate, tally: &ErrorTally, data: &DataSummary) -> Self {
        Self {
            kind: candidate.kind(),
            name: candidate.to_string(),
            spec: candidate.spec(),
            bits: candidate.bits(),
            saturated: tally.saturated + candidate.clamped_infinities(data),
            vanished: tally.vanished,
            loses: candidate.loses(data),
            errors: Metric::ALL.iter().map(|&metric| (metric, metric.of(tally, data))).collect(),
            candidate,
        }
    }

    /// Its error, which is infinite if a finite value became an infinity or a NaN.
    pub fn error(&self, metric: Metric) -> f64 {
        self.errors[&metric]
    }
}

/// The best of the formats that the search found.
pub fn choice(ranking: &[RankedFormat]) -> Option<&RankedFormat> {
    ranking.iter().find(|row| matches!(row.candidate, Candidate::Fitted(_)))
}
