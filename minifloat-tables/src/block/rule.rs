//! A block format boiled down to constants, for picofloat's fast paths.
//!
//! The reference does not use these, so a mistake here shows. Not part of the public API.

use super::{Element, ScaleRule};
use crate::binary32::{BIAS, MANTISSA, MANTISSA_BITS};
use crate::{Format, Policy};

/// Added to an `f32`'s exponent field, so that no subnormal and no difference is below 1.
pub const FIELD_OFFSET: u32 = 512;

/// The codes that a search tries, from the one that it starts at. Of a tie, the first wins.
pub const POWER_OFFSETS: [i8; 3] = [0, -1, 1];
pub const TWO_LEVEL_OFFSETS: [i8; 9] = [0, -2, -1, 1, 2, 3, 4, 5, SEARCH_HEADROOM as i8];
/// How many codes a search's tensor scale leaves free above the largest block's.
pub const SEARCH_HEADROOM: u32 = 6;

/// The format and policy that round an element.
///
/// An integer's magnitude is the code of a float whose subnormals and first binade reach 2.
#[inline]
pub const fn rounded_as(element: Element) -> (Format, Policy) {
    match element {
        Element::Float(format, policy) => (format, policy),
        Element::Integer(bits) => {
            let format = Format::e2(bits.wrapping_sub(2));
            (format, Policy::default_for(format))
        }
    }
}

/// The code of the largest element, in the format of [`rounded_as`].
#[inline]
pub const fn max_code(element: Element) -> u32 {
    match element {
        Element::Float(format, _) => format.max_code(),
        Element::Integer(bits) => crate::stream::mask(bits) >> 1,
    }
}

/// Every power-of-two rule adds a constant to `amax`'s bits, and reads off the exponent field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PowerRule {
    /// What carries into the exponent exactly when the rule takes the next power up.
    pub increment: u32,
    /// The exponent field, plus [`FIELD_OFFSET`], that gives code 0.
    pub first_field: u32,
    /// The largest scale's code. The next is NaN.
    pub max_code: u32,
    /// The code for an infinite `amax`.
    pub infinite_code: u32,
}

impl PowerRule {
    #[inline]
    pub const fn new(element: Element, scale: Format, rule: ScaleRule) -> Self {
        let (format, largest) = (rounded_as(element).0, max_code(element));
        let dropped_bits = MANTISSA_BITS - format.mantissa_bits();
        let increment = match rule {
            // A search starts from `Floor`, and `Nvidia` is not for powers of two.
            ScaleRule::Floor | ScaleRule::Search | ScaleRule::Nvidia => 0,
            ScaleRule::Ceil => MANTISSA,
            ScaleRule::Even => 1 << (dropped_bits - 1),
            ScaleRule::Rceil => !(largest << dropped_bits) & MANTISSA,
        };
        let emax = (largest >> format.mantissa_bits()) as i32 - format.bias();
        let first_field = (FIELD_OFFSET as i32 + BIAS + emax + scale.min_exponent()) as u32;
        let (max_code, beyond_f32) =
            (scale.max_code(), (FIELD_OFFSET + 255).saturating_sub(first_field));
        let takes_largest = matches!(rule, ScaleRule::Rceil) || beyond_f32 > max_code;
        let infinite_code = if takes_largest { max_code } else { beyond_f32 };
        Self { increment, first_field, max_code, infinite_code }
    }
}
