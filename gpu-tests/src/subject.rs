//! A spec under test.

use anyhow::{Context, Result};
use picofloat_codegen::{Generator, Spec, Target};
use picofloat_testkit::GoldenTable;

/// A spec, with its generated source and its golden table.
pub struct Subject {
    pub(crate) spec: Spec,
    generator: Generator,
    appendix: &'static str,
}

impl Subject {
    /// Takes a spec or the name of a predefined format.
    pub fn new(text: &str) -> Result<Self> {
        let spec: Spec = text.parse().with_context(|| format!("cannot use `{text}`"))?;
        Ok(Self { generator: Generator::new(&spec)?, spec, appendix: "" })
    }

    /// Adds text to the end of the generated source, to plant a fault.
    pub fn with_appendix(self, appendix: &'static str) -> Self {
        Self { appendix, ..self }
    }

    /// The judge.
    pub fn table(&self) -> &GoldenTable {
        self.generator.table()
    }

    pub(crate) fn source(&self, target: Target) -> String {
        self.generator.source(target) + self.appendix
    }

    /// The size of the smallest integer that holds a code.
    pub(crate) fn code_bytes(&self) -> usize {
        self.spec.format().bits().div_ceil(8).next_power_of_two() as usize
    }
}
