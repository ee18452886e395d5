//! WGSL, where every integer is a `u32`.

use super::{Backend, Placeholders};
use crate::Spec;
use crate::ir::{Function, Op, Table, Type};
use crate::print::{self, Code, INDENT, Language, hex_entry, symbol, table_lines};
use crate::program::{Lowering, Program, code_type};

pub const WGSL: Backend = Backend {
    name: "wgsl",
    extension: "wgsl",
    lowering: Lowering::Gpu,
    comment: "//",
    template: include_str!("../../templates/shader.wgsl"),
    placeholders,
};

fn placeholders(spec: &Spec, program: &Program) -> Placeholders {
    let lane_bits = code_type(spec.format()).bits();
    vec![
        ("functions", print::functions(&Wgsl { prefix: spec.prefix() }, program.functions())),
        ("lane_bits", lane_bits.to_string()),
        ("lanes", (32 / lane_bits).to_string()),
    ]
}

pub struct Wgsl {
    pub prefix: String,
}

impl Wgsl {
    fn table(&self, table: &Table) -> String {
        let entry = hex_entry(table);
        format!(
            "// {doc}\nconst {prefix}_{name} = array<u32, {length}>(\n{lines});\n\n",
            doc = table.doc,
            prefix = self.prefix,
            name = table.name,
            length = table.entries.len(),
            lines = table_lines(table, ['(', ')'], |value| entry(value) + "u"),
        )
    }
}

impl Language for Wgsl {
    fn literal(&self, digits: String) -> Code {
        Code::atom(digits + "u")
    }

    fn typed_literal(&self, digits: String) -> Code {
        self.literal(digits)
    }

    // The program counts on a narrow parameter's type to drop its high bits.
    fn param(&self, function: &Function, index: usize) -> Code {
        match function.signature.params[index] {
            (name, Type::U32) => Code::atom(name.to_owned()),
            (name, narrow) => Code::compound(format!("{name} & 0x{:X}u", narrow.max())),
        }
    }

    fn binary(&self, op: Op, a: &Code, b: &Code) -> Code {
        match op {
            Op::Sar => Code::atom(format!("u32(i32({}) >> {})", a.text, b.nested())),
            Op::Min => Code::atom(format!("min({}, {})", a.text, b.text)),
            Op::Max => Code::atom(format!("max({}, {})", a.text, b.text)),
            _ => Code::infix(a, symbol(op), b),
        }
    }

    fn select(&self, test: &Code, if_true: &Code, if_false: &Code) -> Code {
        // Bare, a `<` and a later `>` would read as a template's brackets.
        Code::atom(format!("select({}, {}, {})", if_false.text, if_true.text, test.nested()))
    }

    fn lookup(&self, table: &Table, indices: &[&Code]) -> Code {
        let indices: String = indices.iter().map(|index| format!("[{}]", index.text)).collect();
        Code::atom(format!("{}_{}{indices}", self.prefix, table.name))
    }

    fn variable(&self, name: &str, _: bool, value: &Code) -> String {
        format!("let {name} = {};", value.text)
    }

    fn definition(&self, function: &Function, statements: &str, result: &Code) -> String {
        let signature = &function.signature;
        let tables: String = function.tables.iter().map(|table| self.table(table)).collect();
        let params = signature.params.iter().map(|(name, _)| format!("{name}: u32"));
        format!(
            "{tables}// {doc}\nfn {prefix}_{name}({params}) -> u32 {{\n\
             {statements}{INDENT}return {result};\n}}",
            doc = signature.doc,
            prefix = self.prefix,
            name = signature.name,
            params = params.collect::<Vec<_>>().join(", "),
            result = result.text,
        )
    }
}
