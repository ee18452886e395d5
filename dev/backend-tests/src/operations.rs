//! Every operation of the IR, printed in one function and run on edge operands.
//!
//! No format's program uses them all, so a printer could be wrong about one until a format does.

use std::sync::{Arc, LazyLock};

use anyhow::{Result, ensure};
use picofloat_codegen::for_tests::{
    self as ir, Builder, Op, Signature, Table, Type, Value, leading_zeros,
};

use crate::function::OPERATION;
use crate::{Backend, Subject};

const EDGES: [u32; 16] = [
    0,
    1,
    2,
    31,
    32,
    0xFF,
    0xFFFF,
    0x1_0000,
    0x3380_0000,
    0x3F80_0000,
    0x3F80_0001,
    0x7FFF_FFFF,
    0x8000_0000,
    0x9E37_79B9,
    0xBF80_0003,
    0xFFFF_FFFF,
];
/// Languages type a literal, and fold it, by rules of their own.
const LITERALS: [u32; 5] = [1, 31, 0x7FFF_FFFF, 0x8000_0000, 0xFFFF_FFFF];
const ENTRIES: [u32; 8] = [0, 1, 0xFF, 0xFFFF, 0x7FFF_FFFF, 0x8000_0000, 0x9E37_79B9, 0xFFFF_FFFF];

/// Lists each operation with its meaning. The match keeps the list complete.
macro_rules! meanings {
    (|$a:ident, $b:ident| $($op:ident => $result:expr,)*) => {
        const OPS: &[Op] = &[$(Op::$op),*];

        fn meaning(op: Op, $a: u32, $b: u32) -> u32 {
            match op {
                $(Op::$op => $result,)*
            }
        }
    };
}

// Each keeps its operands in range as `build` does.
meanings! { |a, b|
    Add => (u64::from(a) + u64::from(b)) as u32,
    Sub => (i64::from(a) - i64::from(b)) as u32,
    Mul => (u64::from(a) * u64::from(b)) as u32,
    Div => a / b.max(1),
    And => a & b,
    Or => a | b,
    Xor => a ^ b,
    Shl => (u64::from(a) << (b % 32)) as u32,
    Shr => a / (1 << (b % 32)),
    Sar => i64::from(a.cast_signed()).div_euclid(1 << (b % 32)) as u32,
    Min => a.min(b),
    Max => a.max(b),
    Less => if a < b { 0xFFFF_FFFF } else { 7 },
    FloatAdd => (f32::from_bits(a & FLOAT_BITS | NORMAL) + f32::from_bits(b & FLOAT_BITS | NORMAL)).to_bits(),
}

/// These keep a float, and any sum of two, from 2^-54 to 4 or at zero.
const FLOAT_BITS: u32 = 0xBFFF_FFFF;
const NORMAL: u32 = 0x3000_0000;

fn build<'b>(op: Op, a: Value<'b>, b: Value<'b>) -> Value<'b> {
    match op {
        Op::Div => a / b.max(1),
        Op::Shl | Op::Shr | Op::Sar => a.binary(op, b & 31),
        Op::Less => a.is_below(b).select(0xFFFF_FFFF, 7),
        Op::FloatAdd => (a & FLOAT_BITS | NORMAL).binary(op, b & FLOAT_BITS | NORMAL),
        _ => a.binary(op, b),
    }
}

/// One expression in `a` and `b`.
#[derive(Clone, Copy, Debug)]
enum Expression {
    /// Each operand is a literal, or else the parameter.
    Binary(Op, Option<u32>, Option<u32>),
    LeadingZeros,
    /// To a function that takes this type and returns it.
    Call(Type),
    Lookup,
    LookupInRows,
}

