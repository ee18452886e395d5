//! The operations: what each gives, and between what bounds.

use minifloat_tables::binary32::{SIGN, narrow, widen};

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
            Self::FloatAdd => float_add(a, b),
        }
    }
}

/// The same in any floating-point mode. An `f64` sum is inexact only far from a tie.
fn float_add(a: u32, b: u32) -> u32 {
    let sum = widen(f32::from_bits(a)) + widen(f32::from_bits(b));
    if sum == 0.0 { a & b & SIGN } else { narrow(sum).to_bits() }
}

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

    pub fn of(op: Op, a: Self, b: Self) -> Self {
        match (a.constant(), b.constant(), Self::before_wrapping(op, a, b)) {
            (Some(a), Some(b), _) => Self { low: op.apply(a, b), high: op.apply(a, b) },
            // Wrapping keeps the order if both ends wrap alike.
            (.., Some((low, high))) if low >> 32 == high >> 32 => {
                Self { low: low as u32, high: high as u32 }
            }
            _ => Self::ANY,
        }
    }

    /// Whether the result is below 2^31 with no wrapping, and so the same in any language's integers.
    pub fn stays_small(op: Op, a: Self, b: Self) -> bool {
        Self::before_wrapping(op, a, b).is_some_and(|(low, high)| low >= 0 && high < 1 << 31)
    }

    fn before_wrapping(op: Op, a: Self, b: Self) -> Option<(i64, i64)> {
        let [a_low, a_high, b_low, b_high] = [a.low, a.high, b.low, b.high].map(i64::from);
        let (least_count, greatest_count) = (b_low.min(31), b_high.min(31));
        Some(match op {
            Op::Add => (a_low + b_low, a_high + b_high),
            Op::Sub => (a_low - b_high, a_high - b_low),
            Op::Mul | Op::Div | Op::FloatAdd => return None,
            Op::And => (0, a_high.min(b_high)),
            Op::Or => (a_low.max(b_low), ones_through(a.high | b.high).into()),
            Op::Xor => (0, ones_through(a.high | b.high).into()),
            Op::Shl => (a_low << least_count, a_high << greatest_count),
            Op::Sar if a.high.cast_signed() < 0 => return None,
            Op::Shr | Op::Sar => (a_low >> greatest_count, a_high >> least_count),
            Op::Min => (a_low.min(b_low), a_high.min(b_high)),
            Op::Max => (a_low.max(b_low), a_high.max(b_high)),
            Op::Less => ((a_high < b_low).into(), (a_low < b_high).into()),
        })
    }
}

/// Every bit up to the highest one of `value`.
pub fn ones_through(value: u32) -> u32 {
    u32::MAX.unbounded_shr(value.leading_zeros())
}
