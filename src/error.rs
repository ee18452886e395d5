//! What a checked conversion reports.

use core::fmt;

/// Why a value has no code that stands for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EncodeError {
    /// The value is NaN.
    Nan,
    /// The value is infinite, or rounds to beyond the format's finite values. In an unsigned format
    /// that includes a negative value that does not round to zero.
    Overflow,
}

impl fmt::Display for EncodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Nan => "the value is NaN",
            Self::Overflow => "the value is outside the format's finite range",
        })
    }
}

impl core::error::Error for EncodeError {}
