//! Lowering for CPUs: comparison, selection, min and max become masks.
//!
//! Cortex-M0 and RV32 have no conditional move, so LLVM may compile a selection to a branch. It gets
//! no selection from here, and makes one only of a mask that it recognises: one from a truth value,
//! from `>> 31`, or from a single bit. So each mask is a difference that fits 31 bits, shifted by 30,
//! and no difference is itself a shift, with which that one would merge.
//!
//! One case is left. A format with one exponent bit and no mantissa has a magnitude of a single bit,
//! and LLVM turns that selection back into a mask. Nor does any compiler promise to learn no new
//! pattern, so `cargo xtask firmware branches` inspects the linked code of thousands of specs.

use super::builder::{Builder, Helper, Value};
use super::function::{Expr, Function};
use super::op::{Bounds, Op};

const MASK_SHIFT: u32 = 30;

/// The most low bits that a comparison with a round constant drops. A comparison of the top bit
/// alone would be recognised.
const MAX_DROPPED_BITS: u32 = 23;

const BELOW: Helper<2> = Helper {
    name: "impl_mask_below",
    params: ["a", "b"],
    doc: "All ones if a < b, else 0, for operands below 2^30. A compiler would take a shift by 31\n\
          for a comparison, and might branch.",
    body: |[a, b]| (a - b).binary(Op::Sar, MASK_SHIFT),
};
const BELOW_WIDE: Helper<2> = Helper {
    name: "impl_mask_below_wide",
    params: ["a", "b"],
    doc: "All ones if a < b, else 0, for any operands.",
    body: |[a, b]| BELOW.call([(a >> 2) + BELOW.call([a & 3, b & 3]).named("borrow"), b >> 2]),
};
const ZERO: Helper<1> = Helper {
    name: "impl_mask_zero",
    params: ["value"],
    doc: "All ones if the value is 0, else 0.",
    body: |[value]| BELOW.call([value >> 16 | value & 0xFFFF, value.constant(1)]),
};
const SHIFT_UP: Helper<2> = Helper {
    name: "impl_shift_rounding_up",
    params: ["value", "count"],
    doc: "value / 2^count, rounded up, for a value below 2^31.",
    body: |[value, count]| 0 - (0 - value).binary(Op::Sar, count),
};
const MIN: Helper<2> = Helper {
    name: "impl_min_branchless",
    params: ["a", "b"],
    doc: "The smaller of two values below 2^30.",
    body: |[a, b]| b + ((a - b) & BELOW.call([a, b])),
};
const MAX: Helper<2> = Helper {
    name: "impl_max_branchless",
    params: ["a", "b"],
    doc: "The larger of two values below 2^30.",
    body: |[a, b]| a - ((a - b) & BELOW.call([a, b])),
};
const CLAMP_SHIFT: Helper<1> = Helper {
    name: "impl_clamp_shift",
    params: ["count"],
    doc: "The smaller of a count and 31, in a form that shows the compiler that it is below 32.",
    body: |[count]| (count | BELOW.call([count.constant(31), count])) & 31,
};
const SELECT: Helper<3> = Helper {
    name: "impl_select",
    params: ["mask", "if_set", "if_clear"],
    doc: "One value or the other, by a mask of all ones or of none.",
    body: |[mask, if_set, if_clear]| if_clear ^ ((if_set ^ if_clear) & mask),
};
const ONE_IF: Helper<1> = Helper {
    name: "impl_one_if",
    params: ["mask"],
    doc: "1 for a mask of all ones, and 0 for one of none.",
    body: |[mask]| 0 - mask,
};
const ONE_UNLESS: Helper<1> = Helper {
    name: "impl_one_unless",
    params: ["mask"],
    doc: "0 for a mask of all ones, and 1 for one of none.",
    body: |[mask]| mask + 1,
};

