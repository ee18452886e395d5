//! Sorts wrong codes by their cause.

use std::collections::BTreeMap;
use std::num::FpCategory;

use minifloat_tables::reference;
use picofloat::{Codec, Format, Overflow, Policy, Rounding};
use serde::Serialize;

use super::case::TestCase;
use super::model::{EncoderModel, PreRounding, Rule};

/// How many wrong codes of each kind are shown.
const EXAMPLES: usize = 3;
const BF16_MANTISSA_BITS: u32 = 7;

/// In the order of the report: the gravest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Format,
    Packing,
    Width,
    Values,
    RoundingTwice,
    Rounding,
    Ties,
    Subnormals,
    Zero,
    Negatives,
    Overflow,
    Nan,
}

/// Wrong codes that have one cause.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Fault {
    /// A word for scripts, such as `ties`, `subnormals` or `rounding_twice`.
    pub kind: String,
    /// The likeliest cause, as a sentence.
    pub cause: String,
    /// How many codes it made wrong.
    pub values: usize,
    /// A few of them.
    pub examples: Vec<TestCase>,
}

impl Fault {
    pub(crate) fn new(kind: Kind, cause: String, wrong: &[TestCase]) -> Self {
        let kind = serde_json::json!(kind).as_str().unwrap_or_default().into();
        let examples = wrong.iter().step_by(wrong.len().div_ceil(EXAMPLES)).copied().collect();
        Self { kind, cause, values: wrong.len(), examples }
    }
}

/// Every wrong code is in one fault. What a model of the rounding predicts is blamed on that, and
/// the rest on where its input lies.
pub fn find(format: Format, policy: Policy, cases: &[TestCase]) -> Vec<Fault> {
    let classifier = Classifier { format, policy, model: EncoderModel::fit(format, policy, cases) };
    let mut kinds: BTreeMap<Kind, Vec<TestCase>> = BTreeMap::new();
    for case in cases.iter().filter(|case| case.is_wrong()) {
        kinds.entry(classifier.kind(case)).or_default().push(*case);
    }
    kinds
        .iter()
        .map(|(&kind, wrong)| Fault::new(kind, classifier.cause(kind, wrong), wrong))
        .collect()
}

struct Classifier {
    format: Format,
    policy: Policy,
    model: EncoderModel,
}

impl Classifier {
    fn kind(&self, case: &TestCase) -> Kind {
        let Self { format, policy, model } = *self;
        if case.actual > format.code_mask() {
            Kind::Width
        } else if !model.predicts(case) {
            self.region(case)
        } else if !EncoderModel::new(format, policy, PreRounding::None, model.rule).predicts(case) {
            Kind::RoundingTwice
        } else if model.rule.is_nearest() && Rule::Mode(policy.rounding()).is_nearest() {
            Kind::Ties
        } else {
            Kind::Rounding
        }
    }

    fn region(&self, &TestCase { input, expected, actual }: &TestCase) -> Kind {
        let (format, value) = (self.format, f32::from_bits(input));
        let lost_only_sign = (expected | actual) & format.magnitude_mask() == 0;
        if value.is_nan() {
            Kind::Nan
        } else if value == 0.0 || lost_only_sign {
            Kind::Zero
        } else if value < 0.0 && !format.is_signed() {
            Kind::Negatives
        } else if value.abs() > self.value(format.max_code()) {
            Kind::Overflow
        } else if value.abs() < self.value(format.min_normal_code()) {
            Kind::Subnormals
        } else if !self.is_neighbour(value, actual) {
            Kind::Values
        } else if self.is_tie(value) {
            Kind::Ties
        } else {
            Kind::Rounding
        }
    }

