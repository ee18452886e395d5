use picofloat_codegen::{GoldenTable, Spec};
use serde::Serialize;

use super::case::TestCase;
use super::codes::Codes;
use super::faults::{self, Fault, Kind};
use super::matches;

/// The verdict on another encoder.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CheckReport {
    /// The spec that the codes were held to, in full.
    pub spec: String,
    /// How many codes there are.
    pub values: usize,
    /// How many of them are wrong. The encoder passes if this is 0.
    pub wrong: usize,
    /// The wrong codes by cause, the gravest first.
    pub faults: Vec<Fault>,
    /// A spec that gives every code, if `spec` does not.
    pub matching_spec: Option<String>,
    /// The systems that give every code, as `like:` names them in a spec.
    pub like: Vec<&'static str>,
}

impl CheckReport {
    pub(crate) fn new(spec: &Spec, inputs: &[u32], codes: Codes) -> Self {
        let (format, policy) = (spec.format(), spec.policy());
        let table = GoldenTable::new(format, policy);
        let case = |(&input, actual)| TestCase { input, expected: table.encode(input), actual };
        let mut cases: Vec<TestCase> = inputs.iter().zip(codes.values).map(case).collect();
        let wrong = cases.iter().filter(|case| case.is_wrong()).count();

        let mut faults = Vec::new();
        if codes.were_packed && format.bits() == 4 {
            faults.extend(fix_nibble_order(&mut cases));
        }
        let is_right = !cases.iter().any(TestCase::is_wrong);
        let other = if is_right { None } else { matches::spec(spec, &cases) };
        let actual_format = other.as_ref().map_or(format, |other| other.1);
        let like = matches::vendors(actual_format, &cases);

        if actual_format == format {
            faults.extend(faults::find(format, policy, &cases));
        } else {
            cases.retain(TestCase::is_wrong);
            faults.push(Fault::new(
                Kind::Format,
                format!("it encodes to < {actual_format} >"),
                &cases,
            ));
        }
        let (spec, matching_spec) = (spec.to_string(), other.map(|other| other.0));
        Self { spec, values: inputs.len(), wrong, faults, matching_spec, like }
    }
}

/// Swaps each pair of codes, if that fixes far more than it breaks, so that other faults still show.
fn fix_nibble_order(cases: &mut Vec<TestCase>) -> Option<Fault> {
    let swap = |&[first, second]: &[TestCase; 2]| {
        [TestCase { actual: second.actual, ..first }, TestCase { actual: first.actual, ..second }]
    };
    let swapped: Vec<TestCase> = cases.as_chunks().0.iter().flat_map(swap).collect();
    let is_fixed =
        |(before, after): &(&TestCase, &TestCase)| before.is_wrong() && !after.is_wrong();
    let fixed: Vec<TestCase> = cases.iter().zip(&swapped).filter(is_fixed).map(|p| *p.0).collect();
    let broken = swapped.iter().zip(&*cases).filter(is_fixed).count();
    (fixed.len() > 2 * broken).then(|| {
        *cases = swapped;
        let cause = "each byte's first code is in its high half, and belongs in the low";
        Fault::new(Kind::Packing, cause.into(), &fixed)
    })
}
