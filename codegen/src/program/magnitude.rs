//! The first half of every encoder: lining an input's magnitude up with a format's codes.
//!
//! Read as an integer, an `f32`'s magnitude is already a code with 23 mantissa bits. Once it is
//! rebiased and its subnormals are lined up with the format's, rounding is an add and a shift.

use minifloat_tables::Format;
use minifloat_tables::binary32::{INFINITY, MANTISSA_BITS, SIGN};

use super::binades::{Placement, lower, raise};
use super::fixed;
use crate::ir::{Test, Value};

const POSITION: &str = "position: The code in fixed point, as if the codes went on for ever.";
const SPECIAL_FIELD: u32 = INFINITY >> MANTISSA_BITS;

/// An input without its sign, lined up with the format.
#[derive(Clone, Copy)]
pub struct Magnitude<'b> {
    /// The code in fixed point, as if the codes went on for ever.
    pub position: Value<'b>,
    /// How many fraction bits `position` has.
    pub shift: Value<'b>,
    pub is_zero: Test<'b>,
    pub is_finite: Test<'b>,
    pub is_nan: Test<'b>,
}

impl<'b> Magnitude<'b> {
    pub fn exact(format: Format, bits: Value<'b>) -> Self {
        let Placement { lift, min_field } = Placement::of(format);
        let magnitude = (bits & !SIGN).named("magnitude");
        let lifted = raise(magnitude, MANTISSA_BITS, lift).named("lifted");
        let (position, extra_shift) = if format.has_zero() {
            let field = (lifted >> MANTISSA_BITS).max(1).named("field");
            lower(lifted, field, MANTISSA_BITS, min_field - 1)
        } else {
            let smallest = min_field << MANTISSA_BITS;
            (lifted.max(smallest) - smallest, bits.constant(0))
        };
        Self {
            position: position.named(POSITION),
            shift: extra_shift + (MANTISSA_BITS - format.mantissa_bits()),
            is_zero: magnitude.is_zero().named("is_zero"),
            is_finite: magnitude.is_below(INFINITY).named("is_finite"),
            is_nan: magnitude.is_above(INFINITY).named("is_nan"),
        }
    }

    /// Shorter than [`exact`](Self::exact), for where all of `f32`'s subnormals round to zero: they
    /// can pass for one more normal binade, and there is room to shift the sign out.
    pub fn ignoring_subnormals(format: Format, bits: Value<'b>) -> Self {
        const WIDTH: u32 = MANTISSA_BITS + 1;
        let binades = Placement::of(format).min_field - 1;
        let doubled = (bits << 1).named("doubled: Shift the sign out.");
        let field = (doubled >> WIDTH).named("field");
        let (position, extra_shift) = lower(doubled, field, WIDTH, binades);
        let infinity = (SPECIAL_FIELD - binades) << WIDTH;
        Self {
            position: position.named(POSITION),
            shift: extra_shift + (WIDTH - format.mantissa_bits()),
            is_zero: doubled.is_zero().named("is_zero"),
            is_finite: field.is_below(SPECIAL_FIELD).named("is_finite"),
            is_nan: !(position - 1).is_below(infinity).named("is_number"),
        }
    }

    pub fn fixed(format: Format, value: Value<'b>, fraction_bits: Value<'b>) -> Self {
        let magnitude = fixed::magnitude(value, fraction_bits, format.min_exponent());
        let smallest = u32::from(!format.has_zero()) << MANTISSA_BITS;
        let always = value.constant(0).is_zero();
        Self {
            position: (magnitude.max(smallest) - smallest).named(POSITION),
            shift: value.constant(MANTISSA_BITS - format.mantissa_bits()),
            is_zero: value.is_zero().named("is_zero"),
            is_finite: always,
            is_nan: !always,
        }
    }
}
