//! WGSL, where every integer is a `u32`. Its `f32` may lose infinities, NaNs and subnormals.

mod interface;
mod kernels;
mod lanes;

use super::Backend;
use crate::ir::{Function, Op, Table, Type};
use crate::part::Part;
use crate::print::{self, Code, INDENT, Language, hex_entry, symbol, table_lines};
use crate::program::{Lowering, float, integers};
use crate::template::fill;
use crate::unit::Unit;

macro_rules! template {
    ($name:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/templates/wgsl/", $name, ".wgsl"))
    };
}
use template;

pub const WGSL: Backend = Backend {
    name: "wgsl",
    extension: "wgsl",
    lowering: Lowering::Selects,
    comment: "//",
    parts: super::gpu::PARTS,
    block_parts: Some(super::gpu::BLOCK_PARTS),
    source,
    kernels: interface::describe,
};

fn source(unit: &Unit) -> String {
    let functions = print::functions(&Wgsl { prefix: unit.prefix.clone() }, &unit.functions);
    let is_dense = unit.has(Part::Packed) && unit.bits() != unit.lane_bits();
    let sections = [
        Some(functions.join("\n\n") + "\n"),
        unit.block.is_none().then(|| words(unit)),
        is_dense.then(|| unit.fill(template!("dense"), &[])),
        unit.has(Part::Dot).then(|| dot(unit)),
        unit.has(Part::Kernels).then(|| kernels::source(unit)),
    ];
    let sections = sections.into_iter().flatten().collect::<Vec<_>>().join("\n");
    unit.fill(template!("file"), &[("sections", sections.trim_end().into())])
}

fn words(unit: &Unit) -> String {
    let (prefix, width) = (&unit.prefix, unit.lane_bits());
    let lanes = || 0..32 / width;
    let codes = lanes().map(|lane| format!("{prefix}_from_f32(values[{lane}])"));
    let value = |lane| {
        let code = lanes::shifted_down("word", lane * width);
        format!("{INDENT}{INDENT}{prefix}_to_f32({code}),\n")
    };
    let values = [
        (
            "encoded",
            lanes::lines(1, [format!("return {};", lanes::pack(codes, width, 1).concat())]),
        ),
        ("decoded", lanes().map(value).collect()),
    ];
    unit.fill(template!("words"), &values)
}

fn dot(unit: &Unit) -> String {
    if let Some(value) = integers::product_unit(unit.format) {
        // A decimal literal may be rounded either way.
        let exponent = (value.to_bits() >> 23).cast_signed() - 127;
        return unit.fill(template!("dot_integers"), &[("exponent", exponent.to_string())]);
    }
    let products = (0..32 / unit.lane_bits()).map(|lane| format!("left[{lane}] * right[{lane}]"));
    unit.fill(template!("dot_floats"), &[("products", products.collect::<Vec<_>>().join(" + "))])
}

pub struct Wgsl {
    pub prefix: String,
}

impl Language for Wgsl {
    fn literal(&self, digits: String) -> Code {
        Code::atom(digits + "u")
    }

    fn to_u32(&self, value: &Code, from: Type) -> Code {
        match from {
            Type::F32 => Code::atom(format!("bitcast<u32>({})", value.text)),
            Type::Bool | Type::I32 | Type::U32 => Code::call("u32", [value]),
            // The program counts on a narrow type to drop the high bits.
            Type::U8 | Type::U16 => {
                Code::compound(format!("{} & 0x{:X}u", value.nested(), from.max()))
            }
        }
    }

    fn to_type(&self, value: &Code, to: Type) -> Code {
        match to {
            Type::F32 => Code::atom(format!("bitcast<f32>({})", value.text)),
            Type::I32 => Code::call("i32", [value]),
            Type::Bool | Type::U8 | Type::U16 | Type::U32 => value.clone(),
        }
    }

    fn prefix(&self) -> &str {
        &self.prefix
    }

    #[deny(clippy::wildcard_enum_match_arm)]
    fn binary(&self, op: Op, a: &Code, b: &Code) -> Code {
        match op {
            Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Less => Code::infix(a, symbol(op), b),
            Op::And | Op::Or | Op::Xor | Op::Shl | Op::Shr => Code::infix(a, symbol(op), b),
            Op::Sar => self.to_u32(&Code::infix(&self.to_type(a, Type::I32), ">>", b), Type::I32),
            Op::Min => Code::call("min", [a, b]),
            Op::Max => Code::call("max", [a, b]),
            Op::FloatAdd => self.to_u32(&self.on_floats(a, "+", b), Type::F32),
        }
    }

    fn select(&self, test: &Code, if_true: &Code, if_false: &Code) -> Code {
        // Bare, a `<` and a later `>` would read as a template's brackets.
        Code::atom(format!("select({}, {}, {})", if_false.text, if_true.text, test.nested()))
    }

    fn variable(&self, name: &str, _: bool, value: &Code) -> String {
        format!("let {name} = {};", value.text)
    }

    fn table(&self, table: &Table) -> String {
        let entry = hex_entry(table);
        let lines = table_lines(table, ["array(", ")"], |value| entry(value) + "u");
        format!("// {}\nconst {} = array(\n{lines});\n\n", table.doc, self.global(table.name))
    }

    fn definition(&self, function: &Function, statements: &str, result: &Code) -> String {
        let type_name = |ty| match ty {
            Type::Bool => "bool",
            Type::F32 => "f32",
            Type::I32 => "i32",
            Type::U8 | Type::U16 | Type::U32 => "u32",
        };
        // The long way, for any operands, stands behind a short cut that takes its name.
        let (name, short_cut) = match function.signature.name {
            float::PRODUCT => ("impl_any_product", concat!("\n\n", template!("product"))),
            float::QUOTIENT => ("impl_any_quotient", concat!("\n\n", template!("quotient"))),
            name => (name, ""),
        };
        format!(
            "{tables}{doc}fn {name}({params}) -> {returns} {{\n\
             {statements}{INDENT}return {result};\n}}{short_cut}",
            tables = print::tables(self, function),
            doc = print::comment(function, "//"),
            name = self.global(name),
            params = print::params(function, |name, ty| format!("{name}: {}", type_name(ty))),
            returns = type_name(function.signature.returns),
            result = result.text,
            short_cut = fill(short_cut.trim_end(), &[("prefix", self.prefix.clone())]),
        )
    }
}
