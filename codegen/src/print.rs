//! Printing a function. Statements and expressions are shaped here; a [`Language`] spells them.

use crate::ir::{Expr, Function, Id, Intrinsic, Op, Table, Type};

pub const INDENT: &str = "    ";
const TABLE_WIDTH: usize = 96;

/// An expression's text, and how tightly it binds.
#[derive(Clone)]
pub struct Code {
    pub text: String,
    binding: Binding,
}

#[derive(Clone, Copy, PartialEq)]
enum Binding {
    Atom,
    Sum,
    Loose,
}

impl Code {
    pub fn atom(text: String) -> Self {
        Self { text, binding: Binding::Atom }
    }

    pub fn compound(text: String) -> Self {
        Self { text, binding: Binding::Loose }
    }

    pub fn call<'c>(name: &str, arguments: impl IntoIterator<Item = &'c Self>) -> Self {
        let arguments: Vec<_> = arguments.into_iter().map(|code| code.text.as_str()).collect();
        Self::atom(format!("{name}({})", arguments.join(", ")))
    }

    pub fn infix(a: &Self, symbol: &str, b: &Self) -> Self {
        let binding = if matches!(symbol, "+" | "-") { Binding::Sum } else { Binding::Loose };
        let is_chain = binding == Binding::Sum && a.binding == Binding::Sum;
        let left = if is_chain { a.text.clone() } else { a.nested() };
        Self { text: format!("{left} {symbol} {}", b.nested()), binding }
    }

    /// Only sums rely on precedence: WGSL forbids most else, and C compilers warn of it.
    pub fn nested(&self) -> String {
        if self.binding == Binding::Atom { self.text.clone() } else { format!("({})", self.text) }
    }
}

pub trait Language {
    /// What every name of the format starts with.
    fn prefix(&self) -> &str;

    fn literal(&self, digits: String) -> Code {
        Code::atom(digits)
    }

    /// A literal that comes first in `op`, or in a selection, and so may have to bring its type.
    fn leading_literal(&self, digits: String, _op: Option<Op>) -> Code {
        self.literal(digits)
    }

    /// What starts a comment.
    fn comment(&self) -> &'static str {
        "//"
    }

    /// Whether min and max spell each operand twice, so that it deserves a variable.
    fn repeats_operands(&self) -> bool {
        false
    }

    /// A value of another type as a `u32`.
    fn to_u32(&self, value: &Code, from: Type) -> Code;

    /// A `u32` that fits another type, as that type.
    fn to_type(&self, value: &Code, to: Type) -> Code;

    /// The full name of one of the format's functions or tables.
    fn global(&self, name: &str) -> String {
        format!("{}_{name}", self.prefix())
    }

    /// Names every operation, with no `_` arm, so that a new one cannot be printed by accident.
    fn binary(&self, op: Op, a: &Code, b: &Code) -> Code;

    fn not(&self, value: &Code) -> Code {
        Code::atom(format!("~{}", value.nested()))
    }

    /// What stands for a call, given its arguments, if the language has an instruction.
    fn intrinsic(&self, _: Intrinsic) -> Option<fn(&[Code]) -> Code> {
        None
    }

    /// An operator on the `f32`s that have these bits.
    fn on_floats(&self, a: &Code, symbol: &str, b: &Code) -> Code {
        let [a, b] = [a, b].map(|bits| self.to_type(bits, Type::F32));
        Code::infix(&a, symbol, &b)
    }

    fn select(&self, test: &Code, if_true: &Code, if_false: &Code) -> Code {
        Code::compound(format!("{} ? {} : {}", test.nested(), if_true.nested(), if_false.nested()))
    }

    fn lookup(&self, table: &Table, indices: &[Code]) -> Code {
        let indices: String = indices.iter().map(|index| format!("[{}]", index.text)).collect();
        Code::atom(self.global(table.name) + &indices)
    }

    fn variable(&self, name: &str, is_test: bool, value: &Code) -> String;

    /// A table's definition, and a blank line.
    fn table(&self, table: &Table) -> String;

    /// The function's tables, then the function around its statements.
    fn definition(&self, function: &Function, statements: &str, result: &Code) -> String;
}

