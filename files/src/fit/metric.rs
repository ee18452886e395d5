use serde::Serialize;

use super::sample::DataSummary;
use crate::tally::ErrorTally;
use crate::text::digits;

/// A measure of how far stored values are from the data's finite values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Metric {
    /// The errors' root mean square over the data's.
    #[default]
    RmsRelative,
    /// The mean of each error over its value.
    MeanRelative,
    /// The largest error over its value.
    MaxRelative,
    /// The largest error, in the data's units.
    MaxAbsolute,
}

impl Metric {
    /// Every metric.
    pub const ALL: &[Self] =
        &[Self::RmsRelative, Self::MeanRelative, Self::MaxRelative, Self::MaxAbsolute];

    /// Its name in reports, such as `rms_relative`.
    pub fn keyword(self) -> &'static str {
        ["rms_relative", "mean_relative", "max_relative", "max_absolute"][self as usize]
    }

    pub(crate) fn of(self, tally: &ErrorTally, data: &DataSummary) -> f64 {
        match self {
            Self::RmsRelative => (tally.sums.squared_errors / data.squares).sqrt(),
            Self::MeanRelative => tally.sums.relative_errors / data.finite() as f64,
            Self::MaxRelative => tally.sums.max_relative.into(),
            Self::MaxAbsolute => tally.max_absolute.into(),
        }
    }

    /// An error to three digits, and in percent if it is relative.
    #[doc(hidden)]
    pub fn format_error(self, error: f64) -> String {
        match self {
            _ if error.is_infinite() => "inf".into(),
            Self::MaxAbsolute => digits(error, 3),
            _ => digits(100.0 * error, 3) + "%",
        }
    }
}
