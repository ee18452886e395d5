//! How a value that a format does not hold becomes a code.

use crate::Format;

crate::keyword_enum! {
    /// Which neighbour an inexact value takes.
    Rounding {
        /// The nearer one; at the midpoint, the even code.
        NearestEven = "nearest_even",
        /// The nearer one; at the midpoint, the larger magnitude.
        NearestAway = "nearest_away",
        /// The smaller magnitude.
        TowardZero = "toward_zero",
        /// The one toward +infinity.
        Up = "up",
        /// The one toward -infinity.
        Down = "down",
        /// The odd code.
        Odd = "odd",
    }
}

crate::keyword_enum! {
    /// What becomes of infinity, and of a value that rounds beyond the largest.
    Overflow {
        /// Both give the largest finite value.
        Saturate = "saturate",
        /// Both give infinity, else NaN, else the largest value.
        NoSaturate = "no_saturate",
        /// Overflow saturates; infinity is treated as under [`Overflow::NoSaturate`].
        SaturateFinite = "saturate_finite",
    }
}

crate::keyword_enum! {
    /// What NaN becomes in a format that has none.
    NanTo {
        /// The largest value, with the NaN's sign where the format has one.
        Max = "max",
        /// Code 0.
        Zero = "zero",
    }
}

/// The rounding and overflow rules of an encoder.
///
/// ```
/// use minifloat_tables::{Format, Overflow, Policy, Rounding};
///
/// let e5m2 = Format::builder(5, 2).build()?;
/// let policy = Policy::default_for(e5m2).with_rounding(Rounding::TowardZero);
/// assert_eq!(policy.overflow(), Overflow::NoSaturate);
/// # Ok::<(), minifloat_tables::FormatError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Policy {
    rounding: Rounding,
    overflow: Overflow,
    nan_to: NanTo,
}

impl Policy {
    /// Nearest with ties to even, saturating if the format has no infinity.
    pub const fn default_for(format: Format) -> Self {
        Self {
            rounding: Rounding::NearestEven,
            overflow: match format.infinity_code() {
                Some(_) => Overflow::NoSaturate,
                None => Overflow::Saturate,
            },
            nan_to: NanTo::Max,
        }
    }

    /// The same policy with another rounding mode.
    pub const fn with_rounding(self, rounding: Rounding) -> Self {
        Self { rounding, ..self }
    }

    /// The same policy with another overflow rule.
    pub const fn with_overflow(self, overflow: Overflow) -> Self {
        Self { overflow, ..self }
    }

    /// The same policy with another fate for NaN. Formats that have a NaN ignore it.
    pub const fn with_nan_to(self, nan_to: NanTo) -> Self {
        Self { nan_to, ..self }
    }

    /// The rounding mode.
    pub const fn rounding(self) -> Rounding {
        self.rounding
    }

    /// The overflow rule.
    pub const fn overflow(self) -> Overflow {
        self.overflow
    }

    /// What NaN becomes if the format has none.
    pub const fn nan_to(self) -> NanTo {
        self.nan_to
    }
}