    fn cause(&self, kind: Kind, wrong: &[TestCase]) -> String {
        let format = self.format;
        let all = |test: &dyn Fn(&TestCase) -> bool| wrong.iter().all(test);
        let gives = |category| all(&|case| format.classify(case.actual) == category);
        let is_modelled = wrong.iter().any(|case| self.model.predicts(case));
        let cause = match kind {
            Kind::Format | Kind::Packing => unreachable!("no single code shows these"),
            Kind::Width => return format!("bits above the format's {} are set", format.bits()),
            Kind::Values => "the code is not a neighbour of the input; check the bias and fields",
            Kind::RoundingTwice => return describe_pre_rounding(self.model.pre_rounding),
            Kind::Rounding | Kind::Ties if is_modelled => return describe_rule(self.model.rule),
            Kind::Rounding => "some inputs take the wrong neighbour, by no rule that is known",
            Kind::Ties => "some midpoints go the wrong way, by no rule that is known",
            Kind::Subnormals if gives(FpCategory::Zero) => "they are flushed to zero",
            Kind::Subnormals => "inputs below the smallest normal value go wrong",
            Kind::Zero if gives(FpCategory::Nan) => "zero, or what rounds to it, becomes NaN",
            Kind::Zero if gives(FpCategory::Zero) => "a zero has the wrong sign",
            Kind::Zero => "zero takes another code",
            Kind::Negatives if all(&|case| self.is_by_magnitude(case)) => "the sign is ignored",
            Kind::Negatives => "the format has no sign, and negative inputs take another code",
            Kind::Overflow => return self.overflow(wrong),
            Kind::Nan if format.nan_code().is_none() => {
                "the format has none, and it takes another code"
            }
            Kind::Nan if gives(FpCategory::Nan) => "it stays NaN, with another sign or payload",
            Kind::Nan => "some NaNs become numbers or infinities",
        };
        cause.into()
    }

    fn overflow(&self, wrong: &[TestCase]) -> String {
        let Self { format, policy, model } = *self;
        let explains = |&&overflow: &&Overflow| {
            let other = policy.with_overflow(overflow);
            let other = EncoderModel::new(format, other, model.pre_rounding, model.rule);
            wrong.iter().all(|case| other.predicts(case))
        };
        let codec = Codec::new(format, policy);
        let rounds_back = |case: &TestCase| codec.try_encode(f32::from_bits(case.input)).is_ok();
        let is_infinite = |case: &TestCase| f32::from_bits(case.input).is_infinite();
        if wrong.iter().all(is_infinite) {
            "only infinite inputs go wrong".into()
        } else if let Some(overflow) = Overflow::ALL.iter().find(explains) {
            format!("it behaves as `{overflow}`, and the spec says `{}`", policy.overflow())
        } else if wrong.iter().all(rounds_back) {
            "the limit is tested before rounding, and should be after".into()
        } else {
            "inputs beyond the largest value go wrong".into()
        }
    }

    fn value(&self, code: u32) -> f32 {
        f32::from_bits(reference::decode(self.format, code))
    }

    fn encode(&self, rounding: Rounding, value: f32) -> u32 {
        reference::encode(self.format, self.policy.with_rounding(rounding), value.to_bits())
    }

    fn neighbours(&self, value: f32) -> [u32; 2] {
        [Rounding::Down, Rounding::Up].map(|rounding| self.encode(rounding, value))
    }

    fn is_neighbour(&self, value: f32, code: u32) -> bool {
        self.neighbours(value).contains(&code)
    }

    fn is_tie(&self, value: f32) -> bool {
        let [below, above] = self.neighbours(value).map(|code| f64::from(self.value(code)));
        below != above && below + above == 2.0 * f64::from(value)
    }

    fn is_by_magnitude(&self, case: &TestCase) -> bool {
        let magnitude = f32::from_bits(case.input).abs();
        magnitude > self.value(self.format.max_code()) || self.is_neighbour(magnitude, case.actual)
    }
}

fn describe_pre_rounding(pre_rounding: PreRounding) -> String {
    match pre_rounding {
        PreRounding::None => unreachable!("with no earlier rounding, nothing is rounded twice"),
        PreRounding::F16 => "the input is rounded to f16 first".into(),
        PreRounding::Rounded(BF16_MANTISSA_BITS) => "the input is rounded to bf16 first".into(),
        PreRounding::Rounded(kept) => format!("the input is rounded to {kept} mantissa bits first"),
        PreRounding::Cut(kept) => {
            format!("the input is cut to {kept} mantissa bits first; those below must count too")
        }
    }
}

fn describe_rule(rule: Rule) -> String {
    match rule {
        Rule::Mode(mode) => format!("it rounds as `round: {mode}` does"),
        Rule::TiesTowardZero => "it rounds to nearest, with ties toward zero".into(),
        Rule::TiesUp => "it rounds to nearest, with ties toward +infinity".into(),
    }
}
