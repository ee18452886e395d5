//! Printing a function. Statements and expressions are shaped here; a [`Language`] spells them.

use crate::ir::{Expr, Function, Id, Op, Table};

pub const INDENT: &str = "    ";
const TABLE_WIDTH: usize = 96;

/// An expression's text, and whether it needs parentheses inside another.
#[derive(Clone)]
pub struct Code {
    pub text: String,
    pub is_atom: bool,
}

impl Code {
    pub fn atom(text: String) -> Self {
        Self { text, is_atom: true }
    }

    pub fn compound(text: String) -> Self {
        Self { text, is_atom: false }
    }

    pub fn infix(a: &Self, symbol: &str, b: &Self) -> Self {
        Self::compound(format!("{} {symbol} {}", a.nested(), b.nested()))
    }

    /// Nothing relies on precedence: WGSL forbids it, and C compilers warn of it.
    pub fn nested(&self) -> String {
        if self.is_atom { self.text.clone() } else { format!("({})", self.text) }
    }
}

pub trait Language {
    fn literal(&self, digits: String) -> Code;

    /// A literal that must bring its type along, because it comes first in an operation.
    fn typed_literal(&self, digits: String) -> Code;

    /// A parameter as a `u32`.
    fn param(&self, function: &Function, index: usize) -> Code;

    fn binary(&self, op: Op, a: &Code, b: &Code) -> Code;

    fn not(&self, value: &Code) -> Code {
        Code::compound(format!("~{}", value.nested()))
    }

    fn select(&self, test: &Code, if_true: &Code, if_false: &Code) -> Code;

    fn lookup(&self, table: &Table, indices: &[&Code]) -> Code;

    fn variable(&self, name: &str, is_test: bool, value: &Code) -> String;

    /// The function's tables, then the function around its statements.
    fn definition(&self, function: &Function, statements: &str, result: &Code) -> String;
}

pub fn functions<'f>(
    language: &dyn Language,
    functions: impl Iterator<Item = &'f Function>,
) -> String {
    functions.map(|f| function(language, f)).collect::<Vec<_>>().join("\n\n")
}

fn function(language: &dyn Language, function: &Function) -> String {
    let nodes = &function.nodes;
    let mut names: Vec<String> = function.signature.params.iter().map(|p| p.0.into()).collect();
    let mut codes: Vec<Code> = Vec::new();
    let mut statements = String::new();
    for (id, node) in nodes.iter().enumerate() {
        let mut code = expression(language, function, &codes, node.expr);
        let uses = nodes.iter().flat_map(|user| user.expr.operands()).filter(|&used| used == id);
        let is_leaf = matches!(node.expr, Expr::Param(_) | Expr::Const(_));
        let is_test = matches!(node.expr, Expr::Binary(Op::Less, ..));
        let uses = uses.count();
        if !is_leaf && (uses > 1 || (uses == 1 && node.label.is_some())) {
            let name = fresh_name(node.label.unwrap_or("part"), &names);
            statements += &format!("{INDENT}{}\n", language.variable(&name, is_test, &code));
            code = Code::atom(name.clone());
            names.push(name);
        }
        codes.push(code);
    }
    language.definition(function, &statements, &codes[nodes.len() - 1])
}

fn expression(language: &dyn Language, function: &Function, codes: &[Code], expr: Expr) -> Code {
    let constant = |id: Id| match function.nodes[id].expr {
        Expr::Const(value) => Some(value),
        _ => None,
    };
    match expr {
        Expr::Param(index) => language.param(function, index),
        Expr::Const(value) => language.literal(digits(value)),
        Expr::Binary(op, a, b) => match (op, constant(a), constant(b)) {
            (Op::Xor, _, Some(u32::MAX)) => language.not(&codes[a]),
            (Op::Add, _, Some(c)) if c.cast_signed() < 0 => {
                language.binary(Op::Sub, &codes[a], &language.literal(digits(c.wrapping_neg())))
            }
            (_, Some(c), _) => language.binary(op, &language.typed_literal(digits(c)), &codes[b]),
            _ => language.binary(op, &codes[a], &codes[b]),
        },
        Expr::Select { test, if_true, if_false } => {
            language.select(&codes[test], &codes[if_true], &codes[if_false])
        }
        Expr::Lookup { table, row, column } => {
            let indices: Vec<&Code> =
                row.into_iter().chain([column]).map(|id| &codes[id]).collect();
            language.lookup(&function.tables[table], &indices)
        }
    }
}

fn digits(value: u32) -> String {
    if value <= 32 { value.to_string() } else { format!("0x{value:X}") }
}

fn fresh_name(label: &str, taken: &[String]) -> String {
    let (mut name, mut number) = (label.to_owned(), 1);
    while taken.contains(&name) {
        number += 1;
        name = format!("{label}{number}");
    }
    name
}

/// The operator that all the languages share. Min and max have none.
pub fn symbol(op: Op) -> &'static str {
    match op {
        Op::Add => "+",
        Op::Sub => "-",
        Op::And => "&",
        Op::Or => "|",
        Op::Xor => "^",
        Op::Shl => "<<",
        Op::Shr | Op::Sar => ">>",
        Op::Less | Op::Min => "<",
        Op::Max => ">",
    }
}

/// The lines between a table's outer brackets. Each row goes between `open` and `close`.
pub fn table_lines(
    table: &Table,
    [open, close]: [char; 2],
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