/// Each function once, after those that it calls.
pub fn functions<'f>(
    language: &dyn Language,
    functions: impl IntoIterator<Item = &'f Function>,
) -> Vec<String> {
    fn visit<'f>(language: &dyn Language, function: &'f Function, order: &mut Vec<&'f Function>) {
        let is_known = order.iter().any(|known| known.signature.name == function.signature.name);
        if !is_known && function.intrinsic.and_then(|kind| language.intrinsic(kind)).is_none() {
            function.callees.iter().for_each(|callee| visit(language, callee, order));
            order.push(function);
        }
    }
    let mut order = Vec::new();
    functions.into_iter().for_each(|function| visit(language, function, &mut order));
    order
        .into_iter()
        .map(|function| Printer { language, function, codes: Vec::new() }.print())
        .collect()
}

struct Printer<'a> {
    language: &'a dyn Language,
    function: &'a Function,
    /// Each node so far, and the type that its text has.
    codes: Vec<(Code, Type)>,
}

impl Printer<'_> {
    fn print(mut self) -> String {
        let Function { signature, nodes, .. } = self.function;
        let mut names: Vec<String> =
            signature.params.iter().map(|(name, _)| (*name).into()).collect();
        let mut statements = String::new();
        let mut uses = vec![0; nodes.len()];
        for user in nodes {
            let is_extremum = matches!(user.expr, Expr::Binary(Op::Min | Op::Max, ..));
            let times = if is_extremum && self.language.repeats_operands() { 2 } else { 1 };
            user.expr.operands().for_each(|id| uses[id] += times);
        }
        for (id, node) in nodes.iter().enumerate() {
            self.codes.push(self.expression(node.expr));
            let is_leaf = matches!(node.expr, Expr::Param(_) | Expr::Const(_));
            if !is_leaf && (uses[id] > 1 || (uses[id] == 1 && node.label.is_some())) {
                let label = node.label.unwrap_or("part");
                let (label, note) = label.split_once(": ").unwrap_or((label, ""));
                let name = fresh_name(label, &names);
                if !note.is_empty() {
                    statements += &format!("{INDENT}{} {note}\n", self.language.comment());
                }
                let is_test = matches!(node.expr, Expr::Binary(Op::Less, ..));
                let statement = self.language.variable(&name, is_test, &self.typed(id, Type::U32));
                statements += &format!("{INDENT}{statement}\n");
                self.codes[id] = (Code::atom(name.clone()), Type::U32);
                names.push(name);
            }
        }
        let result = self.typed(nodes.len() - 1, signature.returns);
        self.language.definition(self.function, &statements, &result)
    }

    fn expression(&self, expr: Expr) -> (Code, Type) {
        let Self { language, function, .. } = *self;
        let word = |id| self.typed(id, Type::U32);
        match expr {
            Expr::Param(index) => {
                let (name, ty) = function.signature.params[index];
                (Code::atom(name.to_owned()), ty)
            }
            Expr::Const(value) => (language.literal(digits(value)), Type::U32),
            Expr::Binary(op, a, b) => (self.binary(op, a, b), Type::U32),
            Expr::Select { test, if_true, if_false } => {
                let if_true = self.leading(if_true, None);
                (language.select(&word(test), &if_true, &word(if_false)), Type::U32)
            }
            Expr::Lookup { table, .. } => {
                let (table, indices) = (&function.tables[table], expr.operands().map(word));
                (language.lookup(table, &indices.collect::<Vec<_>>()), table.entry_type())
            }
            Expr::Call { callee, .. } => {
                let Function { signature, intrinsic, .. } = &*function.callees[callee];
                let arguments = expr.operands().zip(&signature.params);
                let arguments: Vec<_> =
                    arguments.map(|(id, param)| self.typed(id, param.1)).collect();
                let call = match intrinsic.and_then(|kind| language.intrinsic(kind)) {
                    Some(spell) => spell(&arguments),
                    None => Code::call(&language.global(signature.name), &arguments),
                };
                (call, signature.returns)
            }
        }
    }

    fn binary(&self, op: Op, a: Id, b: Id) -> Code {
        let (language, left) = (self.language, self.leading(a, Some(op)));
        match (op, self.function.nodes[b].expr) {
            (Op::Xor, Expr::Const(u32::MAX)) => language.not(&left),
            (Op::Add, Expr::Const(c)) if c.cast_signed() < 0 => {
                language.binary(Op::Sub, &left, &language.literal(digits(c.wrapping_neg())))
            }
            (Op::And | Op::Or | Op::Xor, Expr::Const(c @ 10..)) => {
                language.binary(op, &left, &language.literal(format!("0x{c:X}")))
            }
            _ => language.binary(op, &left, &self.typed(b, Type::U32)),
        }
    }

    /// An operand that sets the type of its operation.
    fn leading(&self, id: Id, op: Option<Op>) -> Code {
        match self.function.nodes[id].expr {
            Expr::Const(value) => self.language.leading_literal(digits(value), op),
            _ => self.typed(id, Type::U32),
        }
    }

    fn typed(&self, id: Id, wanted: Type) -> Code {
        match &self.codes[id] {
            (code, ty) if *ty == wanted => code.clone(),
            _ if wanted == Type::Bool => {
                Code::infix(&self.typed(id, Type::U32), "!=", &self.language.literal(digits(0)))
            }
            (code, ty) if wanted == Type::U32 => self.language.to_u32(code, *ty),
            _ => self.language.to_type(&self.typed(id, Type::U32), wanted),
        }
    }
}

