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

use super::{Bounds, Builder, Expr, Function, Op, Value};

const MASK_SHIFT: u32 = 30;

/// The most low bits that a comparison with a round constant drops. A comparison of the top bit
/// alone would be recognised.
const MAX_DROPPED_BITS: u32 = 23;

pub fn to_masks(function: &Function) -> Function {
    Builder::function(function.signature.clone(), |builder, params| {
        let mut lowered: Vec<Value<'_>> = Vec::new();
        for node in &function.nodes {
            let operand =
                |id: usize| Operand { value: lowered[id], bounds: function.nodes[id].bounds };
            let value = match node.expr {
                Expr::Param(index) => params[index],
                Expr::Const(value) => builder.constant(value),
                Expr::Binary(op, a, b) => binary(op, operand(a), operand(b)),
                Expr::Select { test, if_true, if_false } => {
                    select(lowered[test], lowered[if_true], lowered[if_false])
                }
                Expr::Lookup { table, row, column } => {
                    let row = row.map(|row| lowered[row]);
                    builder.lookup(function.tables[table].clone(), row, lowered[column])
                }
                Expr::Call { callee, .. } => {
                    let arguments: Vec<_> = node.expr.operands().map(|id| lowered[id]).collect();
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
    let shortfall = || {
        let difference = (a.value - b.value).named("difference");
        (difference & is_below(a, b)).named("shortfall")
    };
    match op {
        Op::Less => is_below(a, b),
        // Written so, a shift's count shows the compiler that it is below 32.
        Op::Min if b.bounds.constant() == Some(31) => {
            !((b.value - a.value).named("room") & !is_below(b, a)) & 31
        }
        Op::Min => b.value + shortfall(),
        Op::Max => a.value - shortfall(),
        Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor | Op::Shl | Op::Shr | Op::Sar => {
            a.value.binary(op, b.value)
        }
        Op::Div | Op::FloatAdd => {
            unreachable!("on a small core, {op:?} is a routine with branches")
        }
    }
}

/// All ones if `a < b`, else 0.
fn is_below<'b>(a: Operand<'b>, b: Operand<'b>) -> Value<'b> {
    let mask = |difference: Value<'b>| difference.binary(Op::Sar, MASK_SHIFT);
    if (a.bounds.high | b.bounds.high) >> MASK_SHIFT == 0 {
        return mask(a.value - b.value);
    }
    // Wide operands shed their low bits first, at no cost if a constant makes those irrelevant.
    let droppable = |constant: Option<u32>| {
        constant.map(|c| c.trailing_zeros().min(MAX_DROPPED_BITS)).filter(|&bits| bits >= 2)
    };
    let (a_constant, b_constant) = (a.bounds.constant(), b.bounds.constant());
    let b_is_31_bits = b.bounds.high >> 31 == 0;
    let (a, b) = (a.value, b.value);
    if b_constant == Some(1) {
        mask((a >> 16 | a & 0xFFFF) - 1)
    } else if let Some(bits) = droppable(b_constant).or(droppable(a_constant.map(|a| !a))) {
        mask((a >> bits) - (b >> bits))
    } else if let Some(bits) =
        droppable(a_constant).filter(|_| b_is_31_bits && a_constant != Some(0))
    {
        mask((0 - b).binary(Op::Sar, bits) + (a >> bits))
    } else {
        mask((a >> 2) - (b >> 2) + mask((a & 3) - (b & 3)))
    }
}

fn select<'b>(mask: Value<'b>, if_true: Value<'b>, if_false: Value<'b>) -> Value<'b> {
    match (if_true.bounds().constant(), if_false.bounds().constant()) {
        (Some(a), Some(b)) if a == b.wrapping_add(1) => b - mask,
        (Some(a), Some(b)) if b == a.wrapping_add(1) => mask + b,
        (Some(0), _) => if_false & !mask,
        _ => if_false ^ ((if_true ^ if_false) & mask),
    }
}
