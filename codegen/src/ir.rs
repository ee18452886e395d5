//! The straight-line program: `u32` operations with no branch, which every target prints.

mod builder;
mod fold;
mod lower;

use std::sync::Arc;

pub use builder::{Builder, Test, Value};
pub use fold::Bounds;
pub use lower::to_masks;

/// A node's place in its function. A node uses only those before it.
pub type Id = usize;

const MAX_PARAMS: usize = 5;

/// Arithmetic wraps, comparison is unsigned, and a shift's count is below 32.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Add,
    Sub,
    Mul,
    /// By a divisor that is not 0.
    Div,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    /// A right shift that copies the top bit.
    Sar,
    Min,
    Max,
    /// A truth value, which only `Select` reads.
    Less,
    /// On `f32` bits, rounded to nearest even. The operands and the sum are finite, and flushing
    /// subnormals to zero must change nothing.
    FloatAdd,
}

impl Op {
    pub fn apply(self, a: u32, b: u32) -> u32 {
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::Div => a / b,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Shl => a << b,
            Self::Shr => a >> b,
            Self::Sar => (a.cast_signed() >> b).cast_unsigned(),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Less => u32::from(a < b),
            Self::FloatAdd => (f32::from_bits(a) + f32::from_bits(b)).to_bits(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    Param(usize),
    Const(u32),
    Binary(Op, Id, Id),
    Select { test: Id, if_true: Id, if_false: Id },
    Lookup { table: usize, row: Option<Id>, column: Id },
    Call { callee: usize, arguments: [Option<Id>; MAX_PARAMS] },
}

impl Expr {
    pub fn operands(self) -> impl Iterator<Item = Id> {
        let first = |[a, b, c]: [Option<Id>; 3]| [a, b, c, None, None];
        let operands = match self {
            Self::Param(_) | Self::Const(_) => [None; MAX_PARAMS],
            Self::Binary(_, a, b) => first([Some(a), Some(b), None]),
            Self::Select { test, if_true, if_false } => first([test, if_true, if_false].map(Some)),
            Self::Lookup { row, column, .. } => first([row, Some(column), None]),
            Self::Call { arguments, .. } => arguments,
        };
        operands.into_iter().flatten()
    }
}

#[derive(Clone, Debug)]
pub struct Node {
    pub expr: Expr,
    pub bounds: Bounds,
    /// The variable that holds it in printed source, and after `": "` a comment to print above it.
    pub label: Option<&'static str>,
}

/// How a value crosses a function's boundary or lies in a table. Inside, all is `u32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Bool,
    U8,
    U16,
    U32,
    I32,
    F32,
}

impl Type {
    /// The smallest type that holds `max`.
    pub fn holding(max: u32) -> Self {
        [Self::U8, Self::U16].into_iter().find(|ty| max <= ty.max()).unwrap_or(Self::U32)
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::U8 => 8,
            Self::U16 => 16,
            Self::U32 | Self::I32 | Self::F32 => 32,
        }
    }

    pub fn max(self) -> u32 {
        u32::MAX >> (32 - self.bits())
    }
}

#[derive(Clone, Debug)]
pub struct Table {
    pub name: &'static str,
    pub doc: &'static str,
    /// Row after row.
    pub entries: Vec<u32>,
    /// The length of a row, if it has rows.
    pub columns: Option<usize>,
    /// Whether its entries are the row numbers of another table.
    pub holds_rows: bool,
}

impl Table {
    pub fn max_entry(&self) -> u32 {
        self.entries.iter().copied().max().unwrap_or(0)
    }

    pub fn entry_type(&self) -> Type {
        Type::holding(self.max_entry())
    }
}

#[derive(Clone, Debug)]
pub struct Signature {
    /// What follows the format's prefix.
    pub name: &'static str,
    pub doc: &'static str,
    pub params: Vec<(&'static str, Type)>,
    pub returns: Type,
}

impl Signature {
    pub fn new(
        name: &'static str,
        params: &[(&'static str, Type)],
        returns: Type,
        doc: &'static str,
    ) -> Self {
        Self { name, doc, params: params.to_vec(), returns }
    }
}

/// A function that a language may replace with an instruction. The others print its body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    /// Of a value that is not 0.
    LeadingZeros,
    /// On `f32` bits, in whatever mode the CPU is. Which NaN comes out is up to the target.
    FloatMul,
    FloatDiv,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub signature: Signature,
    pub intrinsic: Option<Intrinsic>,
    pub tables: Vec<Table>,
    pub callees: Vec<Arc<Function>>,
    /// Only nodes that the result needs. The result is the last.
    pub nodes: Vec<Node>,
}

impl Function {
    /// Runs the function as a target would.
    pub fn run(&self, arguments: &[u32]) -> u32 {
        let mut values: Vec<u32> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let value = match node.expr {
                Expr::Param(index) => arguments[index],
                Expr::Const(value) => value,
                Expr::Binary(op, a, b) => op.apply(values[a], values[b]),
                Expr::Select { test, if_true, if_false } => {
                    values[if values[test] == 0 { if_false } else { if_true }]
                }
                Expr::Lookup { table, row, column } => {
                    let Table { entries, columns, .. } = &self.tables[table];
                    let start = row.map_or(0, |row| values[row] as usize) * columns.unwrap_or(0);
                    entries[start + values[column] as usize]
                }
                Expr::Call { callee, .. } => {
                    let arguments: Vec<u32> = node.expr.operands().map(|id| values[id]).collect();
                    self.callees[callee].run(&arguments)
                }
            };
            values.push(value);
        }
        let result = values[values.len() - 1];
        if self.signature.returns == Type::Bool { result.min(1) } else { result }
    }
}
