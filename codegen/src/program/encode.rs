//! The compact encoder.
//!
//! Read as an integer, an `f32`'s magnitude is already a code with 23 mantissa bits. Once it is
//! rebiased and its subnormals are lined up with the format's, rounding is an add and a shift.

use minifloat_tables::binary32::{INFINITY, MANTISSA_BITS, SIGN};
use minifloat_tables::outcomes::{Outcomes, Side};
use minifloat_tables::{Format, Policy, Rounding};

use super::binades::{Placement, lower, raise};
use super::{code_type, round};
use crate::ir::{Builder, Function, Signature, Test, Type, Value};

/// Shifted right by this much, any significand is less than half a step.
const VANISHING_SHIFT: u32 = MANTISSA_BITS + 2;

pub fn function(format: Format, policy: Policy) -> Function {
    let doc = "The code of the f32 with these bits.";
    let signature = Signature::new("encode", &[("bits", Type::U32)], code_type(format), doc);
    Builder::function(signature, |_, params| encode(format, policy, params[0]))
}

pub fn encode(format: Format, policy: Policy, bits: Value<'_>) -> Value<'_> {
    let encoder = Encoder::new(format, Outcomes::new(format, policy), bits);
    encoder.code(encoder.rounded(policy.rounding()).named("rounded"))
}

pub fn stochastic(format: Format, policy: Policy) -> Function {
    let doc = "The code of the f32 with these bits. The magnitude rounds up if adding `random`, as a\n\
               fraction of a step, carries.";
    let params = [("bits", Type::U32), ("random", Type::U32)];
    let signature = Signature::new("encode_stochastic", &params, code_type(format), doc);
    Builder::function(signature, |_, params| {
        let encoder = Encoder::new(format, Outcomes::stochastic(format, policy), params[0]);
        let (position, shift) = encoder.position(false);
        encoder.code(round::stochastic(position, shift.named("shift"), params[1]).named("rounded"))
    })
}

struct Encoder<'b> {
    format: Format,
    outcomes: Outcomes,
    bits: Value<'b>,
    magnitude: Value<'b>,
    is_negative: Test<'b>,
    is_finite: Test<'b>,
    is_nan: Test<'b>,
}

impl<'b> Encoder<'b> {
    fn new(format: Format, outcomes: Outcomes, bits: Value<'b>) -> Self {
        let magnitude = (bits & !SIGN).named("magnitude");
        Self {
            format,
            outcomes,
            bits,
            magnitude,
            is_negative: bits.is_above(!SIGN).named("is_negative"),
            is_finite: magnitude.is_below(INFINITY).named("is_finite"),
            is_nan: magnitude.is_above(INFINITY).named("is_nan"),
        }
    }

    /// The magnitude's code, as if the codes went on for ever.
    fn rounded(&self, rounding: Rounding) -> Value<'b> {
        let Outcomes { positive, negative, .. } = self.outcomes;
        let can_round_up_far = positive.increment.max(negative.increment) == u32::MAX;
        let (position, shift) = self.position(!can_round_up_far);
        let shift = shift.min(VANISHING_SHIFT).named("shift");
        let rounded = |side: Side| match rounding {
            Rounding::NearestEven if side.increment != u32::MAX => round::to_even(position, shift),
            Rounding::Odd => round::to_odd(position, shift),
            _ => round::by_increment(position, shift, side.increment),
        };
        // Where all negatives share one code, how they round does not matter.
        if negative.increment == positive.increment
            || (negative.last == 0 && negative.zero == negative.overflow)
        {
            rounded(positive)
        } else if matches!(rounding, Rounding::Up | Rounding::Down) {
            let [if_negative, if_positive] =
                [negative, positive].map(|side| round::increment(shift, side.increment));
            (position + self.is_negative.select(if_negative, if_positive)) >> shift
        } else {
            self.is_negative.select(rounded(negative), rounded(positive))
        }
    }

    /// The magnitude as a code in fixed point, and how many fraction bits it has.
    fn position(&self, tiny_values_vanish: bool) -> (Value<'b>, Value<'b>) {
        let Placement { lift, min_field } = Placement::of(self.format);
        let m = self.format.mantissa_bits();
        let lifted = raise(self.magnitude, MANTISSA_BITS, lift).named("lifted");
        let (position, extra_shift) = if self.format.has_zero() {
            let field = (lifted >> MANTISSA_BITS).named("field");
            // Field 0 can pass for a normal binade if all of that would round to zero anyway.
            let is_harmless = tiny_values_vanish && min_field > m + 1;
            let field = if is_harmless { field } else { field.max(1).named("field") };
            lower(lifted, field, MANTISSA_BITS, min_field - 1)
        } else {
            let smallest = min_field << MANTISSA_BITS;
            (lifted.max(smallest) - smallest, lifted.constant(0))
        };
        (position.named("position"), extra_shift + (MANTISSA_BITS - m))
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

        if negative == positive {
            return settle_nan(code);
        }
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
            let nan = payload | self.is_negative.select(negative.nan, positive.nan);
            self.is_nan.select(nan, signed(code).named("code"))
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
