//! Constant values, quantised into an array's source.

use minifloat_tables::stream::Position;

use crate::backend::rust;
use crate::data::{self, DataError};
use crate::ir::Type;
use crate::print::{INDENT, wrap};
use crate::program::code_type;
use crate::{Spec, Target, template};

/// Values that are rounded in `build.rs`, so that only their codes reach the program.
///
/// In Rust the source defines `<NAME>_DATA` and `<NAME>_COUNT`; in C, `<name>_data` and
/// `<NAME>_COUNT`. The count is of values.
///
/// ```
/// use picofloat_codegen::{Array, Target};
///
/// let weights = Array::new("weights", &"e2m1".parse()?, [1.0, 6.0])?;
/// assert!(weights.source(Target::C)?.contains("0x02, 0x07,"));
/// assert!(weights.packed().source(Target::Rust)?.contains("0x72,"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Array {
    prefix: String,
    spec: Spec,
    codes: Vec<u32>,
    is_packed: bool,
}

impl Array {
    /// Rounds each `f32` or `f64` once, to one code an element.
    ///
    /// # Errors
    ///
    /// If `name` is not a name in every language, or there are no values.
    pub fn new(
        name: &str,
        spec: &Spec,
        values: impl IntoIterator<Item = impl Into<f64>>,
    ) -> Result<Self, DataError> {
        let prefix = data::prefix(name)?;
        let codes: Vec<u32> = values.into_iter().map(|value| data::encode(spec, value)).collect();
        if codes.is_empty() {
            return Err(DataError::Empty);
        }
        Ok(Self { prefix, spec: spec.clone(), codes, is_packed: false })
    }

    /// The same codes as the bytes of a dense bit stream, which `picofloat::packed` reads.
    #[must_use]
    pub fn packed(self) -> Self {
        Self { is_packed: true, ..self }
    }

    /// A file that stands alone.
    ///
    /// # Errors
    ///
    /// For a target other than Rust and C.
    pub fn source(&self, target: Target) -> Result<String, DataError> {
        let text = match target {
            Target::Rust => include_str!("../templates/array.rs"),
            Target::C => include_str!("../templates/array.h"),
            _ => return Err(DataError::Target(target)),
        };
        let (elements, ty, layout) = if self.is_packed {
            (
                &self.stream(),
                Type::U8,
                "The codes as a little-endian bit stream, padded with zeros.",
            )
        } else {
            (&self.codes, code_type(self.spec.format()), "One code an element.")
        };
        let digits = ty.bits() as usize / 4;
        let literals: Vec<_> =
            elements.iter().map(|value| format!("0x{value:0digits$X}")).collect();
        let summary = format!("{}: codes of {}", self.prefix, self.spec);
        let mut values = data::placeholders(&self.prefix, &summary);
        values.extend([
            ("allow", rust::ALLOW.into()),
            ("layout", layout.into()),
            ("count", self.codes.len().to_string()),
            ("length", elements.len().to_string()),
            ("width", ty.bits().to_string()),
            ("elements", wrap(&literals, INDENT)),
        ]);
        Ok(template::fill(text, &values))
    }

    fn stream(&self) -> Vec<u32> {
        let width = self.spec.format().bits();
        let mut bytes = vec![0_u8; Position::<u8>::of(self.codes.len(), width).bytes()];
        for (index, &code) in self.codes.iter().enumerate() {
            Position::of(index, width).write(&mut bytes, width, code);
        }
        bytes.into_iter().map(u32::from).collect()
    }
}
