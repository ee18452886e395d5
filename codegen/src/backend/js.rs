//! JavaScript, as ES5.1. Its bit operators give signed results, which `>>> 0` makes unsigned again.

use super::Backend;
use crate::ir::{Function, Op, Table, Type};
use crate::part::Offer;
use crate::print::{self, Code, INDENT, Language, hex_entry, symbol, table_lines};
use crate::program::Lowering;

pub const JS: Backend = Backend {
    name: "js",
    extension: "js",
    lowering: Lowering::Selects,
    comment: "//",
    parts: Offer::NONE,
    block_parts: None,
    source: |unit| {
        let functions = print::functions(&Js { prefix: unit.prefix.clone() }, &unit.functions);
        unit.fill(
            include_str!("../../templates/script.js"),
            &[("functions", functions.join("\n\n"))],
        )
    },
    kernels: |_| Vec::new(),
};

struct Js {
    prefix: String,
}

fn unsigned(value: &Code) -> Code {
    Code::compound(value.nested() + " >>> 0")
}

impl Language for Js {
    fn to_u32(&self, value: &Code, from: Type) -> Code {
        match from {
            Type::F32 => Code::atom(format!("{}({})", self.global("impl_bits"), value.text)),
            Type::Bool => Code::call("Number", [value]),
            Type::I32 | Type::U32 => unsigned(value),
            Type::U8 | Type::U16 => {
                Code::compound(format!("{} & 0x{:X}", value.nested(), from.max()))
            }
        }
    }

    fn to_type(&self, value: &Code, to: Type) -> Code {
        match to {
            Type::F32 => Code::atom(format!("{}({})", self.global("impl_number"), value.text)),
            Type::I32 => Code::compound(value.nested() + " | 0"),
            Type::Bool | Type::U8 | Type::U16 | Type::U32 => value.clone(),
        }
    }

    fn prefix(&self) -> &str {
        &self.prefix
    }

    #[deny(clippy::wildcard_enum_match_arm)]
    fn binary(&self, op: Op, a: &Code, b: &Code) -> Code {
        match op {
            Op::Less => Code::infix(a, "<", b),
            Op::Shr => Code::infix(a, ">>>", b),
            Op::Add | Op::Sub | Op::Div => unsigned(&Code::infix(a, symbol(op), b)),
            Op::And | Op::Or | Op::Xor | Op::Shl | Op::Sar => {
                unsigned(&Code::infix(a, symbol(op), b))
            }
            // ES5 has no `Math.imul`, and a whole product would lose its low bits.
            Op::Mul => {
                let (a, b) = (a.nested(), b.nested());
                unsigned(&Code::compound(format!(
                    "(({a} >>> 16) * {b} << 16) + ({a} & 0xFFFF) * {b}"
                )))
            }
            Op::Min => Code::call("Math.min", [a, b]),
            Op::Max => Code::call("Math.max", [a, b]),
            // Nor has it `Math.fround`. Veltkamp's splitting rounds to the nearest 24 bits.
            Op::FloatAdd => {
                let round = "(function (x) { var y = x * 0x20000001; return y - (y - x); })";
                self.to_u32(&Code::call(round, [&self.on_floats(a, "+", b)]), Type::F32)
            }
        }
    }

    fn not(&self, value: &Code) -> Code {
        Code::compound(format!("~{} >>> 0", value.nested()))
    }

    fn variable(&self, name: &str, _: bool, value: &Code) -> String {
        format!("var {name} = {};", value.text)
    }

    fn table(&self, table: &Table) -> String {
        let lines = table_lines(table, ["[", "]"], hex_entry(table));
        format!("// {}\nvar {} = [\n{lines}];\n\n", table.doc, self.global(table.name))
    }

    fn definition(&self, function: &Function, statements: &str, result: &Code) -> String {
        let params = function.signature.params.iter();
        format!(
            "{tables}/**\n{doc}{params} * @returns {{number}}\n */\nfunction {name}({names}) {{\n\
             {unsigned}{statements}{INDENT}return {result};\n}}",
            tables = print::tables(self, function),
            doc = print::comment(function, " *"),
            params = params
                .map(|(name, _)| format!(" * @param {{number}} {name}\n"))
                .collect::<String>(),
            name = self.global(function.signature.name),
            names = print::params(function, |name, _| name.to_owned()),
            unsigned = print::words(function)
                .map(|name| format!("{INDENT}{name} >>>= 0;\n"))
                .collect::<String>(),
            result = result.text,
        )
    }
}
