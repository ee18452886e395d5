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

crate::keyword_enum! {
    /// A system whose encoding from `f32` a policy can reproduce, NaN codes included.
    Vendor {
        /// NumPy's `astype` with the ml_dtypes package.
        MlDtypes = "ml_dtypes",
        /// PyTorch's `Tensor.to` of a contiguous tensor on the CPU.
        Pytorch = "pytorch",
        /// ONNX's `Cast` with its default attributes, as its reference evaluator runs it.
        Onnx = "onnx",
        /// The constructors of CUDA's types, which below 16 bits saturate.
        Cuda = "cuda",
        /// Those of CUDA's conversions that take `__NV_NOSAT`.
        CudaNosat = "cuda_nosat",
        /// CubeCL's conversions on the host.
        Cubecl = "cubecl",
    }
}

/// Where another system departs from the exact rules. Only [`Policy::like`] sets these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct VendorQuirks {
    pub nan_sign: NanSign,
    pub nan_mantissa: NanMantissa,
    pub negatives: Negatives,
}

/// The sign of the code that a NaN gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum NanSign {
    ByRule,
    Clear,
    Set,
    Flipped,
}

/// The mantissa of the code that a NaN gives in an `ieee` format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum NanMantissa {
    Payload,
    QuietBit,
    AllOnes,
}

/// What a negative input gives in an unsigned format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Negatives {
    ByRule,
    /// The code of its magnitude; in a `no_zero` format, zero then counts as tiny.
    ByMagnitude,
    /// However small it is, it counts as -infinity.
    NeverZero,
}

impl VendorQuirks {
    pub const NONE: Self = Self {
        nan_sign: NanSign::ByRule,
        nan_mantissa: NanMantissa::Payload,
        negatives: Negatives::ByRule,
    };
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
    pub(crate) vendor: Option<Vendor>,
    pub(crate) quirks: VendorQuirks,
    /// Whether `nan_to` was asked for, and so overrides a vendor's sign for it.
    pub(crate) obeys_nan_to: bool,
}

impl Policy {
    /// Nearest with ties to even, saturating if the format has no infinity.
    #[inline]
    pub const fn default_for(format: Format) -> Self {
        Self {
            rounding: Rounding::NearestEven,
            overflow: match format.infinity_code() {
                Some(_) => Overflow::NoSaturate,
                None => Overflow::Saturate,
            },
            nan_to: NanTo::Max,
            vendor: None,
            quirks: VendorQuirks::NONE,
            obeys_nan_to: true,
        }
    }

    /// The same policy with another rounding mode.
    #[inline]
    pub const fn with_rounding(self, rounding: Rounding) -> Self {
        Self { rounding, ..self }
    }

    /// The same policy with another overflow rule.
    #[inline]
    pub const fn with_overflow(self, overflow: Overflow) -> Self {
        Self { overflow, ..self }
    }

    /// The same policy with another fate for NaN. Formats that have a NaN ignore it.
    #[inline]
    pub const fn with_nan_to(self, nan_to: NanTo) -> Self {
        Self { nan_to, obeys_nan_to: true, ..self }
    }

    /// The rounding mode.
    #[inline]
    pub const fn rounding(self) -> Rounding {
        self.rounding
    }

    /// The overflow rule.
    #[inline]
    pub const fn overflow(self) -> Overflow {
        self.overflow
    }

    /// What NaN becomes if the format has none.
    #[inline]
    pub const fn nan_to(self) -> NanTo {
        self.nan_to
    }

    /// The system that [`Policy::like`] was given.
    #[inline]
    pub const fn vendor(self) -> Option<Vendor> {
        self.vendor
    }

    #[inline]
    pub(crate) const fn nan_sign(self, format: Format) -> NanSign {
        if format.nan_code().is_none() && self.obeys_nan_to {
            NanSign::ByRule
        } else {
            self.quirks.nan_sign
        }
    }
}
