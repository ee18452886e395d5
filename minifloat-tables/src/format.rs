//! The layout of a format, and which of its codes are special.

use core::fmt;
use core::num::FpCategory;

const MAX_BITS: u32 = 19;
const MAX_EXPONENT: i32 = 127;
/// Two bits above `f32`'s smallest step, so that rounding to odd into an `f32` loses nothing.
const MIN_STEP_EXPONENT: i32 = -147;

crate::keyword_enum! {
    /// Which codes are infinities and NaNs.
    Specials {
        /// The top exponent holds infinity and NaNs.
        Ieee = "ieee",
        /// No infinity. The all-ones magnitude is NaN.
        FnNan = "fn_nan",
        /// No infinity and no -0. The code of -0 is NaN.
        Fnuz = "fnuz",
        /// Every code is a number.
        Finite = "finite",
        /// IEEE P3109's extended domain: one NaN, no -0, and infinity above the largest value.
        P3109 = "p3109",
    }
}

/// A legal format: what each code means.
///
/// ```
/// use minifloat_tables::{Format, Specials};
///
/// let e4m3 = Format::builder(4, 3).specials(Specials::FnNan).build()?;
/// assert_eq!((e4m3.bits(), e4m3.bias(), e4m3.max_code()), (8, 7, 0x7E));
/// # Ok::<(), minifloat_tables::FormatError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Format {
    exponent_bits: u8,
    mantissa_bits: u8,
    bias: i16,
    signed: bool,
    specials: Specials,
    has_zero: bool,
}

impl Format {
    /// Starts a signed [`Specials::Ieee`] format with the default bias.
    pub const fn builder(exponent_bits: u32, mantissa_bits: u32) -> FormatBuilder {
        FormatBuilder {
            exponent_bits,
            mantissa_bits,
            bias: None,
            signed: true,
            specials: Specials::Ieee,
            has_zero: true,
        }
    }

    /// `e:2, m:N, finite`, for an `N` that is known to be legal.
    pub(crate) const fn e2(mantissa_bits: u32) -> Self {
        let (mantissa_bits, specials) = (mantissa_bits as u8, Specials::Finite);
        Self { exponent_bits: 2, mantissa_bits, bias: 1, signed: true, specials, has_zero: true }
    }

    /// The width of a code, 2 to 19.
    #[inline]
    pub const fn bits(self) -> u32 {
        self.signed as u32 + self.exponent_bits() + self.mantissa_bits()
    }

    /// The width of the exponent field.
    #[inline]
    pub const fn exponent_bits(self) -> u32 {
        self.exponent_bits as u32
    }

    /// The width of the mantissa field, without the hidden bit.
    #[inline]
    pub const fn mantissa_bits(self) -> u32 {
        self.mantissa_bits as u32
    }

    /// The exponent field of 1.0.
    #[inline]
    pub const fn bias(self) -> i32 {
        self.bias as i32
    }

    /// Whether there is a sign bit.
    #[inline]
    pub const fn is_signed(self) -> bool {
        self.signed
    }

    /// Which codes are infinities and NaNs.
    #[inline]
    pub const fn specials(self) -> Specials {
        self.specials
    }

    /// Whether code 0 is zero. If not, it is the smallest normal value.
    #[inline]
    pub const fn has_zero(self) -> bool {
        self.has_zero
    }

    /// Whether zero has a negative twin.
    #[inline]
    pub const fn has_negative_zero(self) -> bool {
        self.signed && !matches!(self.specials, Specials::Fnuz | Specials::P3109)
    }

    /// The bits that a code uses.
    #[inline]
    pub const fn code_mask(self) -> u32 {
        (1 << self.bits()) - 1
    }

    /// The sign bit, or 0 if there is none.
    #[inline]
    pub const fn sign_mask(self) -> u32 {
        self.code_mask() ^ self.magnitude_mask()
    }

    /// The exponent and mantissa fields.
    #[inline]
    pub const fn magnitude_mask(self) -> u32 {
        (1 << (self.exponent_bits + self.mantissa_bits)) - 1
    }