static EXPRESSIONS: LazyLock<Vec<Expression>> = LazyLock::new(|| {
    let literals = LITERALS.map(|literal| [(Some(literal), None), (None, Some(literal))]);
    let operands = [&[(None, None)], literals.as_flattened()].concat();
    let binary =
        OPS.iter().flat_map(|&op| operands.iter().map(move |&(a, b)| Expression::Binary(op, a, b)));
    let types = [Type::Bool, Type::U8, Type::U16, Type::U32, Type::I32, Type::F32];
    let others = [Expression::LeadingZeros, Expression::Lookup, Expression::LookupInRows];
    binary.chain(types.map(Expression::Call)).chain(others).collect()
});

impl Expression {
    fn build<'b>(self, builder: &'b Builder, a: Value<'b>, b: Value<'b>) -> Value<'b> {
        let table = |name, columns| Table {
            name,
            doc: "Edge values.",
            entries: ENTRIES.into(),
            columns,
            holds_rows: false,
        };
        match self {
            Self::Binary(op, left, right) => {
                let operand =
                    |literal: Option<u32>, param| literal.map_or(param, |c| builder.constant(c));
                build(op, operand(left, a), operand(right, b))
            }
            Self::LeadingZeros => a.max(1).pass_to(leading_zeros()),
            Self::Call(ty) => {
                let name = format!("pass_{ty:?}").to_lowercase().leak();
                let signature = Signature::new(name, &[("value", ty)], ty, "Its argument.");
                let pass = Arc::new(Builder::function(signature, |_, params| params[0]));
                builder.call(&pass, &[a & passed_bits(ty)])
            }
            Self::Lookup => builder.lookup(table("edges", None), None, a & 7),
            Self::LookupInRows => builder.lookup(table("edge_rows", Some(4)), Some(a & 1), b & 3),
        }
    }

    fn meaning(self, a: u32, b: u32) -> u32 {
        match self {
            Self::Binary(op, left, right) => meaning(op, left.unwrap_or(a), right.unwrap_or(b)),
            Self::LeadingZeros => 31 - a.max(1).ilog2(),
            Self::Call(ty) => a & passed_bits(ty),
            Self::Lookup => ENTRIES[a as usize % 8],
            Self::LookupInRows => ENTRIES[a as usize % 2 * 4 + b as usize % 4],
        }
    }
}

/// A language may change a NaN.
fn passed_bits(ty: Type) -> u32 {
    if ty == Type::F32 { FLOAT_BITS } else { ty.max() }
}

/// `operation(index, a, b)`, which gives that one of the expressions.
pub(crate) fn function() -> ir::Function {
    let params = ["index", "a", "b"].map(|name| (name, Type::U32));
    let signature = Signature::new("operation", &params, Type::U32, "One of many expressions.");
    Builder::function(signature, |builder, params| {
        EXPRESSIONS.iter().zip(0..).fold(builder.constant(0), |others, (expression, index)| {
            let value = expression.build(builder, params[1], params[2]);
            params[0].is_below(index).select(others, value).named("result")
        })
    })
}

/// Tries each expression on every edge operand, or pair of them. `subject` must be
/// [`with_operations`](Subject::with_operations).
pub fn check_operations(backend: &mut Backend, subject: &Subject) -> Result<()> {
    let calls = EXPRESSIONS.iter().zip(0..).flat_map(|(expression, index)| {
        let has_literal = matches!(expression, Expression::Binary(_, a, b) if a.or(*b).is_some());
        let pairs = EDGES.into_iter().flat_map(|a| EDGES.map(|b| (a, b)));
        pairs.filter(move |(a, b)| !has_literal || a == b).map(move |(a, b)| [index, a, b])
    });
    let (calls, kind): (Vec<_>, _) = (calls.collect(), backend.kind);
    let output = backend.call(subject, OPERATION, None, calls.as_flattened())?;
    for (call, &[index, a, b]) in calls.iter().enumerate() {
        let expression = EXPRESSIONS[index as usize];
        let (actual, expected) = (output.get(call), expression.meaning(a, b));
        ensure!(
            actual == expected,
            "{kind}: {expression:X?} of {a:#X} and {b:#X} gave {actual:#X}, not {expected:#X}"
        );
    }
    Ok(())
}
