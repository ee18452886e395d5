//! Source text that has been checked against the golden table.

use minifloat_tables::{GoldenTable, Mismatch};

use crate::program::{Lowering, Program};
use crate::{Spec, Target};

/// The version of the golden table's JSON.
const TABLE_VERSION: u32 = 1;

/// Generates the source of one spec, in any language.
#[derive(Clone, Debug)]
pub struct Generator {
    spec: Spec,
    table: GoldenTable,
    masks: Program,
    selects: Program,
}

impl Generator {
    /// Builds the spec's golden table and its programs, and runs the programs on every code and on
    /// both ends of every row. An error is a bug in picofloat, caught before it reached any source.
    pub fn new(spec: &Spec) -> Result<Self, Mismatch> {
        let table = GoldenTable::new(spec.format(), spec.policy());
        let (masks, selects) =
            (Program::new(spec, Lowering::Masks), Program::new(spec, Lowering::Selects));
        masks.check(&table)?;
        selects.check(&table)?;
        Ok(Self { spec: spec.clone(), table, masks, selects })
    }

    /// A file that stands alone, and is the same bytes on every run.
    pub fn source(&self, target: Target) -> String {
        let backend = target.backend();
        let program = match backend.lowering {
            Lowering::Masks => &self.masks,
            Lowering::Selects => &self.selects,
        };
        backend.source(&self.spec, program)
    }

    /// The golden table.
    pub fn table(&self) -> &GoldenTable {
        &self.table
    }

    /// The golden table as JSON.
    pub fn table_json(&self) -> String {
        let values = self.table.values().iter().map(u32::to_string);
        let rows = self.table.rows().iter().map(|row| format!("[{}, {}]", row.first, row.code));
        // A spec holds only letters, digits and `_ -<>:,`, so it needs no escapes.
        format!(
            "{{\n  \"version\": {TABLE_VERSION},\n  \"spec\": \"{}\",\n  \
             \"decode\": {},\n  \"encode\": {}\n}}\n",
            self.spec,
            json_array(values.collect()),
            json_array(rows.collect()),
        )
    }
}

fn json_array(items: Vec<String>) -> String {
    let lines: Vec<String> = items.chunks(4).map(|line| line.join(", ")).collect();
    format!("[\n    {}\n  ]", lines.join(",\n    "))
}
