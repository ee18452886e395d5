//! What a checked conversion reports.

use core::fmt;

/// Why a value has no code that stands for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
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

/// Why a slice was not converted. Nothing has been written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum SliceError {
    /// The slices differ in length.
    Length {
        /// How many elements the input has.
        input: usize,
        /// How many elements the output has.
        output: usize,
    },
    /// The slice's integers are too narrow for the format's codes.
    Width {
        /// The width of a code.
        format_bits: u32,
        /// The width of the integer.
        integer_bits: u32,
    },
}

impl fmt::Display for SliceError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Length { input, output } => {
                write!(f, "the input has {input} elements, but the output has {output}")
            }
            Self::Width { format_bits, integer_bits } => {
                write!(f, "a code has {format_bits} bits, which a u{integer_bits} cannot hold")
            }
        }
    }
}

impl core::error::Error for SliceError {}
