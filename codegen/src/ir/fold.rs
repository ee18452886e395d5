//! Constant folding. Each value carries bounds, so a step that a format does not need disappears.

use super::{Expr, Id, Node, Op, Table};

/// The least and the greatest that a value can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub low: u32,
    pub high: u32,
}

impl Bounds {
    pub const ANY: Self = Self { low: 0, high: u32::MAX };

    pub fn constant(self) -> Option<u32> {
        (self.low == self.high).then_some(self.low)
    }

    pub(super) fn of(expr: Expr, nodes: &[Node], tables: &[Table]) -> Self {
        match expr {
            Expr::Param(_) | Expr::Call { .. } => Self::ANY,
            Expr::Const(value) => Self { low: value, high: value },
            Expr::Binary(op, a, b) => Self::of_binary(op, nodes[a].bounds, nodes[b].bounds),
            Expr::Select { if_true, if_false, .. } => {
                let (a, b) = (nodes[if_true].bounds, nodes[if_false].bounds);
                Self { low: a.low.min(b.low), high: a.high.max(b.high) }
            }
            Expr::Lookup { table, .. } => Self { low: 0, high: tables[table].max_entry() },
        }
    }

    fn of_binary(op: Op, a: Self, b: Self) -> Self {
        if let (Some(a), Some(b)) = (a.constant(), b.constant()) {
            return Self { low: op.apply(a, b), high: op.apply(a, b) };
        }
        let [a_low, a_high, b_low, b_high] = [a.low, a.high, b.low, b.high].map(i64::from);
        let (least_count, greatest_count) = (b_low.min(31), b_high.min(31));
        let (low, high) = match op {
            Op::Add => (a_low + b_low, a_high + b_high),
            Op::Sub => (a_low - b_high, a_high - b_low),
            Op::Mul | Op::Div | Op::FloatAdd => return Self::ANY,
            Op::And => (0, a_high.min(b_high)),
            Op::Or => (a_low.max(b_low), ones_through(a.high | b.high).into()),
            Op::Xor => (0, ones_through(a.high | b.high).into()),
            Op::Shl => (a_low << least_count, a_high << greatest_count),
            Op::Sar if a.high.cast_signed() < 0 => return Self::ANY,
            Op::Shr | Op::Sar => (a_low >> greatest_count, a_high >> least_count),
            Op::Min => (a_low.min(b_low), a_high.min(b_high)),
            Op::Max => (a_low.max(b_low), a_high.max(b_high)),
            Op::Less => ((a_high < b_low).into(), (a_low < b_high).into()),
        };
        // Wrapping keeps the order if both ends wrap alike.
        if low >> 32 == high >> 32 {
            Self { low: low as u32, high: high as u32 }
        } else {
            Self::ANY
        }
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
            None => (if_true == if_false).then_some(if_true),
        },
        _ => None,
    }
}

/// Every bit up to the highest one of `value`.
fn ones_through(value: u32) -> u32 {
    u32::MAX.unbounded_shr(value.leading_zeros())
}
