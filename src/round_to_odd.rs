//! Narrows a wide number to an `f32` that every format rounds as it would the number itself.
//!
//! An inexact result has its last bit set, so it is never mistaken for a tie. A finite number stays
//! finite. Use these to fill a slice of `f32` for [`slice`](mod@crate::slice) or
//! [`block`](crate::block) from text or integers, which a cast would round twice.
//!
//! ```
//! use picofloat::{E4M3, round_to_odd};
//!
//! let text = "1.06250001"; // just above the tie between 1 and 1.125
//! assert_eq!(E4M3::from_f32(round_to_odd::from_str(text)?).to_f32(), 1.125);
//! assert_eq!(E4M3::from_f32(text.parse().unwrap()).to_f32(), 1.0);
//! # Ok::<(), picofloat::ParseError>(())
//! ```

use crate::{ParseError, narrow, text};

/// Narrows an `f64`. One beyond the range of `f32` gives `f32::MAX`, with its sign.
/// A NaN keeps its sign and the top of its payload.
#[inline]
pub const fn from_f64(value: f64) -> f32 {
    narrow::from_f64(value)
}

/// Narrows a signed integer. Magnitudes up to 2^24 are exact.
#[inline]
pub const fn from_i64(value: i64) -> f32 {
    narrow::from_parts(value < 0, value.unsigned_abs(), 0)
}

/// Narrows an unsigned integer. Values up to 2^24 are exact.
#[inline]
pub const fn from_u64(value: u64) -> f32 {
    narrow::from_parts(false, value, 0)
}

/// Narrows a decimal. It accepts the texts that `f32` does, with any number of digits.
#[inline]
pub fn from_str(text: &str) -> Result<f32, ParseError> {
    text::private::parse_to_odd(text)
}
