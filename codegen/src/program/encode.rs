//! The compact encoder.
//!
//! Read as an integer, an `f32`'s magnitude is already a code with 23 mantissa bits. Once it is
//! rebiased and its subnormals are lined up with the format's, rounding is an add and a shift.

use minifloat_tables::binary32::{INFINITY, MANTISSA_BITS, SIGN};
use minifloat_tables::outcomes::Outcomes;
use minifloat_tables::{Format, Policy, Rounding};

use super::binades::{Placement, lower, raise};
use super::code_type;
use crate::ir::{Builder, Function, Signature, Test, Type, Value};

/// Shifted right by this much, any significand is less than half a step.
const VANISHING_SHIFT: u32 = MANTISSA_BITS + 2;

pub fn function(format: Format, policy: Policy) -> Function {
    let signature = Signature {
        name: "encode",
        doc: "The code of the f32 with these bits.",
        params: vec![("bits", Type::U32)],
        returns: code_type(format),
    };
    Builder::function(signature, |_, params| {
        let encoder = Encoder::new(format, policy, params[0]);
        encoder.code(encoder.rounded())
    })
}

struct Encoder<'b> {
    format: Format,
    rounding: Rounding,
    outcomes: Outcomes,
    bits: Value<'b>,
    magnitude: Value<'b>,
    is_negative: Test<'b>,
    is_finite: Test<'b>,
    is_nan: Test<'b>,
}

impl<'b> Encoder<'b> {
    fn new(format: Format, policy: Policy, bits: Value<'b>) -> Self {
        let magnitude = (bits & !SIGN).named("magnitude");
        Self {
            format,
            rounding: policy.rounding(),
            outcomes: Outcomes::new(format, policy),
            bits,
            magnitude,
            is_negative: bits.is_above(!SIGN).named("is_negative"),
            is_finite: magnitude.is_below(INFINITY).named("is_finite"),
            is_nan: magnitude.is_above(INFINITY).named("is_nan"),
        }
    }

    /// The magnitude's code, as if the codes went on for ever.
    fn rounded(&self) -> Value<'b> {
        let (position, shift) = self.position();
        let step = (1 << shift).named("step");
        let is_odd = (position >> shift & 1).named("odd");
        let below_step = |when_negative: bool| {
            // Where all negatives share one code, how they round does not matter.
            let negative = self.outcomes.negative;
            let (on, off) = (step - 1, step & 0);
            let (if_negative, if_positive) = if when_negative { (on, off) } else { (off, on) };
            if negative.last == 0 && negative.zero == negative.overflow {
                if_positive
            } else {
                self.is_negative.select(if_negative, if_positive)
            }
        };
        let biased = match self.rounding {
            Rounding::NearestEven => position + ((step >> 1) - 1) + is_odd,
            Rounding::NearestAway => position + (step >> 1),
            Rounding::Up => position + below_step(false),
            Rounding::Down => position + below_step(true),
            Rounding::Odd => {
                return (position >> shift | (position + (step - 1)) >> shift & 1).named("rounded");
            }
            _ => position,
        };
        (biased >> shift).named("rounded")
    }

    /// The magnitude as a code in fixed point, and how many fraction bits it has.
    fn position(&self) -> (Value<'b>, Value<'b>) {
        let Placement { lift, min_field } = Placement::of(self.format);
        let m = self.format.mantissa_bits();
        let lifted = raise(self.magnitude, MANTISSA_BITS, lift).named("lifted");
        let (position, extra_shift) = if self.format.has_zero() {
            let field = (lifted >> MANTISSA_BITS).named("field");
            // Field 0 can pass for a normal binade if all of that would round to zero anyway.
            let is_nearest = matches!(self.rounding, Rounding::NearestEven | Rounding::NearestAway);
            let vanishes = is_nearest || self.rounding == Rounding::TowardZero;
            let field =
                if vanishes && min_field > m + 1 { field } else { field.max(1).named("field") };
            lower(lifted, field, MANTISSA_BITS, min_field - 1)
        } else {
            let smallest = min_field << MANTISSA_BITS;
            (lifted.max(smallest) - smallest, lifted & 0)
        };
        let shift = (extra_shift + (MANTISSA_BITS - m)).min(VANISHING_SHIFT);
        (position.named("position"), shift.named("shift"))
    }

    /// Gives a rounded magnitude its sign, and settles overflow, infinity and NaN.
    fn code(&self, rounded: Value<'b>) -> Value<'b> {
        let Outcomes { positive, negative, payload_mask, .. } = self.outcomes;
        let format = self.format;
        let code = self.bounded(rounded);
        let payload = self.magnitude >> (MANTISSA_BITS - format.mantissa_bits()) & payload_mask;
        let settle_nan = |code: Value<'b>| {
            // So far a NaN has gone the way of infinity.
            let change = (payload | positive.nan) - positive.infinity;
            (code + self.is_nan.select(change, 0)).named("code")
        };

        if !format.is_signed() {
            let below_zero = rounded.is_zero().select(negative.zero, negative.overflow);
            let below_zero = self.is_finite.select(below_zero, negative.infinity);
            let mut code = self.is_negative.select(below_zero, code).named("code");
            if self.outcomes.zero_is_negative && negative.zero != 0 {
                code = self.magnitude.is_zero().select(negative.zero, code).named("code");
            }
            return self.is_nan.select(payload | positive.nan, code);
        }

        let sign = (self.bits >> 31 << (format.bits() - 1)).named("sign");
        let signed = |code: Value<'b>| {
            code | if negative.zero == 0 { code.is_zero().select(0, sign) } else { sign }
        };
        if negative.nan == positive.nan | format.sign_mask() {
            signed(settle_nan(code))
        } else {
            self.is_nan.select(payload | positive.nan, signed(code).named("code"))
        }
    }

    /// Stops a magnitude at the code that overflow gives, or for infinity at the code that it does.
    fn bounded(&self, rounded: Value<'b>) -> Value<'b> {
        let Outcomes { positive, negative, .. } = self.outcomes;
        let negative_overflow = match self.format.is_signed() {
            true if negative.overflow == positive.infinity | negative.sign => positive.infinity,
            true => positive.last,
            false => positive.overflow,
        };
        let overflow = self.is_negative.select(negative_overflow, positive.overflow);
        let limit = self.is_finite.select(overflow, positive.infinity).named("limit");
        rounded.min(limit).named("code")
    }
}
