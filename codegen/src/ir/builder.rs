//! Writing a function with Rust's operators.

use std::cell::RefCell;
use std::sync::Arc;
use std::{array, mem, ops};

use super::{Bounds, Expr, Function, Id, Node, Op, Signature, Table, fold};

#[derive(Default)]
pub struct Builder {
    nodes: RefCell<Vec<Node>>,
    tables: RefCell<Vec<Table>>,
    callees: RefCell<Vec<Arc<Function>>>,
}

impl Builder {
    /// Builds a function from its parameters.
    pub fn function(
        signature: Signature,
        body: impl for<'b> FnOnce(&'b Self, &[Value<'b>]) -> Value<'b>,
    ) -> Function {
        let builder = Self::default();
        let params = signature.params.iter().enumerate();
        let params: Vec<Value<'_>> = params
            .map(|(index, (_, ty))| builder.push(Expr::Param(index)).at_most(ty.max()))
            .collect();
        let result = body(&builder, &params).id;
        let nodes = needed_by(result, builder.nodes.into_inner());
        let (tables, callees) = (builder.tables.into_inner(), builder.callees.into_inner());
        Function { signature, intrinsic: None, tables, callees, nodes }
    }

    pub fn constant(&self, value: u32) -> Value<'_> {
        self.push(Expr::Const(value))
    }

    pub fn lookup(&self, table: Table, row: Option<Value<'_>>, column: Value<'_>) -> Value<'_> {
        let index = self.tables.borrow().len();
        self.tables.borrow_mut().push(table);
        self.push(Expr::Lookup { table: index, row: row.map(|row| row.id), column: column.id })
    }

    pub fn call(&self, function: &Arc<Function>, arguments: &[Value<'_>]) -> Value<'_> {
        let callee = self.callees.borrow().len();
        self.callees.borrow_mut().push(Arc::clone(function));
        let arguments = array::from_fn(|index| arguments.get(index).map(|value| value.id));
        self.push(Expr::Call { callee, arguments }).at_most(function.signature.returns.max())
    }

    /// Adds a node, unless it folds away or is there already.
    fn push(&self, expr: Expr) -> Value<'_> {
        let mut nodes = self.nodes.borrow_mut();
        let bounds = Bounds::of(expr, &nodes, &self.tables.borrow());
        let expr = bounds.constant().map_or(expr, Expr::Const);
        let existing = fold::identity(expr, &nodes)
            .or_else(|| nodes.iter().position(|node| node.expr == expr));
        let id = existing.unwrap_or_else(|| {
            nodes.push(Node { expr, bounds, label: None });
            nodes.len() - 1
        });
        Value { builder: self, id }
    }
}

/// Drops the nodes that `result` does not depend on, and renumbers the rest.
fn needed_by(result: Id, nodes: Vec<Node>) -> Vec<Node> {
    let mut needed = vec![false; nodes.len()];
    needed[result] = true;
    for id in (0..=result).rev() {
        if needed[id] {
            nodes[id].expr.operands().for_each(|operand| needed[operand] = true);
        }
    }
    let kept_before =
        needed.iter().scan(0, |count, &kept| Some(mem::replace(count, *count + Id::from(kept))));
    let kept_before: Vec<Id> = kept_before.collect();
    let new = |id: Id| kept_before[id];
    let renumber = |expr| match expr {
        Expr::Param(_) | Expr::Const(_) => expr,
        Expr::Binary(op, a, b) => Expr::Binary(op, new(a), new(b)),
        Expr::Select { test, if_true, if_false } => {
            Expr::Select { test: new(test), if_true: new(if_true), if_false: new(if_false) }
        }
        Expr::Lookup { table, row, column } => {
            Expr::Lookup { table, row: row.map(new), column: new(column) }
        }
        Expr::Call { callee, arguments } => {
            Expr::Call { callee, arguments: arguments.map(|argument| argument.map(new)) }
        }
    };
    let kept = nodes.into_iter().zip(&needed).filter(|(_, needed)| **needed);
    kept.map(|(node, _)| Node { expr: renumber(node.expr), ..node }).collect()
}

/// A `u32` in the function that is being built.
#[derive(Clone, Copy)]
pub struct Value<'b> {
    builder: &'b Builder,
    id: Id,
}

/// A [`Value`] or a constant.
pub trait Operand<'b>: Copy {
    fn value(self, builder: &'b Builder) -> Value<'b>;
}

impl<'b> Operand<'b> for Value<'b> {
    fn value(self, _: &'b Builder) -> Self {
        self
    }
}