    /// The mantissa field.
    #[inline]
    pub const fn mantissa_mask(self) -> u32 {
        (1 << self.mantissa_bits) - 1
    }

    /// The code of the largest finite value.
    #[inline]
    pub const fn max_code(self) -> u32 {
        let reserved = match self.specials {
            Specials::Ieee => 1 << self.mantissa_bits,
            Specials::P3109 if !self.signed => 2,
            Specials::P3109 | Specials::FnNan => 1,
            Specials::Fnuz | Specials::Finite => 0,
        };
        self.magnitude_mask().saturating_sub(reserved)
    }

    /// The code of the smallest positive normal value.
    #[inline]
    pub const fn min_normal_code(self) -> u32 {
        (self.has_zero as u32) << self.mantissa_bits
    }

    /// The code of +infinity.
    #[inline]
    pub const fn infinity_code(self) -> Option<u32> {
        match self.specials {
            Specials::Ieee | Specials::P3109 => Some(self.max_code() + 1),
            Specials::FnNan | Specials::Fnuz | Specials::Finite => None,
        }
    }

    /// The code of NaN; where there are several, the positive quiet one with no payload.
    #[inline]
    pub const fn nan_code(self) -> Option<u32> {
        match self.specials {
            Specials::Ieee => Some(self.max_code() + 1 + (1 << (self.mantissa_bits - 1))),
            Specials::FnNan | Specials::Fnuz => Some(self.max_code() + 1),
            Specials::P3109 => Some(self.max_code() + 2),
            Specials::Finite => None,
        }
    }

    /// The smallest normal value is 2 to this power.
    #[inline]
    pub const fn min_exponent(self) -> i32 {
        self.has_zero as i32 - self.bias()
    }

    /// The largest finite value is at least 2 to this power, and less than twice that.
    #[inline]
    pub const fn max_exponent(self) -> i32 {
        (self.max_code() >> self.mantissa_bits) as i32 - self.bias()
    }

    /// What kind of value a code is. Bits above the format's width are ignored.
    #[inline]
    pub const fn classify(self, code: u32) -> FpCategory {
        let magnitude = code & self.magnitude_mask();
        if magnitude > self.max_code() {
            match self.infinity_code() {
                Some(infinity) if infinity == magnitude => FpCategory::Infinite,
                _ => FpCategory::Nan,
            }
        } else if magnitude >= self.min_normal_code() {
            FpCategory::Normal
        } else if magnitude != 0 {
            FpCategory::Subnormal
        } else if code & self.sign_mask() == 0 || self.has_negative_zero() {
            FpCategory::Zero
        } else {
            FpCategory::Nan
        }
    }
}

/// The format's options as a spec writes them: `e:4, m:3, bias:7, fn_nan`.
impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (e, m, bias) = (self.exponent_bits, self.mantissa_bits, self.bias);
        let unsigned = if self.signed { "" } else { "unsigned, " };
        let no_zero = if self.has_zero { "" } else { ", no_zero" };
        write!(f, "e:{e}, m:{m}, bias:{bias}, {unsigned}{}{no_zero}", self.specials)
    }
}

/// The options of a [`Format`], not yet checked.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct FormatBuilder {
    exponent_bits: u32,
    mantissa_bits: u32,
    bias: Option<i32>,
    signed: bool,
    specials: Specials,
    has_zero: bool,
}

impl FormatBuilder {
    /// Replaces the default bias: 2^(e-1) - 1, or 2^(e-1) for `fnuz` and `p3109`.
    pub const fn bias(mut self, bias: i32) -> Self {
        self.bias = Some(bias);
        self
    }

    /// Drops the sign bit.
    pub const fn unsigned(mut self) -> Self {
        self.signed = false;
        self
    }

    /// Chooses the infinities and NaNs.
    pub const fn specials(mut self, specials: Specials) -> Self {
        self.specials = specials;
        self
    }

    /// Makes exponent field 0 normal, so that code 0 is 2^-bias.
    pub const fn no_zero(mut self) -> Self {
        self.has_zero = false;
        self
    }

