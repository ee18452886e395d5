//! Python. Its integers never wrap, so a mask does that.

use super::Backend;
use crate::ir::{Function, Op, Table, Type};
use crate::part::Offer;
use crate::print::{self, Code, INDENT, Language, hex_entry, symbol, table_lines};
use crate::program::Lowering;

pub const PYTHON: Backend = Backend {
    name: "python",
    extension: "py",
    lowering: Lowering::Selects,
    comment: "#",
    parts: Offer::NONE,
    block_parts: None,
    source: |unit| {
        let functions = print::functions(&Python { prefix: unit.prefix.clone() }, &unit.functions);
        unit.fill(
            include_str!("../../templates/module.py.in"),
            &[("functions", functions.join("\n\n\n"))],
        )
    },
    kernels: |_| Vec::new(),
};

struct Python {
    prefix: String,
}

impl Language for Python {
    fn to_u32(&self, value: &Code, from: Type) -> Code {
        match from {
            Type::F32 => Code::atom(format!("_{}({})", self.global("bits"), value.text)),
            Type::Bool => Code::call("int", [value]),
            Type::U8 | Type::U16 | Type::U32 | Type::I32 => {
                Code::compound(format!("{} & 0x{:X}", value.nested(), from.max()))
            }
        }
    }

    fn to_type(&self, value: &Code, to: Type) -> Code {
        match to {
            Type::F32 => Code::atom(format!("_{}({})", self.global("float"), value.text)),
            Type::I32 => Code::compound(format!("({} ^ 0x80000000) - 0x80000000", value.nested())),
            Type::Bool | Type::U8 | Type::U16 | Type::U32 => value.clone(),
        }
    }

    fn prefix(&self) -> &str {
        &self.prefix
    }

    fn comment(&self) -> &'static str {
        "#"
    }

    #[deny(clippy::wildcard_enum_match_arm)]
    fn binary(&self, op: Op, a: &Code, b: &Code) -> Code {
        let plain = Code::infix(a, symbol(op), b);
        match op {
            Op::Add | Op::Sub | Op::Mul | Op::Shl => self.to_u32(&plain, Type::U32),
            Op::Div => Code::infix(a, "//", b),
            Op::Sar => self.to_u32(&Code::infix(&self.to_type(a, Type::I32), ">>", b), Type::I32),
            // Linters want the constant on the right.
            Op::Less if a.text.starts_with(|c: char| c.is_ascii_digit()) => Code::infix(b, ">", a),
            Op::Less | Op::And | Op::Or | Op::Xor | Op::Shr => plain,
            Op::Min => Code::call("min", [a, b]),
            Op::Max => Code::call("max", [a, b]),
            Op::FloatAdd => {
                let sum = self.on_floats(a, "+", b).text;
                Code::atom(format!(r#"int.from_bytes(struct.pack("<f", {sum}), "little")"#))
            }
        }
    }

    fn not(&self, value: &Code) -> Code {
        Code::compound(value.nested() + " ^ 0xFFFFFFFF")
    }

    fn select(&self, test: &Code, if_true: &Code, if_false: &Code) -> Code {
        Code::compound(format!("{} if {} else {}", if_true.nested(), test.text, if_false.nested()))
    }

    fn variable(&self, name: &str, _: bool, value: &Code) -> String {
        format!("{name} = {}", value.text)
    }

    fn table(&self, table: &Table) -> String {
        let lines = table_lines(table, ["[", "]"], hex_entry(table));
        format!("# {}\n{} = [\n{lines}]\n\n\n", table.doc, self.global(table.name))
    }

    fn definition(&self, function: &Function, statements: &str, result: &Code) -> String {
        let type_names = |ty| match ty {
            Type::Bool => ("bool", "bool"),
            Type::F32 => ("SupportsFloat", "float"),
            Type::U8 | Type::U16 | Type::U32 | Type::I32 => ("SupportsIndex", "int"),
        };
        // NumPy's integers would wrap, or refuse a wide constant.
        let to_int = function.signature.params.iter().filter_map(|&(name, ty)| {
            let mask = if ty == Type::U32 { " & 0xFFFFFFFF" } else { "" };
            (type_names(ty).1 == "int")
                .then(|| format!("{INDENT}{name} = operator.index({name}){mask}\n"))
        });
        format!(
            "{tables}def {name}({params}) -> {returns}:\n{INDENT}\"\"\"{doc}\"\"\"\n\
             {to_int}{statements}{INDENT}return {result}",
            tables = print::tables(self, function),
            name = self.global(function.signature.name),
            params = print::params(function, |name, ty| format!("{name}: {}", type_names(ty).0)),
            returns = type_names(function.signature.returns).1,
            doc = function.signature.doc,
            to_int = to_int.collect::<String>(),
            result = result.text,
        )
    }
}
