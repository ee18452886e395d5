//! Correctly rounded `f32` multiplication and division, on bits.
//!
//! A NaN on the left comes through unchanged. Any other NaN result is the positive quiet one.

use minifloat_tables::binary32::{BIAS, INFINITY, MANTISSA_BITS, QUIET_NAN, SIGN};

use super::binades::{normalize, split};
use super::{Arithmetic, round};
use crate::ir::{Builder, Function, Intrinsic, Signature, Type, Value};

/// Added to exponent fields to keep them positive.
const OFFSET: u32 = 512;
/// A working significand has 24 bits, two guard bits and a sticky bit.
const GUARD_BITS: u32 = 3;

type Operation = for<'b> fn(Value<'b>, Value<'b>) -> Value<'b>;

/// The names of [`product`] and [`quotient`], where a target may put an instruction of its own.
pub const PRODUCT: &str = "impl_product";
pub const QUOTIENT: &str = "impl_quotient";

pub fn multiply(arithmetic: Arithmetic) -> Function {
    settle_nan(
        "impl_multiply",
        "The f32 product, on bits.",
        arithmetic,
        Intrinsic::FloatMul,
        product,
    )
}

pub fn divide(arithmetic: Arithmetic) -> Function {
    settle_nan(
        "impl_divide",
        "The f32 quotient, on bits.",
        arithmetic,
        Intrinsic::FloatDiv,
        quotient,
    )
}

pub fn product() -> Function {
    in_integers(PRODUCT, "The f32 product, or any NaN for a NaN.", integer_product)
}

pub fn quotient() -> Function {
    in_integers(QUOTIENT, "The f32 quotient, or any NaN for a NaN.", integer_quotient)
}

fn in_integers(name: &'static str, doc: &'static str, operation: Operation) -> Function {
    Builder::function(signature(name, doc), |_, params| operation(params[0], params[1]))
}

fn settle_nan(
    name: &'static str,
    doc: &'static str,
    arithmetic: Arithmetic,
    intrinsic: Intrinsic,
    portable: fn() -> Function,
) -> Function {
    Builder::function(signature(name, doc), |builder, params| {
        let intrinsic = (arithmetic == Arithmetic::Native).then_some(intrinsic);
        let result = builder.call(&Function { intrinsic, ..portable() }.into(), params);
        let (a, result) = (params[0], result.named("result"));
        let nan = magnitude(a).is_above(INFINITY).select(a, QUIET_NAN);
        magnitude(result).is_above(INFINITY).select(nan, result)
    })
}

fn signature(name: &'static str, doc: &'static str) -> Signature {
    Signature::new(name, &[("a", Type::U32), ("b", Type::U32)], Type::U32, doc)
}

fn integer_product<'b>(a: Value<'b>, b: Value<'b>) -> Value<'b> {
    let [(x, x_field), (y, y_field)] = [a, b].map(normal_parts);
    // 48 bits from halves of 12; the top 28 are kept, with a sticky bit.
    let middle = ((x >> 12) * (y & 0xFFF) + (x & 0xFFF) * (y >> 12)).named("middle");
    let low = ((x & 0xFFF) * (y & 0xFFF) + ((middle & 0xFFF) << 12)).named("low");
    let high = ((x >> 12) * (y >> 12) + (middle >> 12)).named("high");
    let product = (((high << 4) + (low >> 20)) | (low & 0xF_FFFF).min(1)).named("product");
    let carry = (product >> 27).at_most(1).named("carry");
    let field = x_field + y_field + carry - (OFFSET + BIAS as u32);
    let finite = round_and_pack(product >> carry | product & 1, field);

    let (least, most) = (magnitude(a).min(magnitude(b)), magnitude(a).max(magnitude(b)));
    let with_infinity = least.is_zero().select(QUIET_NAN, most);
    let result = most.is_below(INFINITY).select(least.is_zero().select(0, finite), with_infinity);
    result.named("unsigned_result") | (a ^ b) & SIGN
}