fn digits(value: u32) -> String {
    if value < 1024 { value.to_string() } else { format!("0x{value:X}") }
}

fn fresh_name(label: &str, taken: &[String]) -> String {
    let (mut name, mut number) = (label.to_owned(), 1);
    while taken.contains(&name) {
        number += 1;
        name = format!("{label}{number}");
    }
    name
}

/// The operator that the languages share; for min and max, the test that picks the first operand.
pub fn symbol(op: Op) -> &'static str {
    match op {
        Op::Add | Op::FloatAdd => "+",
        Op::Sub => "-",
        Op::Mul => "*",
        Op::Div => "/",
        Op::And => "&",
        Op::Or => "|",
        Op::Xor => "^",
        Op::Shl => "<<",
        Op::Shr | Op::Sar => ">>",
        Op::Less | Op::Min => "<",
        Op::Max => ">",
    }
}

/// A function's parameters, each spelled by `param`.
pub fn params(function: &Function, param: impl Fn(&str, Type) -> String) -> String {
    let params = function.signature.params.iter().map(|&(name, ty)| param(name, ty));
    params.collect::<Vec<_>>().join(", ")
}

/// The parameters that folding left unused, as when every fixed-point value overflows a format.
pub fn unused_params(function: &Function) -> impl Iterator<Item = &'static str> {
    let is_used = |index| function.nodes.iter().any(|node| node.expr == Expr::Param(index));
    let params = function.signature.params.iter().enumerate();
    params.filter(move |&(index, _)| !is_used(index)).map(|(_, &(name, _))| name)
}

/// The `u32` parameters, which a script's caller may pass as signed.
pub fn words(function: &Function) -> impl Iterator<Item = &str> {
    function.signature.params.iter().filter(|(_, ty)| *ty == Type::U32).map(|(name, _)| *name)
}

/// The definitions of a function's tables.
pub fn tables(language: &dyn Language, function: &Function) -> String {
    function.tables.iter().map(|table| language.table(table)).collect()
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