impl<'b> Operand<'b> for u32 {
    fn value(self, builder: &'b Builder) -> Value<'b> {
        builder.constant(self)
    }
}

impl<'b> Value<'b> {
    /// Gives it a variable in printed source, unless it has one. `"name: text"` adds a comment.
    pub fn named(self, label: &'static str) -> Self {
        self.builder.nodes.borrow_mut()[self.id].label.get_or_insert(label);
        self
    }

    /// States a bound that folding cannot see.
    pub fn at_most(self, high: u32) -> Self {
        let bounds = &mut self.builder.nodes.borrow_mut()[self.id].bounds;
        bounds.high = bounds.high.min(high);
        self
    }

    /// A constant in the same function.
    pub fn constant(self, value: u32) -> Self {
        self.builder.constant(value)
    }

    pub fn bounds(self) -> Bounds {
        self.builder.nodes.borrow()[self.id].bounds
    }

    pub fn min(self, other: impl Operand<'b>) -> Self {
        self.binary(Op::Min, other)
    }

    pub fn max(self, other: impl Operand<'b>) -> Self {
        self.binary(Op::Max, other)
    }

    pub fn is_below(self, other: impl Operand<'b>) -> Test<'b> {
        Test { less: self.binary(Op::Less, other), is_negated: false }
    }

    pub fn is_above(self, other: impl Operand<'b>) -> Test<'b> {
        other.value(self.builder).is_below(self)
    }

    /// Calls `function` with this value as its only argument.
    pub fn through(self, function: Function) -> Self {
        self.builder.call(&function.into(), &[self])
    }

    pub fn is_zero(self) -> Test<'b> {
        self.is_below(1)
    }

    pub fn binary(self, op: Op, other: impl Operand<'b>) -> Self {
        let (builder, other) = (self.builder, other.value(self.builder));
        let [left, right] = [self, other].map(|value| builder.nodes.borrow()[value.id].expr);
        let constant = |id: Id| builder.nodes.borrow()[id].bounds.constant();
        match (op, left, right) {
            // Constants gather on the right of an addition, where neighbours merge.
            (Op::Sub, _, Expr::Const(c)) => return self + c.wrapping_neg(),
            (Op::Add | Op::And, Expr::Const(c), _) if constant(other.id).is_none() => {
                return other.binary(op, c);
            }
            (Op::Add, Expr::Binary(Op::Add, id, inner), Expr::Const(c)) => {
                if let Some(inner) = constant(inner) {
                    return Self { builder, id } + inner.wrapping_add(c);
                }
            }
            (Op::Add, _, Expr::Binary(Op::Sub, zero, id)) if constant(zero) == Some(0) => {
                return self - Self { builder, id };
            }
            _ => {}
        }
        builder.push(Expr::Binary(op, self.id, other.id))
    }
}

/// A truth value in the function that is being built.
#[derive(Clone, Copy)]
pub struct Test<'b> {
    less: Value<'b>,
    is_negated: bool,
}

impl<'b> Test<'b> {
    /// Names the comparison, before any `!`.
    pub fn named(self, label: &'static str) -> Self {
        self.less.named(label);
        self
    }

    pub fn select(self, if_true: impl Operand<'b>, if_false: impl Operand<'b>) -> Value<'b> {
        let Value { builder, id: test } = self.less;
        let arms = (if_true.value(builder).id, if_false.value(builder).id);
        let (if_true, if_false) = if self.is_negated { (arms.1, arms.0) } else { arms };
        builder.push(Expr::Select { test, if_true, if_false })
    }
}

impl ops::Not for Test<'_> {
    type Output = Self;

    fn not(self) -> Self {
        Self { is_negated: !self.is_negated, ..self }
    }
}

macro_rules! operators {
    ($($trait:ident::$method:ident => $op:ident,)*) => {$(
        impl<'b, T: Operand<'b>> ops::$trait<T> for Value<'b> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.binary(Op::$op, other)
            }
        }

        impl<'b> ops::$trait<Value<'b>> for u32 {
            type Output = Value<'b>;

            fn $method(self, other: Value<'b>) -> Value<'b> {
                other.builder.constant(self).binary(Op::$op, other)
            }
        }
    )*};
}

operators! {
    Add::add => Add,
    Sub::sub => Sub,
    Mul::mul => Mul,
    Div::div => Div,
    BitAnd::bitand => And,
    BitOr::bitor => Or,
    BitXor::bitxor => Xor,
    Shl::shl => Shl,
    Shr::shr => Shr,
}

impl ops::Not for Value<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self ^ u32::MAX
    }
}