fn integer_quotient<'b>(a: Value<'b>, b: Value<'b>) -> Value<'b> {
    let [(x, x_field), (y, y_field)] = [a, b].map(normal_parts);
    let divisor = (y | 1 << MANTISSA_BITS).named("divisor");
    let borrow = x.is_below(divisor).select(1, 0).named("borrow");
    // Long division, as many bits at a time as fit a word.
    let (mut quotient, mut remainder) = (a.constant(0), x << borrow);
    for bits in [7, 8, 8, 2] {
        let dividend = (remainder << bits).named("dividend");
        let digit = (dividend / divisor).named("digit");
        quotient = ((quotient << bits) + digit).named("quotient");
        remainder = dividend - digit * divisor;
    }
    let field = x_field + (OFFSET + BIAS as u32) - y_field - borrow;
    let finite = round_and_pack(quotient << 1 | remainder.named("remainder").min(1), field);

    let (top, bottom) = (magnitude(a), magnitude(b));
    let over_zero = top.is_zero().select(QUIET_NAN, top.max(INFINITY)).named("over_zero");
    let over_number = top.is_below(INFINITY).select(top.is_zero().select(0, finite), top);
    let over_finite = bottom.is_zero().select(over_zero, over_number).named("over_finite");
    let over_infinity = top.is_below(INFINITY).select(0, QUIET_NAN).named("over_infinity");
    let over_special = bottom.is_above(INFINITY).select(QUIET_NAN, over_infinity);
    bottom.is_below(INFINITY).select(over_finite, over_special).named("unsigned_result")
        | (a ^ b) & SIGN
}

fn magnitude(bits: Value<'_>) -> Value<'_> {
    (bits & !SIGN).named("magnitude")
}

/// A significand with its top bit set, unless it is 0, and its exponent field plus [`OFFSET`].
fn normal_parts(bits: Value<'_>) -> (Value<'_>, Value<'_>) {
    let (significand, field) = split(magnitude(bits));
    let (normal, zeros) = normalize(significand, MANTISSA_BITS, MANTISSA_BITS);
    (normal, (field + OFFSET - zeros).named("exponent"))
}

/// The magnitude nearest to a working significand whose exponent field, plus [`OFFSET`], is `field`.
fn round_and_pack<'b>(significand: Value<'b>, field: Value<'b>) -> Value<'b> {
    let normal_field = field.named("exponent").max(OFFSET + 1).named("normal_exponent");
    let shift =
        ((normal_field - field).min(MANTISSA_BITS + 2) + (GUARD_BITS - 1)).named("below_half");
    let rounded = round::to_even(significand.named("unrounded"), shift).named("rounded");
    let binades = (normal_field - (OFFSET + 1)).min(254);
    ((binades << MANTISSA_BITS) + rounded).min(INFINITY).named("finite")
}

#[cfg(test)]
mod tests {
    use std::ops::{Div, Mul};

    use super::*;

    /// Every exponent, with mantissas that are short, long or random: ties and carries are common.
    fn operand(rng: &mut fastrand::Rng) -> u32 {
        let mantissa = match rng.u8(..4) {
            0 => 0,
            1 => rng.u32(..) >> rng.u32(9..32),
            2 => (rng.u32(..) << rng.u32(9..32)) >> 9,
            _ => rng.u32(..) >> 9,
        };
        let field =
            [0, 255, rng.u32(..256), rng.u32(100..154)][rng.usize(..8).min(2 + rng.usize(..2))];
        rng.u32(..) & SIGN | field << MANTISSA_BITS | mantissa
    }

    #[test]
    fn integer_arithmetic_equals_the_fpu() {
        let mut rng = fastrand::Rng::with_seed(754);
        let operations: [(_, fn(f32, f32) -> f32); 2] =
            [(multiply(Arithmetic::Portable), f32::mul), (divide(Arithmetic::Portable), f32::div)];
        for (in_integers, on_the_fpu) in operations {
            for _ in 0..400_000 {
                let operands = [operand(&mut rng), operand(&mut rng)];
                let [a, b] = operands.map(f32::from_bits);
                let expected = match on_the_fpu(a, b) {
                    _ if a.is_nan() => a.to_bits(),
                    result if result.is_nan() => QUIET_NAN,
                    result => result.to_bits(),
                };
                assert_eq!(in_integers.run(&operands), expected, "{operands:X?}");
            }
        }
    }
}
