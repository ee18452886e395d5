//! Tests another encoder: chooses its inputs, and judges the codes that it returns.

mod case;
mod codes;
mod faults;
mod inputs;
mod matches;
mod model;
mod report;

use std::path::Path;

use picofloat::float_mode::in_default_mode;

use crate::error::{self, Error};
use crate::spec::AnySpec;
pub use case::TestCase;
use codes::Codes;
pub use faults::Fault;
pub use report::CheckReport;

/// The bits of the `f32`s that another encoder must encode, in order, for [`check_codes`].
pub fn inputs_to_check(spec: &AnySpec) -> error::Result<Vec<u32>> {
    spec.element_spec().map(|spec| in_default_mode(|| inputs::all(spec.format())))
}

/// Holds another encoder's code for each of [`inputs_to_check`] to the golden table.
pub fn check_codes(spec: &AnySpec, codes: &[u32]) -> error::Result<CheckReport> {
    let inputs = inputs_to_check(spec)?;
    let codes = Codes::unpacked(codes.into(), inputs.len()).map_err(Error)?;
    spec.element_spec().map(|spec| in_default_mode(|| CheckReport::new(spec, &inputs, codes)))
}

/// The same for codes in a file: raw in `.bin`, and otherwise as text. `-` is standard input.
pub fn check_file(spec: &AnySpec, codes: impl AsRef<Path>) -> error::Result<CheckReport> {
    let (inputs, spec) = (inputs_to_check(spec)?, spec.element_spec()?);
    let codes = codes::read(codes.as_ref(), spec.format(), inputs.len()).map_err(Error)?;
    Ok(in_default_mode(|| CheckReport::new(spec, &inputs, codes)))
}
