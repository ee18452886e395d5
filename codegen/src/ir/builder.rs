//! Writing a function with Rust's operators.

use std::cell::RefCell;
use std::sync::Arc;
use std::{array, ops};

use super::fold;
use super::function::{Expr, Function, Id, Node, Signature, Table, Type};
use super::op::{Bounds, Op};

/// A constant, and its label in printed source. With an empty label it is printed as a number.
pub type Named = (&'static str, u32);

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
        Function { signature, intrinsic: None, is_helper: false, tables, callees, nodes }
    }

    pub fn constant<'b>(&'b self, value: impl Operand<'b>) -> Value<'b> {
        value.value(self)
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
        let bounds = fold::bounds(expr, &nodes, &self.tables.borrow());
        let constant = bounds.constant().filter(|_| !fold::is_worth_keeping(expr, &nodes));
        let (identity, expr) = (fold::identity(expr, &nodes), constant.map_or(expr, Expr::Const));
        let existing = identity.or_else(|| nodes.iter().position(|node| node.expr == expr));
        let id = existing.unwrap_or_else(|| {
            let label = if let Expr::Named(label, _) = expr { Some(label) } else { None };
            nodes.push(Node { expr, bounds, label });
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
        for operand in nodes[id].expr.operands() {
            needed[operand] |= needed[id];
        }
    }
    let (mut kept, mut new_ids) = (Vec::new(), Vec::new());
    for (mut node, is_needed) in nodes.into_iter().zip(needed) {
        node.expr.operands_mut().for_each(|id| *id = new_ids[*id]);
        new_ids.push(kept.len());
        kept.extend(is_needed.then_some(node));
    }
    kept
}

/// An idiom on `u32`s that is printed once, as a function that is always inlined.
pub struct Helper<const N: usize> {
    pub name: &'static str,
    pub params: [&'static str; N],
    pub doc: &'static str,
    pub body: for<'b> fn([Value<'b>; N]) -> Value<'b>,
}

impl<const N: usize> Helper<N> {
    pub fn function(&self) -> Function {
        let params = self.params.map(|name| (name, Type::U32));
        let signature = Signature::new(self.name, &params, Type::U32, self.doc);
        let function =
            Builder::function(signature, |_, params| (self.body)(array::from_fn(|i| params[i])));
        Function { is_helper: true, ..function }
    }

    /// The result keeps the upper bound that it would have if the body stood here.
    pub fn call<'b>(&self, arguments: [Value<'b>; N]) -> Value<'b> {
        let scratch = Builder::default();
        let params = array::from_fn(|index| scratch.push(Expr::Param(index)));
        for (param, argument) in scratch.nodes.borrow_mut().iter_mut().zip(arguments) {
            param.bounds = argument.bounds();
        }
        let high = (self.body)(params).bounds().high;
        arguments[0].builder.call(&self.function().into(), &arguments).at_most(high)
    }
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
        builder.push(Expr::Const(self))
    }
}

impl<'b> Operand<'b> for Named {
    fn value(self, builder: &'b Builder) -> Value<'b> {
        builder.push(if self.0.is_empty() {
            Expr::Const(self.1)
        } else {
            Expr::Named(self.0, self.1)
        })
    }
}

impl<'b> Value<'b> {
    /// Gives it a variable in printed source, unless it has one. `"name: text"` adds a comment.
    /// A name can be used again once its last value is no longer read.
    pub fn named(self, label: &'static str) -> Self {
        let node = &mut self.builder.nodes.borrow_mut()[self.id];
        if !matches!(node.expr, Expr::Param(_)) && node.bounds.constant().is_none() {
            node.label.get_or_insert(label);
        }
        self
    }

    /// States a bound that folding cannot see.
    pub fn at_most(self, high: u32) -> Self {
        let bounds = &mut self.builder.nodes.borrow_mut()[self.id].bounds;
        bounds.high = bounds.high.min(high);
        self
    }

    /// A constant in the same function.
    pub fn constant(self, value: impl Operand<'b>) -> Self {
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

    pub fn is_below(self, other: impl Operand<'b>) -> Condition<'b> {
        Condition { less: self.binary(Op::Less, other), is_negated: false }
    }

    pub fn is_above(self, other: impl Operand<'b>) -> Condition<'b> {
        other.value(self.builder).is_below(self)
    }

    /// Calls `function` with this value as its only argument.
    pub fn pass_to(self, function: Function) -> Self {
        self.builder.call(&function.into(), &[self])
    }

    pub fn is_zero(self) -> Condition<'b> {
        self.is_below(1)
    }

    pub fn binary(self, op: Op, other: impl Operand<'b>) -> Self {
        let (builder, other) = (self.builder, other.value(self.builder));
        let expr = |id: Id| builder.nodes.borrow()[id].expr;
        // LLVM would not merge these where the first follows a `max`.
        if let (Op::Add, Expr::Binary(Op::Sub, id, taken), Some(added)) =
            (op, expr(self.id), other.bounds().constant())
            && let Expr::Const(taken) = expr(taken)
            && taken > added
        {
            return Self { builder, id } - (taken - added);
        }
        builder.push(Expr::Binary(op, self.id, other.id))
    }
}

/// A truth value in the function that is being built.
#[derive(Clone, Copy)]
pub struct Condition<'b> {
    less: Value<'b>,
    is_negated: bool,
}

impl<'b> Condition<'b> {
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

impl ops::Not for Condition<'_> {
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
