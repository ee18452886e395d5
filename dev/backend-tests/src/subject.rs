//! A spec under test.

use anyhow::{Context, Result};
use picofloat_codegen::{Generator, Part, Spec, Target, for_tests};
use picofloat_testkit::GoldenTable;

use crate::operations;

/// A spec, with its generated source and its golden table.
pub struct Subject {
    pub(crate) spec: Spec,
    generator: Generator,
    appendix: &'static str,
    pub(crate) has_every_function: bool,
    pub(crate) has_kernels: bool,
    pub(crate) has_operations: bool,
}

impl Subject {
    /// Takes a spec or the name of a predefined format.
    pub fn new(text: &str) -> Result<Self> {
        let spec: Spec = text.parse().with_context(|| format!("cannot use `{text}`"))?;
        Ok(Self {
            generator: Generator::new(&spec)?,
            spec,
            appendix: "",
            has_every_function: false,
            has_kernels: true,
            has_operations: false,
        })
    }

    /// Adds text to the end of the generated source, to plant a fault.
    pub fn with_appendix(self, appendix: &'static str) -> Self {
        Self { appendix, ..self }
    }

    /// Has the checks go beyond plain encoding and decoding. It leaves kernels to
    /// [`kernels`](crate::kernels), since all the parts make dozens.
    pub fn with_every_function(self) -> Self {
        let generator = self.generator.with(Part::ALL);
        Self { generator, has_every_function: true, ..self }.without_kernels()
    }

    /// Leaves out the kernels, which are most of the compiler's work.
    pub fn without_kernels(self) -> Self {
        Self { generator: self.generator.without(&[Part::Kernels]), has_kernels: false, ..self }
    }

    /// Adds the function that [`check_operations`](crate::check_operations) calls.
    pub fn with_operations(self) -> Self {
        Self { has_operations: true, ..self }.without_kernels()
    }

    /// The judge.
    pub fn table(&self) -> &GoldenTable {
        self.generator.table()
    }

    /// The name of its generated file.
    pub fn file_name(&self, target: Target) -> String {
        format!("{}.{}", self.spec.prefix(), target.extension())
    }

    /// The text of its generated file.
    pub fn source(&self, target: Target) -> String {
        let source = match self.has_operations {
            true => for_tests::source_with(&self.generator, target, operations::function()),
            false => self.generator.source(target),
        };
        source + self.appendix
    }

    /// The size of the smallest integer that holds a code.
    pub(crate) fn code_bytes(&self) -> usize {
        self.spec.format().bits().div_ceil(8).next_power_of_two() as usize
    }
}
