//! Rust: `const fn`s that cannot panic, even with overflow checks on.

use super::{Backend, Placeholders};
use crate::Spec;
use crate::ir::{Function, Op, Table, Type};
use crate::print::{self, Code, INDENT, Language, hex_entry, symbol, table_lines, wrap};
use crate::program::{Lowering, Program, code_type};

/// The user's lints are for the user's code, and few programs call every function.
pub const ALLOW: &str = "#[allow(dead_code, clippy::pedantic)]";

pub const RUST: Backend = Backend {
    name: "rust",
    extension: "rs",
    lowering: Lowering::Cpu,
    comment: "//",
    template: include_str!("../../templates/module.rs"),
    placeholders,
};

fn placeholders(spec: &Spec, program: &Program) -> Placeholders {
    vec![
        ("functions", print::functions(&Rust { prefix: spec.prefix() }, program.functions())),
        ("code", type_name(code_type(spec.format()))),
        ("allow", ALLOW.to_owned()),
    ]
}

pub struct Rust {
    pub prefix: String,
}

fn type_name(ty: Type) -> String {
    format!("u{}", ty.bits())
}

impl Rust {
    fn table_name(&self, table: &Table) -> String {
        format!("{}_{}", self.prefix, table.name).to_ascii_uppercase()
    }

    fn table(&self, table: &Table) -> String {
        let (mut entry_type, mut declaration) = (type_name(table.entry_type()), String::new());
        let lines = if table.holds_rows {
            let name = format!("{}Row", self.prefix.replace('_', "x").to_ascii_uppercase());
            let variants: Vec<_> = (0..=table.max_entry()).map(|row| format!("R{row}")).collect();
            declaration = format!(
                "/// As an enum, a row number needs no bounds check.\n\
                 #[derive(Clone, Copy)]\n#[repr({entry_type})]\n{ALLOW}\nenum {name} {{\n{}}}\n\n",
                wrap(&variants, INDENT)
            );
            entry_type = name;
            table_lines(table, ['[', ']'], |row| format!("{entry_type}::R{row}"))
        } else {
            table_lines(table, ['[', ']'], hex_entry(table))
        };
        let ty = match table.columns {
            Some(columns) => {
                format!("[[{entry_type}; {columns}]; {}]", table.entries.len() / columns)
            }
            None => format!("[{entry_type}; {}]", table.entries.len()),
        };
        let (doc, name) = (table.doc, self.table_name(table));
        format!("{declaration}/// {doc}\n{ALLOW}\nstatic {name}: {ty} = [\n{lines}];\n\n")
    }
}

impl Language for Rust {
    fn literal(&self, digits: String) -> Code {
        Code::atom(digits)
    }

    fn typed_literal(&self, digits: String) -> Code {
        Code::atom(digits + "_u32")
    }

    fn param(&self, function: &Function, index: usize) -> Code {
        match function.signature.params[index] {
            (name, Type::U32) => Code::atom(name.to_owned()),
            (name, _) => Code::compound(format!("{name} as u32")),
        }
    }

    fn binary(&self, op: Op, a: &Code, b: &Code) -> Code {
        let method = |name| Code::atom(format!("{}.{name}({})", a.nested(), b.text));
        let count_is_literal = b.text.parse::<u32>().is_ok();
        match op {
            Op::Add => method("wrapping_add"),
            Op::Sub => method("wrapping_sub"),
            Op::Shl if !count_is_literal => method("wrapping_shl"),
            Op::Shr if !count_is_literal => method("wrapping_shr"),
            Op::Sar => Code::compound(format!("({} as i32 >> {}) as u32", a.nested(), b.text)),
            Op::Min | Op::Max => self.select(&Code::infix(a, symbol(op), b), a, b),
            _ => Code::infix(a, symbol(op), b),
        }
    }

    fn not(&self, value: &Code) -> Code {
        Code::compound(format!("!{}", value.nested()))
    }

    fn select(&self, test: &Code, if_true: &Code, if_false: &Code) -> Code {
        Code::compound(format!(
            "if {} {{ {} }} else {{ {} }}",
            test.text, if_true.text, if_false.text
        ))
    }

    fn lookup(&self, table: &Table, indices: &[&Code]) -> Code {
        let index = |index: &&Code| format!("[{} as usize]", index.nested());
        let entry = self.table_name(table) + &indices.iter().map(index).collect::<String>();
        match table.entry_type() {
            Type::U32 => Code::atom(entry),
            _ => Code::compound(entry + " as u32"),
        }
    }

    fn variable(&self, name: &str, _: bool, value: &Code) -> String {
        format!("let {name} = {};", value.text)
    }

    fn definition(&self, function: &Function, statements: &str, result: &Code) -> String {
        let signature = &function.signature;
        let tables: String = function.tables.iter().map(|table| self.table(table)).collect();
        let params =
            signature.params.iter().map(|&(name, ty)| format!("{name}: {}", type_name(ty)));
        let returns = type_name(signature.returns);
        let result = match signature.returns {
            Type::U32 => result.text.clone(),
            _ => format!("{} as {returns}", result.nested()),
        };
        format!(
            "{tables}/// {doc}\n#[inline]\n{ALLOW}\n\
             pub const fn {prefix}_{name}({params}) -> {returns} {{\n\
             {statements}{INDENT}{result}\n}}",
            doc = signature.doc,
            prefix = self.prefix,
            name = signature.name,
            params = params.collect::<Vec<_>>().join(", "),
        )
    }
}