pub fn to_masks(function: &Function) -> Function {
    Builder::function(function.signature.clone(), |builder, params| {
        let mut lowered: Vec<Value<'_>> = Vec::new();
        for node in &function.nodes {
            let operand =
                |id: usize| Operand { value: lowered[id], bounds: function.nodes[id].bounds };
            let value = match node.expr {
                Expr::Param(index) => params[index],
                Expr::Const(value) => builder.constant(value),
                Expr::Named(label, value) => builder.constant((label, value)),
                Expr::Binary(op, a, b) => binary(op, operand(a), operand(b)),
                Expr::Select { test, if_true, if_false } => {
                    select(lowered[test], lowered[if_true], lowered[if_false])
                }
                Expr::Lookup { table, row, column } => {
                    let row = row.map(|row| lowered[row]);
                    builder.lookup(function.tables[table].clone(), row, lowered[column])
                }
                Expr::Call { callee, .. } => {
                    let arguments: Vec<_> =
                        node.expr.operands().into_iter().map(|id| lowered[id]).collect();
                    builder.call(&function.callees[callee], &arguments)
                }
            };
            lowered.push(node.label.map_or(value, |label| value.named(label)));
        }
        lowered[lowered.len() - 1]
    })
}

/// A lowered value, with the bounds that were known before masks hid them.
#[derive(Clone, Copy)]
struct Operand<'b> {
    value: Value<'b>,
    bounds: Bounds,
}

fn binary<'b>(op: Op, a: Operand<'b>, b: Operand<'b>) -> Value<'b> {
    let shortfall = || (a.value - b.value) & is_below(a, b);
    match op {
        Op::Less => is_below(a, b),
        Op::Min if are_narrow(a, b) && b.bounds.constant() == Some(31) => {
            CLAMP_SHIFT.call([a.value])
        }
        Op::Min if are_narrow(a, b) => MIN.call([a.value, b.value]),
        Op::Max if are_narrow(a, b) => MAX.call([a.value, b.value]),
        Op::Min => b.value + shortfall().named("shortfall"),
        Op::Max => a.value - shortfall().named("shortfall"),
        Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor | Op::Shl | Op::Shr | Op::Sar => {
            a.value.binary(op, b.value)
        }
        Op::Div | Op::FloatAdd => {
            unreachable!("on a small core, {op:?} is a routine with branches")
        }
    }
}

fn are_narrow(a: Operand<'_>, b: Operand<'_>) -> bool {
    (a.bounds.high | b.bounds.high) >> MASK_SHIFT == 0
}

/// All ones if `a < b`, else 0.
fn is_below<'b>(a: Operand<'b>, b: Operand<'b>) -> Value<'b> {
    if are_narrow(a, b) {
        return BELOW.call([a.value, b.value]);
    }
    // Wide operands shed their low bits first, at no cost if a constant makes those irrelevant.
    let droppable = |constant: Option<u32>| {
        constant.map(|c| c.trailing_zeros().min(MAX_DROPPED_BITS)).filter(|&bits| bits >= 2)
    };
    let (a_constant, b_constant) = (a.bounds.constant(), b.bounds.constant());
    let b_is_31_bits = b.bounds.high >> 31 == 0;
    let (a, b) = (a.value, b.value);
    if b_constant == Some(1) {
        ZERO.call([a])
    } else if let Some(bits) = droppable(b_constant).or(droppable(a_constant.map(|a| !a))) {
        BELOW.call([a >> bits, b >> bits])
    } else if let Some(bits) =
        droppable(a_constant).filter(|_| b_is_31_bits && a_constant != Some(0))
    {
        BELOW.call([a >> bits, SHIFT_UP.call([b, b.constant(bits)])])
    } else {
        BELOW_WIDE.call([a, b])
    }
}

fn select<'b>(mask: Value<'b>, if_true: Value<'b>, if_false: Value<'b>) -> Value<'b> {
    match (if_true.bounds().constant(), if_false.bounds().constant()) {
        (Some(a), Some(b)) if a == b.wrapping_add(1) => if_false + ONE_IF.call([mask]),
        (Some(a), Some(b)) if b == a.wrapping_add(1) => if_true + ONE_UNLESS.call([mask]),
        (Some(0), _) => if_false & !mask,
        (_, Some(0)) => if_true & mask,
        _ => SELECT.call([mask, if_true, if_false]),
    }
}
