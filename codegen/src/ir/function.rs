//! A function of the IR, and how to run it.

use std::sync::Arc;

use super::op::{Bounds, Op};

/// A node's place in its function. A node uses only those before it.
pub type Id = usize;

const MAX_PARAMS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    Param(usize),
    Const(u32),
    /// A constant with a label, which no other constant shares.
    Named(&'static str, u32),
    Binary(Op, Id, Id),
    Select {
        test: Id,
        if_true: Id,
        if_false: Id,
    },
    Lookup {
        table: usize,
        row: Option<Id>,
        column: Id,
    },
    Call {
        callee: usize,
        arguments: [Option<Id>; MAX_PARAMS],
    },
}

impl Expr {
    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Id> {
        let operands = match self {
            Self::Param(_) | Self::Const(_) | Self::Named(..) => Default::default(),
            Self::Binary(_, a, b) => [Some(a), Some(b), None, None, None],
            Self::Select { test, if_true, if_false } => {
                [Some(test), Some(if_true), Some(if_false), None, None]
            }
            Self::Lookup { row, column, .. } => [row.as_mut(), Some(column), None, None, None],
            Self::Call { arguments, .. } => arguments.each_mut().map(Option::as_mut),
        };
        operands.into_iter().flatten()
    }

    pub fn operands(mut self) -> Vec<Id> {
        self.operands_mut().map(|id| *id).collect()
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
    /// Whether it is only there for the reader, and must never cost a call.
    pub is_helper: bool,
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
                Expr::Const(value) | Expr::Named(_, value) => value,
                Expr::Binary(op, a, b) => op.apply(values[a], values[b]),
                Expr::Select { test, if_true, if_false } => {
                    values[if values[test] == 0 { if_false } else { if_true }]
                }
                Expr::Lookup { table, row, column } => {
                    let Table { entries, columns, .. } = &self.tables[table];
                    let start = row.map_or(0, |row| values[row] as usize) * columns.unwrap_or(0);
                    entries[start + values[column] as usize]
                }
                Expr::Call { callee, arguments } => {
                    self.callees[callee].run(&arguments.map(|id| id.map_or(0, |id| values[id])))
                }
            };
            debug_assert!((node.bounds.low..=node.bounds.high).contains(&value), "{node:?}");
            values.push(value);
        }
        let result = values[values.len() - 1];
        if self.signature.returns == Type::Bool { result.min(1) } else { result }
    }
}