    /// The format, or the first rule that it breaks.
    pub const fn build(self) -> Result<Format, FormatError> {
        let Self { exponent_bits, mantissa_bits, signed, specials, has_zero, .. } = self;
        if exponent_bits < 1 || exponent_bits > 8 {
            return Err(FormatError::ExponentBits);
        }
        let bits = mantissa_bits.saturating_add(exponent_bits + signed as u32);
        if bits < 2 || bits > MAX_BITS {
            return Err(FormatError::Width { bits });
        }
        if !has_zero && (signed || !matches!(specials, Specials::FnNan | Specials::Finite)) {
            return Err(FormatError::NoZeroConflict);
        }
        match specials {
            Specials::Ieee if mantissa_bits == 0 => return Err(FormatError::IeeeWithoutMantissa),
            Specials::Fnuz if !signed => return Err(FormatError::UnsignedFnuz),
            _ => {}
        }

        let unbiased = Format {
            exponent_bits: exponent_bits as u8,
            mantissa_bits: mantissa_bits as u8,
            bias: 0,
            signed,
            specials,
            has_zero,
        };
        if unbiased.max_code() < unbiased.min_normal_code() {
            return Err(FormatError::NoNormalValue);
        }
        let min = unbiased.max_exponent() - MAX_EXPONENT;
        let max = unbiased.min_exponent() - mantissa_bits as i32 - MIN_STEP_EXPONENT;
        let bias = match (self.bias, specials) {
            (Some(bias), _) => bias,
            (None, Specials::Fnuz | Specials::P3109) => 1 << (exponent_bits - 1),
            (None, _) => (1 << (exponent_bits - 1)) - 1,
        };
        if bias < min || bias > max {
            return Err(FormatError::Bias { bias, min, max });
        }
        Ok(Format { bias: bias as i16, ..unbiased })
    }
}

/// Why some options make no format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum FormatError {
    /// The exponent does not have 1 to 8 bits.
    ExponentBits,
    /// The format does not have 2 to 19 bits.
    Width {
        /// What the fields add up to.
        bits: u32,
    },
    /// `ieee` has no mantissa bit to tell NaN from infinity.
    IeeeWithoutMantissa,
    /// `fnuz` has no sign bit for its NaN.
    UnsignedFnuz,
    /// `no_zero` lacks `unsigned`, or one of `fn_nan` and `finite`.
    NoZeroConflict,
    /// The special codes leave no finite normal value.
    NoNormalValue,
    /// The bias puts a value above `f32`'s range, or a step below 2^-147.
    Bias {
        /// The bias that was given, or the default.
        bias: i32,
        /// The lowest that would work.
        min: i32,
        /// The highest that would work.
        max: i32,
    },
}

impl fmt::Display for FormatError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::ExponentBits => f.write_str("`e` must be 1 to 8"),
            Self::Width { bits } => write!(
                f,
                "sign, `e` and `m` add up to {bits}, but a format has 2 to {MAX_BITS} bits"
            ),
            Self::IeeeWithoutMantissa => f.write_str(
                "`ieee` (the default) needs `m` of 1 or more to tell NaN from infinity; \
                 with `m:0`, use `fn_nan`, `fnuz`, `finite` or `p3109`",
            ),
            Self::UnsignedFnuz => f.write_str(
                "`fnuz` keeps NaN in the code of -0, so it needs a sign; \
                 drop `unsigned`, or use `fn_nan`",
            ),
            Self::NoZeroConflict => {
                f.write_str("`no_zero` needs `unsigned`, with `fn_nan` or `finite`")
            }
            Self::NoNormalValue => f.write_str(
                "the special codes leave no finite normal value; raise `e`, or use `finite`",
            ),
            Self::Bias { bias, min, max } => {
                let fault = if bias < min {
                    "the largest value is above f32's range"
                } else {
                    "the smallest step is below 2^-147"
                };
                write!(f, "with a bias of {bias}, {fault}; use a `bias` from {min} to {max}")
            }
        }
    }
}

impl core::error::Error for FormatError {}
