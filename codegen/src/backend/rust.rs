//! Rust: `const fn`s that cannot panic, even with overflow checks on.

use super::Backend;
use crate::ir::{Function, Intrinsic, Op, Table, Type};
use crate::part::{Offer, Part};
use crate::print::{self, Code, INDENT, Language, hex_entry, symbol, table_lines, wrap};
use crate::program::{Lowering, float};
use crate::spec::section::avr_refusal;

/// The user's lints are for the user's code, and few programs call every function.
pub const ALLOW: &str = "#[allow(dead_code, clippy::pedantic)]";

pub const RUST: Backend = Backend {
    name: "rust",
    extension: "rs",
    lowering: Lowering::Masks,
    comment: "//",
    parts: Offer {
        default: &[Part::Fixed, Part::Halves, Part::Stochastic, Part::Scaled],
        optional: &[],
    },
    block_parts: None,
    source: |unit| {
        let rust = Rust { prefix: unit.prefix.clone(), section: unit.section.clone() };
        let functions = print::functions(&rust, &unit.functions).join("\n\n");
        unit.fill(include_str!("../../templates/module.rs"), &[("functions", functions)])
    },
    kernels: |_| Vec::new(),
};

pub struct Rust {
    pub prefix: String,
    pub section: Option<String>,
}

fn type_name(ty: Type) -> String {
    match ty {
        Type::I32 => "i32".into(),
        Type::F32 => "f32".into(),
        Type::Bool => "bool".into(),
        Type::U8 | Type::U16 | Type::U32 => format!("u{}", ty.bits()),
    }
}

/// The statements that let the CPU's own instruction stand in for a function, where it can be trusted.
fn shortcut(function: &Function) -> String {
    let operator = match function.signature.name {
        float::PRODUCT => '*',
        float::QUOTIENT => '/',
        _ => return String::new(),
    };
    let lines = [
        "// A CPU that is set to flush subnormals to zero still gets every normal result right.",
        &format!("let native = f32::from_bits(a) {operator} f32::from_bits(b);"),
        "if native.is_normal() {",
        &format!("{INDENT}return native.to_bits();"),
        "}",
    ];
    lines.map(|line| format!("{INDENT}{line}\n")).concat()
}

/// An operator on the `f32`s that have these bits.
fn on_floats(a: &Code, symbol: &str, b: &Code) -> Code {
    Code::atom(format!(
        "(f32::from_bits({}) {symbol} f32::from_bits({})).to_bits()",
        a.text, b.text
    ))
}

impl Rust {
    fn table_name(&self, table: &Table) -> String {
        self.global(table.name).to_ascii_uppercase()
    }
}

impl Language for Rust {
    fn leading_literal(&self, digits: String, op: Option<Op>) -> Code {
        Code::atom(if op == Some(Op::Less) { digits } else { digits + "_u32" })
    }

    fn repeats_operands(&self) -> bool {
        true
    }

    fn to_u32(&self, value: &Code, from: Type) -> Code {
        match from {
            Type::F32 => Code::atom(format!("{}.to_bits()", value.nested())),
            _ => Code::compound(format!("{} as u32", value.nested())),
        }
    }

    fn to_type(&self, value: &Code, to: Type) -> Code {
        match to {
            Type::F32 => Code::atom(format!("f32::from_bits({})", value.text)),
            _ => Code::compound(format!("{} as {}", value.nested(), type_name(to))),
        }
    }

    fn prefix(&self) -> &str {
        &self.prefix
    }

    #[deny(clippy::wildcard_enum_match_arm)]
    fn binary(&self, op: Op, a: &Code, b: &Code) -> Code {
        let method = |name| Code::call(&format!("{}.{name}", a.nested()), [b]);
        let count_is_literal = b.text.parse::<u32>().is_ok();
        match op {
            Op::Add => method("wrapping_add"),
            Op::Sub => method("wrapping_sub"),
            Op::Mul => method("wrapping_mul"),
            Op::Shl if !count_is_literal => method("wrapping_shl"),
            Op::Shr if !count_is_literal => method("wrapping_shr"),
            Op::Shl | Op::Shr | Op::Div | Op::Less => Code::infix(a, symbol(op), b),
            Op::And | Op::Or | Op::Xor => Code::infix(a, symbol(op), b),
            Op::Sar => {
                self.to_u32(&self.binary(Op::Shr, &self.to_type(a, Type::I32), b), Type::I32)
            }
            Op::Min | Op::Max => self.select(&Code::infix(a, symbol(op), b), a, b),
            Op::FloatAdd => on_floats(a, "+", b),
        }
    }

    fn intrinsic(&self, intrinsic: Intrinsic) -> Option<fn(&[Code]) -> Code> {
        Some(match intrinsic {
            Intrinsic::LeadingZeros => |value| Code::atom(value[0].nested() + ".leading_zeros()"),
            Intrinsic::FloatMul => |bits| on_floats(&bits[0], "*", &bits[1]),
            Intrinsic::FloatDiv => |bits| on_floats(&bits[0], "/", &bits[1]),
        })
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

    fn lookup(&self, table: &Table, indices: &[Code]) -> Code {
        let indices = indices.iter().map(|index| format!("[{} as usize]", index.nested()));
        Code::atom(self.table_name(table) + &indices.collect::<String>())
    }

    fn variable(&self, name: &str, _: bool, value: &Code) -> String {
        format!("let {name} = {};", value.text)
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
            table_lines(table, ["[", "]"], |row| format!("{entry_type}::R{row}"))
        } else {
            table_lines(table, ["[", "]"], hex_entry(table))
        };
        let ty = match table.columns {
            Some(columns) => {
                format!("[[{entry_type}; {columns}]; {}]", table.entries.len() / columns)
            }
            None => format!("[{entry_type}; {}]", table.entries.len()),
        };
        let (doc, name) = (table.doc, self.table_name(table));
        let section = self.section.as_ref().map_or(String::new(), |section| {
            format!("#[unsafe(link_section = \"{section}.{}\")]\n", table.name)
        });
        if let Some(why) = self.section.as_deref().and_then(avr_refusal) {
            declaration += &format!("#[cfg(target_arch = \"avr\")]\ncompile_error!({why:?});\n\n");
        }
        format!("{declaration}/// {doc}\n{ALLOW}\n{section}static {name}: {ty} = [\n{lines}];\n\n")
    }

    fn definition(&self, function: &Function, statements: &str, result: &Code) -> String {
        format!(
            "{tables}{doc}#[inline]\n{ALLOW}\npub const fn {name}({params}) -> {returns} {{\n\
             {unused}{shortcut}{statements}{INDENT}{result}\n}}",
            shortcut = shortcut(function),
            unused = print::unused_params(function)
                .map(|name| format!("{INDENT}let _ = {name};\n"))
                .collect::<String>(),
            tables = print::tables(self, function),
            doc = print::comment(function, "///"),
            name = self.global(function.signature.name),
            params = print::params(function, |name, ty| format!("{name}: {}", type_name(ty))),
            returns = type_name(function.signature.returns),
            result = result.text,
        )
    }
}
