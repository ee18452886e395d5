//! C, and the C++ of CUDA and HIP.

use super::{Backend, Placeholders};
use crate::Spec;
use crate::ir::{Function, Op, Table, Type};
use crate::print::{self, Code, INDENT, Language, hex_entry, symbol, table_lines};
use crate::program::{Lowering, Program, code_type};

pub const C: Backend = Backend {
    name: "c",
    extension: "h",
    lowering: Lowering::Cpu,
    comment: "//",
    template: include_str!("../../templates/header.h"),
    placeholders: |spec, program| Dialect::new(spec, false).placeholders(spec, program),
};

pub const CUDA: Backend = Backend {
    name: "cuda",
    extension: "cuh",
    lowering: Lowering::Gpu,
    comment: "//",
    template: include_str!("../../templates/gpu.cuh"),
    placeholders: |spec, program| gpu_placeholders(spec, program, ""),
};

pub const HIP: Backend = Backend {
    name: "hip",
    extension: "hip",
    placeholders: |spec, program| {
        gpu_placeholders(spec, program, include_str!("../../templates/includes.hip"))
    },
    ..CUDA
};

fn gpu_placeholders(spec: &Spec, program: &Program, includes: &str) -> Placeholders {
    let mut values = Dialect::new(spec, true).placeholders(spec, program);
    values.push(("includes", includes.to_owned()));
    values
}

pub struct Dialect {
    pub prefix: String,
    /// GPU source spells its types out, because NVRTC has no `<stdint.h>`.
    pub is_gpu: bool,
    /// What starts a function's definition.
    pub qualifiers: &'static str,
}

impl Dialect {
    fn new(spec: &Spec, is_gpu: bool) -> Self {
        let qualifiers = if is_gpu { "PICOFLOAT_FUNCTION" } else { "static inline" };
        Self { prefix: spec.prefix(), is_gpu, qualifiers }
    }

    fn placeholders(&self, spec: &Spec, program: &Program) -> Placeholders {
        vec![
            ("functions", print::functions(self, program.functions())),
            ("code", self.type_name(code_type(spec.format()))),
        ]
    }

    pub fn type_name(&self, ty: Type) -> String {
        match (self.is_gpu, ty) {
            (false, _) => format!("uint{}_t", ty.bits()),
            (true, Type::U8) => "unsigned char".into(),
            (true, Type::U16) => "unsigned short".into(),
            (true, Type::U32) => "unsigned".into(),
        }
    }

    fn cast(&self, ty: Type, value: &str) -> Code {
        Code::atom(format!("({}){value}", self.type_name(ty)))
    }

    fn table(&self, table: &Table) -> String {
        let size = match table.columns {
            Some(columns) => format!("[{}][{columns}]", table.entries.len() / columns),
            None => format!("[{}]", table.entries.len()),
        };
        format!(
            "// {doc}\nstatic const {ty} {prefix}_{name}{size} = {{\n{lines}}};\n\n",
            doc = table.doc,
            ty = self.type_name(table.entry_type()),
            prefix = self.prefix,
            name = table.name,
            lines = table_lines(table, ['{', '}'], hex_entry(table)),
        )
    }
}

impl Language for Dialect {
    fn literal(&self, digits: String) -> Code {
        Code::atom(digits + "u")
    }

    // `int` has 16 bits on some microcontrollers.
    fn typed_literal(&self, digits: String) -> Code {
        if self.is_gpu { self.literal(digits) } else { Code::atom(format!("UINT32_C({digits})")) }
    }

    fn param(&self, function: &Function, index: usize) -> Code {
        match function.signature.params[index] {
            (name, Type::U32) => Code::atom(name.to_owned()),
            (name, _) => self.cast(Type::U32, name),
        }
    }

    fn binary(&self, op: Op, a: &Code, b: &Code) -> Code {
        match op {
            Op::Sar => self.cast(Type::U32, &format!("((int32_t){} >> {})", a.nested(), b.text)),
            Op::Min => Code::atom(format!("picofloat_min({}, {})", a.text, b.text)),
            Op::Max => Code::atom(format!("picofloat_max({}, {})", a.text, b.text)),
            _ => Code::infix(a, symbol(op), b),
        }
    }

    fn select(&self, test: &Code, if_true: &Code, if_false: &Code) -> Code {
        Code::compound(format!("{} ? {} : {}", test.nested(), if_true.nested(), if_false.nested()))
    }

    fn lookup(&self, table: &Table, indices: &[&Code]) -> Code {
        let indices: String = indices.iter().map(|index| format!("[{}]", index.text)).collect();
        let entry = format!("{}_{}{indices}", self.prefix, table.name);
        if table.entry_type() == Type::U32 {
            Code::atom(entry)
        } else {
            self.cast(Type::U32, &entry)
        }
    }

    fn variable(&self, name: &str, is_test: bool, value: &Code) -> String {
        let ty = if is_test { "bool".to_owned() } else { self.type_name(Type::U32) };
        format!("const {ty} {name} = {};", value.text)
    }

    fn definition(&self, function: &Function, statements: &str, result: &Code) -> String {
        let signature = &function.signature;
        let tables: String = function.tables.iter().map(|table| self.table(table)).collect();
        // Host and device code can both read a table only if it is inside the function.
        let (tables, statements) = if self.is_gpu {
            let lines = tables.trim_end().lines().map(|line| format!("{INDENT}{line}\n"));
            (String::new(), lines.collect::<String>() + statements)
        } else {
            (tables, statements.to_owned())
        };
        let params =
            signature.params.iter().map(|&(name, ty)| format!("{} {name}", self.type_name(ty)));
        let result = match signature.returns {
            Type::U32 => result.text.clone(),
            narrow => self.cast(narrow, &result.nested()).text,
        };
        format!(
            "{tables}// {doc}\n{qualifiers} {returns} {prefix}_{name}({params}) {{\n\
             {statements}{INDENT}return {result};\n}}",
            doc = signature.doc,
            qualifiers = self.qualifiers,
            returns = self.type_name(signature.returns),
            prefix = self.prefix,
            name = signature.name,
            params = params.collect::<Vec<_>>().join(", "),
        )
    }
}
