//! Pieces of a definition that the languages lay out alike.

use crate::ir::{Expr, Function, Table, Type};

pub const INDENT: &str = "    ";
const TABLE_WIDTH: usize = 96;

/// A function's parameters, each spelled by `param`.
pub fn params(function: &Function, param: impl Fn(&str, Type) -> String) -> String {
    let params = function.signature.params.iter().map(|&(name, ty)| param(name, ty));
    params.collect::<Vec<_>>().join(", ")
}

/// Whether folding left a parameter unused, as when every fixed-point value overflows a format.
pub fn is_unused(function: &Function, name: &str) -> bool {
    let params = &function.signature.params;
    !function.nodes.iter().any(|node| matches!(node.expr, Expr::Param(i) if params[i].0 == name))
}

/// A line for each parameter that `line` gives one.
pub fn param_lines(function: &Function, line: impl Fn(&str, Type) -> Option<String>) -> String {
    let lines = function.signature.params.iter().filter_map(|&(name, ty)| line(name, ty));
    lines.map(|line| format!("{INDENT}{line}\n")).collect()
}

/// A function's doc, with `marker` before each line.
pub fn comment(function: &Function, marker: &str) -> String {
    function.signature.doc.lines().map(|line| format!("{marker} {line}\n")).collect()
}

/// The lines between a table's outer brackets. Each row goes between `open` and `close`.
pub fn table_lines(
    table: &Table,
    [open, close]: [&str; 2],
    entry: impl Fn(u32) -> String,
) -> String {
    let spell = |entries: &[u32]| entries.iter().map(|&value| entry(value)).collect::<Vec<_>>();
    let Some(columns) = table.columns else {
        return wrap(&spell(&table.entries), INDENT);
    };
    let rows = table.entries.chunks(columns).map(spell).map(|row| match row.join(", ") {
        line if line.len() < TABLE_WIDTH => format!("{INDENT}{open}{line}{close},\n"),
        _ => format!("{INDENT}{open}\n{}{INDENT}{close},\n", wrap(&row, &INDENT.repeat(2))),
    });
    rows.collect()
}

/// Items with commas, a power of two of them to a line.
pub fn wrap(items: &[String], indent: &str) -> String {
    let widest = items.iter().map(|item| item.len() + ", ".len()).max().unwrap_or(1);
    let per_line = 1 << (TABLE_WIDTH / widest).ilog2();
    items.chunks(per_line).map(|line| format!("{indent}{},\n", line.join(", "))).collect()
}

/// A table entry in as many hex digits as its type has.
pub fn hex_entry(table: &Table) -> impl Fn(u32) -> String {
    let width = table.entry_type().bits() as usize / 4;
    move |value| format!("0x{value:0width$X}")
}
