//! C, and the C++ of CUDA and HIP.

use super::Backend;
use crate::ir::{Function, Op, Table, Type};
use crate::part::{Offer, Part};
use crate::print::{self, Code, INDENT, Language, hex_entry, symbol, table_lines};
use crate::program::{Lowering, float};
use crate::spec::section::avr_refusal;
use crate::unit::Unit;

pub const C: Backend = Backend {
    name: "c",
    extension: "h",
    lowering: Lowering::Masks,
    comment: "//",
    parts: Offer { optional: &[Part::Logic], ..super::rust::RUST.parts },
    block_parts: Some(Offer { default: &[], optional: &[Part::Stochastic] }),
    source,
    kernels: |_| Vec::new(),
};

fn source(unit: &Unit) -> String {
    let (prefix, section) = (unit.prefix.clone(), unit.section.clone());
    let dialect = Dialect { prefix, section, is_gpu: false, qualifiers: "static inline" };
    let tensor = |text: &str| if unit.has_tensor_scale() { text.into() } else { String::new() };
    let values = [
        ("helpers", include_str!("../../templates/helpers.h").into()),
        ("functions", print::functions(&dialect, &unit.functions).join("\n\n")),
        ("code", dialect.type_name(unit.code_type())),
        ("tensor_parameter", tensor(", float tensor_scale")),
        ("tensor_argument", tensor(", picofloat_c_bits(tensor_scale)")),
    ];
    match unit.block {
        None => unit.fill(include_str!("../../templates/header.h"), &values),
        Some(_) => unit.fill(include_str!("../../templates/blocks.h"), &values),
    }
}

pub struct Dialect {
    pub prefix: String,
    pub section: Option<String>,
    /// GPU source spells its types out, because NVRTC has no `<stdint.h>`.
    pub is_gpu: bool,
    /// What starts a function's definition.
    pub qualifiers: &'static str,
}

impl Dialect {
    pub fn type_name(&self, ty: Type) -> String {
        match (self.is_gpu, ty) {
            (_, Type::Bool) => "bool".into(),
            (_, Type::F32) => "float".into(),
            (false, Type::I32) => "int32_t".into(),
            (true, Type::I32) => "int".into(),
            (false, Type::U8 | Type::U16 | Type::U32) => format!("uint{}_t", ty.bits()),
            (true, Type::U8) => "unsigned char".into(),
            (true, Type::U16) => "unsigned short".into(),
            (true, Type::U32) => "unsigned".into(),
        }
    }

    /// C has helpers of its own, so that its headers can share a unit with a GPU's.
    fn helper(&self, name: &str, arguments: &str) -> Code {
        let side = if self.is_gpu { "" } else { "c_" };
        Code::atom(format!("picofloat_{side}{name}({arguments})"))
    }

    fn cast(&self, ty: Type, value: &str) -> Code {
        Code::atom(format!("({}){value}", self.type_name(ty)))
    }

    /// The statements that let a device's own instruction stand in for a function.
    fn shortcut(&self, function: &Function) -> String {
        let helper = match function.signature.name {
            float::PRODUCT if self.is_gpu => "picofloat_multiply",
            float::QUOTIENT if self.is_gpu => "picofloat_divide",
            _ => return String::new(),
        };
        format!(
            "{INDENT}if (float exact = 0.0f; {helper}(a, b, exact)) return picofloat_bits(exact);\n"
        )
    }
}

impl Language for Dialect {
    fn literal(&self, digits: String) -> Code {
        Code::atom(digits + "u")
    }

    // `int` has 16 bits on some microcontrollers.
    fn leading_literal(&self, digits: String, op: Option<Op>) -> Code {
        let is_shifted = !self.is_gpu && matches!(op, Some(Op::Shl | Op::Shr));
        if is_shifted { Code::atom(format!("UINT32_C({digits})")) } else { self.literal(digits) }
    }

    fn to_u32(&self, value: &Code, from: Type) -> Code {
        match from {
            Type::F32 => self.helper("bits", &value.text),
            _ => self.cast(Type::U32, &value.nested()),
        }
    }

    fn to_type(&self, value: &Code, to: Type) -> Code {
        match to {
            Type::F32 => self.helper("float", &value.text),
            _ => self.cast(to, &value.nested()),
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
            Op::Min => self.helper("min", &format!("{}, {}", a.text, b.text)),
            Op::Max => self.helper("max", &format!("{}, {}", a.text, b.text)),
            Op::FloatAdd => self.to_u32(&self.on_floats(a, "+", b), Type::F32),
        }
    }

    fn variable(&self, name: &str, is_test: bool, value: &Code) -> String {
        let ty = if is_test { "bool".to_owned() } else { self.type_name(Type::U32) };
        format!("const {ty} {name} = {};", value.text)
    }

    fn table(&self, table: &Table) -> String {
        let size = match table.columns {
            Some(columns) => format!("[{}][{columns}]", table.entries.len() / columns),
            None => format!("[{}]", table.entries.len()),
        };
        let section = self.section.as_ref().map_or(String::new(), |section| {
            let refusal = avr_refusal(section)
                .map_or(String::new(), |why| format!("#ifdef __AVR__\n#error {why:?}\n#endif\n"));
            format!("{refusal}__attribute__((section(\"{section}.{}\")))\n", table.name)
        });
        format!(
            "// {doc}\n{section}static const {ty} {prefix}_{name}{size} = {{\n{lines}}};\n\n",
            doc = table.doc,
            ty = self.type_name(table.entry_type()),
            prefix = self.prefix,
            name = table.name,
            lines = table_lines(table, ["{", "}"], hex_entry(table)),
        )
    }

    fn definition(&self, function: &Function, statements: &str, result: &Code) -> String {
        let tables = print::tables(self, function);
        // Host and device code can both read a table only if it is inside the function.
        let (tables, statements) = if self.is_gpu {
            let lines = tables.trim_end().lines().map(|line| format!("{INDENT}{line}\n"));
            (String::new(), lines.collect::<String>() + statements)
        } else {
            (tables, statements.to_owned())
        };
        format!(
            "{tables}{doc}{qualifiers} {returns} {name}({params}) {{\n\
             {unused}{shortcut}{statements}{INDENT}return {result};\n}}",
            shortcut = self.shortcut(function),
            unused = print::unused_params(function)
                .map(|name| format!("{INDENT}(void){name};\n"))
                .collect::<String>(),
            doc = print::comment(function, "//"),
            qualifiers = self.qualifiers,
            returns = self.type_name(function.signature.returns),
            name = self.global(function.signature.name),
            params = print::params(function, |name, ty| format!("{} {name}", self.type_name(ty))),
            result = result.text,
        )
    }
}
