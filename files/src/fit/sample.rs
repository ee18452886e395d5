//! What one pass keeps of the data: exact counts, and a bounded sample of each binade.

use std::fmt;

use minifloat_tables::binary32::MANTISSA_BITS;
use picofloat::random_bits;
use serde::Serialize;

use crate::text::digits;

/// The most values that a binade of one sign keeps.
const PER_BINADE: usize = 4096;
/// The most that a search looks at, so that its time does not grow with the data's range.
const MAX_SAMPLE: usize = 1 << 16;

/// Exact facts about a file's values. It prints as one line.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct DataSummary {
    /// How many there are.
    pub values: usize,
    /// How many are zero.
    pub zeros: usize,
    /// How many are NaN.
    pub nan: usize,
    /// How many are +inf.
    pub positive_infinities: usize,
    /// How many are -inf.
    pub negative_infinities: usize,
    /// The least that is finite.
    pub min: f32,
    /// The greatest that is finite.
    pub max: f32,
    /// The smallest magnitude but zero.
    pub smallest: f32,
    #[serde(skip)]
    pub(crate) squares: f64,
}

impl fmt::Display for DataSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [min, max] = [self.min, self.max].map(|end| digits(end.into(), 6));
        write!(f, "{} values from {min} to {max}", self.values)?;
        let counts = [(self.zeros, "zero"), (self.nan, "NaN"), (self.infinities(), "infinite")];
        counts
            .iter()
            .filter(|c| c.0 > 0)
            .try_for_each(|(count, name)| write!(f, ", {count} {name}"))
    }
}

impl DataSummary {
    pub(crate) fn infinities(&self) -> usize {
        self.positive_infinities + self.negative_infinities
    }

    /// The kinds of special value that the data has, and that do not come back from `stored`.
    pub(crate) fn lost_specials(&self, stored: &dyn Fn(f32) -> Option<f32>) -> Vec<&'static str> {
        let specials = [
            ("NaN", self.nan, f32::NAN),
            ("+inf", self.positive_infinities, f32::INFINITY),
            ("-inf", self.negative_infinities, f32::NEG_INFINITY),
        ];
        let keeps = |value: f32| {
            stored(value).is_some_and(|back| back == value || (back.is_nan() && value.is_nan()))
        };
        let lost = specials.into_iter().filter(|&(_, count, value)| count > 0 && !keeps(value));
        lost.map(|(name, ..)| name).collect()
    }

    pub(crate) fn finite(&self) -> usize {
        self.values - self.nan - self.infinities()
    }

    pub(crate) fn largest(&self) -> f32 {
        self.max.max(-self.min)
    }
}

/// Values that each stand for `weight` of the data's.
pub struct Stratum {
    pub values: Vec<f32>,
    pub weight: f64,
}

/// Sampling each binade apart keeps every outlier, however rare.
pub struct Sample {
    pub summary: DataSummary,
    pub strata: Vec<Stratum>,
}

#[derive(Clone)]
struct Binade {
    count: u64,
    /// A uniform sample, in random order.
    kept: Vec<f32>,
    /// The bits of the least and greatest magnitudes.
    ends: [u32; 2],
}

pub struct Sampler {
    summary: DataSummary,
    /// By sign and exponent.
    binades: Vec<Binade>,
}

impl Sampler {
    pub fn new() -> Self {
        let empty = Binade { count: 0, kept: Vec::new(), ends: [u32::MAX, 0] };
        Self { summary: DataSummary::default(), binades: vec![empty; 1 << (32 - MANTISSA_BITS)] }
    }

    pub fn add(&mut self, values: &[f32]) {
        let summary = &mut self.summary;
        for &value in values {
            summary.values += 1;
            match value {
                0.0 => summary.zeros += 1,
                f32::INFINITY => summary.positive_infinities += 1,
                f32::NEG_INFINITY => summary.negative_infinities += 1,
                _ if value.is_nan() => summary.nan += 1,
                _ => {
                    summary.squares += f64::from(value).powi(2);
                    self.binades[(value.to_bits() >> MANTISSA_BITS) as usize].add(value);
                }
            }
        }
    }

    /// `None` if every value is zero, infinite or NaN.
    pub fn finish(self) -> Option<Sample> {
        let Self { mut summary, mut binades } = self;
        binades.retain(|binade| binade.count > 0);
        let ends: Vec<f32> = binades.iter().flat_map(|b| b.ends.map(f32::from_bits)).collect();
        summary.smallest = ends.iter().map(|end| end.abs()).reduce(f32::min)?;
        let finite = ends.iter().copied().chain((summary.zeros > 0).then_some(0.0));
        (summary.min, summary.max) = (finite.clone().reduce(f32::min)?, finite.reduce(f32::max)?);

        let quota = MAX_SAMPLE / binades.len();
        let strata = binades.into_iter().map(|Binade { count, mut kept, .. }| {
            kept.truncate(quota);
            Stratum { weight: count as f64 / kept.len() as f64, values: kept }
        });
        // The ends count toward the largest errors, and not toward the means.
        let strata = strata.chain([Stratum { values: ends, weight: 0.0 }]).collect();
        Some(Sample { summary, strata })
    }
}

impl Binade {
    fn add(&mut self, value: f32) {
        self.count += 1;
        self.ends = [self.ends[0].min(value.to_bits()), self.ends[1].max(value.to_bits())];
        let place =
            ((u128::from(random_bits(0, self.count)) * u128::from(self.count)) >> 32) as usize;
        if let last @ ..PER_BINADE = self.kept.len() {
            self.kept.push(value);
            self.kept.swap(place, last);
        } else if let Some(kept) = self.kept.get_mut(place) {
            *kept = value;
        }
    }
}
