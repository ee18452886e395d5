//! Constant folding. Each value carries bounds, so a step that a format does not need disappears.

use super::function::{Expr, Id, Node, Table};
use super::op::{Bounds, Op, ones_through};

pub fn bounds(expr: Expr, nodes: &[Node], tables: &[Table]) -> Bounds {
    match expr {
        Expr::Param(_) | Expr::Call { .. } => Bounds::ANY,
        Expr::Const(value) | Expr::Named(_, value) => Bounds { low: value, high: value },
        Expr::Binary(op, a, b) => Bounds::of(op, nodes[a].bounds, nodes[b].bounds),
        Expr::Select { if_true, if_false, .. } => {
            let (a, b) = (nodes[if_true].bounds, nodes[if_false].bounds);
            Bounds { low: a.low.min(b.low), high: a.high.max(b.high) }
        }
        Expr::Lookup { table, .. } => Bounds { low: 0, high: tables[table].max_entry() },
    }
}

/// Whether a constant reads better as it stands, like `max_code + 1`, than as a number. WGSL
/// refuses a constant that wraps.
pub fn is_worth_keeping(expr: Expr, nodes: &[Node]) -> bool {
    let is_constant = |id: Id| nodes[id].bounds.constant().is_some();
    let is_number = |id: Id| matches!(nodes[id].expr, Expr::Const(_));
    match expr {
        Expr::Binary(_, a, b) if !(is_constant(a) && is_constant(b)) => false,
        Expr::Binary(Op::Shr, ..) => true,
        Expr::Binary(op @ (Op::Add | Op::Sub | Op::Or | Op::Shl), a, b) => {
            !(is_number(a) && is_number(b))
                && Bounds::stays_small(op, nodes[a].bounds, nodes[b].bounds)
        }
        _ => matches!(expr, Expr::Named(..)),
    }
}

/// The operand that `expr` always equals, if there is one.
pub fn identity(expr: Expr, nodes: &[Node]) -> Option<Id> {
    let bounds = |id: Id| nodes[id].bounds;
    let is_zero = |id: Id| bounds(id).high == 0;
    let keeps_all = |mask: Id, id: Id| {
        bounds(mask).constant().is_some_and(|mask| ones_through(bounds(id).high) & !mask == 0)
    };
    match expr {
        Expr::Binary(op, a, b) => match op {
            Op::Add | Op::Or | Op::Xor if is_zero(a) => Some(b),
            Op::Add | Op::Sub | Op::Or | Op::Xor | Op::Shl | Op::Shr if is_zero(b) => Some(a),
            Op::Mul if bounds(b).constant() == Some(1) => Some(a),
            Op::And if keeps_all(b, a) => Some(a),
            Op::Min if bounds(a).high <= bounds(b).low => Some(a),
            Op::Min if bounds(b).high <= bounds(a).low => Some(b),
            Op::Max if bounds(a).low >= bounds(b).high => Some(a),
            _ => None,
        },
        Expr::Select { test, if_true, if_false } => match bounds(test).constant() {
            Some(0) => Some(if_false),
            Some(_) => Some(if_true),
            None if bounds(if_true).constant().is_some() => {
                (bounds(if_true) == bounds(if_false)).then_some(if_true)
            }
            None => (if_true == if_false).then_some(if_true),
        },
        _ => None,
    }
}
