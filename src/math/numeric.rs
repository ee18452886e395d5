//! The `num-traits` feature.

#![allow(missing_docs, reason = "num-traits documents what these serve")]

pub use num_traits;
use num_traits::{AsPrimitive, FloatErrorKind, ParseFloatError, ToPrimitive};

use crate::float_mode::in_default_mode;
use crate::traits::from_code;
use crate::{Minifloat, narrow, order};

/// Takes the type, then those of the traits for which its format has the values.
#[doc(hidden)]
#[macro_export]
macro_rules! __implement_num_traits {
    ($name:ident: $($trait:ident),*) => {
        const _: () = {
            use ::core::option::Option as __Option;
            use $crate::__private::numeric::{self as __work, num_traits as __num};

            impl __num::Bounded for $name {
                $crate::__forward! {
                    min_value() -> Self = Self::MIN;
                    max_value() -> Self = Self::MAX;
                }
            }

            impl __num::ToPrimitive for $name {
                $crate::__forward!(@to to_i64 i64, to_u64 u64, to_i128 i128, to_u128 u128, to_f64 f64);
                $crate::__forward!(to_f32(&self) -> __Option<f32> = __Option::Some(Self::to_f32(*self)););
            }

            impl __num::FromPrimitive for $name {
                $crate::__forward!(@from from_i64 i64, from_u64 u64, from_i128 i128, from_u128 u128, from_f64 f64);
            }

            impl __num::NumCast for $name {
                #[inline]
                fn from<__Number: __num::ToPrimitive>(value: __Number) -> __Option<Self> {
                    __work::round(value)
                }
            }

            impl __num::AsPrimitive<Self> for $name {
                $crate::__forward!(as_(self) -> Self = self;);
            }
            $crate::__implement_num_traits!(@as $name: u8 u16 u32 u64 usize i8 i16 i32 i64 isize f32 f64);
            $crate::__implement_halves!(@as $name: f16 from_f16 to_f16, bf16 from_bf16 to_bf16);

            impl __num::FloatConst for $name {
                $crate::__forward! { @constants
                    E FRAC_1_PI FRAC_1_SQRT_2 FRAC_2_PI FRAC_2_SQRT_PI FRAC_PI_2 FRAC_PI_3 FRAC_PI_4
                    FRAC_PI_6 FRAC_PI_8 LN_10 LN_2 LOG10_2 LOG10_E LOG2_10 LOG2_E PI SQRT_2 TAU
                }
            }

            impl __num::ToBytes for $name {
                type Bytes = [u8; ::core::mem::size_of::<$name>()];
                $crate::__forward! {
                    to_be_bytes(&self) -> Self::Bytes = Self::to_be_bytes(*self);
                    to_le_bytes(&self) -> Self::Bytes = Self::to_le_bytes(*self);
                }
            }

            impl __num::FromBytes for $name {
                type Bytes = [u8; ::core::mem::size_of::<$name>()];
                $crate::__forward! {
                    from_be_bytes(bytes: &Self::Bytes) -> Self = Self::from_be_bytes(*bytes);
                    from_le_bytes(bytes: &Self::Bytes) -> Self = Self::from_le_bytes(*bytes);
                }
            }

            $($crate::__implement_num_traits!(@$trait $name);)*
        };
    };
    (@as $name:ident: $($primitive:ident)*) => {$(
        impl __num::AsPrimitive<$primitive> for $name {
            $crate::__forward!(as_(self) -> $primitive = __work::cast(self.to_f32()););
        }

        impl __num::AsPrimitive<$name> for $primitive {
            $crate::__forward!(as_(self) -> $name = __work::round(self).unwrap_or_default(););
        }
    )*};
    (@Zero $name:ident) => {
        impl __num::Zero for $name {
            $crate::__forward! {
                zero() -> Self = Self::ZERO;
                is_zero(&self) -> bool = !self.to_bool();
            }
        }
    };
    (@One $name:ident) => {
        impl __num::One for $name {
            $crate::__forward!(one() -> Self = __work::one(););
        }
    };
    (@Num $name:ident) => {
        impl __num::Num for $name {
            type FromStrRadixErr = __num::ParseFloatError;
            $crate::__forward! {
                from_str_radix(text: &str, radix: u32) -> ::core::result::Result<Self, __num::ParseFloatError> =
                    __work::parse(text, radix);
            }
        }
    };
    (@Signed $name:ident) => {
        impl __num::Signed for $name {
            $crate::__forward! {
                abs(&self) -> Self = Self::abs(*self);
                abs_sub(&self, other: &Self) -> Self = __work::difference(*self, *other);
                signum(&self) -> Self = Self::signum(*self);
                is_positive(&self) -> bool = self.is_sign_positive();
                is_negative(&self) -> bool = self.is_sign_negative();
            }
        }
    };
    (@Float $name:ident) => {
        impl __num::float::FloatCore for $name {
            $crate::__implement_num_traits!(@core);
        }

        impl __num::Float for $name {
            $crate::__implement_num_traits!(@core);
            $crate::__forward! { @unary Self:
                sqrt exp exp2 ln log2 log10 cbrt sin cos tan asin acos atan exp_m1 ln_1p
                sinh cosh tanh asinh acosh atanh
            }
            $crate::__forward!(@binary powf log hypot atan2 copysign);
            $crate::__forward! {
                mul_add(self, a: Self, b: Self) -> Self = Self::mul_add(self, a, b);
                abs_sub(self, other: Self) -> Self = __work::difference(self, other);
                sin_cos(self) -> (Self, Self) = Self::sin_cos(self);
            }
        }
    };
    (@core) => {
        $crate::__forward! {
            nan() -> Self = Self::NAN;
            /// Infinity; or `MAX` if the format has none, and then `is_infinite` is never true.
            infinity() -> Self = __work::infinity();
            /// -infinity; or `MIN` if the format has none.
            neg_infinity() -> Self = -__work::infinity::<Self>();
            neg_zero() -> Self = -Self::ZERO;
            min_value() -> Self = Self::MIN;
            max_value() -> Self = Self::MAX;
            min_positive_value() -> Self = Self::MIN_POSITIVE;
            epsilon() -> Self = __work::epsilon();
            classify(self) -> ::core::num::FpCategory = Self::classify(self);
            clamp(self, min: Self, max: Self) -> Self = Self::clamp(self, min, max);
            powi(self, exponent: i32) -> Self = Self::powi(self, exponent);
            integer_decode(self) -> (u64, i16, i8) = __num::float::FloatCore::integer_decode(self.to_f32());
        }
        $crate::__forward!(@unary bool: is_nan is_infinite is_finite is_normal is_sign_positive is_sign_negative);
        $crate::__forward!(@unary Self: floor ceil round trunc fract abs signum recip to_degrees to_radians);
        $crate::__forward!(@binary min max);
    };
}

/// Writes a trait's one-line methods.
#[doc(hidden)]
#[macro_export]
macro_rules! __forward {
    ($($(#[$doc:meta])* $method:ident $parameters:tt -> $result:ty = $body:expr;)*) => {$(
        $(#[$doc])*
        #[inline]
        fn $method $parameters -> $result {
            $body
        }
    )*};
    (@unary $result:ty: $($method:ident)*) => {
        $crate::__forward!($($method(self) -> $result = Self::$method(self);)*);
    };
    (@binary $($method:ident)*) => {
        $crate::__forward!($($method(self, other: Self) -> Self = Self::$method(self, other);)*);
    };
    (@constants $($name:ident)*) => {
        $crate::__forward!($($name() -> Self = Self::from_f64(::core::f64::consts::$name);)*);
    };
    (@to $($method:ident $type:ty),*) => {
        $crate::__forward! {$(
            $method(&self) -> __Option<$type> = __num::ToPrimitive::$method(&Self::to_f64(*self));
        )*}
    };
    (@from $($method:ident $type:ty),*) => {
        $crate::__forward!($($method(value: $type) -> __Option<Self> = __work::round(value);)*);
    };
}

/// `value as P`.
#[inline]
pub fn cast<P: Copy + 'static>(value: f32) -> P
where
    f32: AsPrimitive<P>,
{
    in_default_mode(|| value.as_())
}

/// Rounds once, even an integer that is too long for an `f64`.
#[inline]
pub fn round<T: Minifloat>(number: impl ToPrimitive) -> Option<T> {
    let nearest = in_default_mode(|| number.to_f64())?;
    let long = || number.to_u128().or_else(|| Some(number.to_i128()?.unsigned_abs()));
    let may_be_inexact = nearest.abs() >= (1_u64 << f64::MANTISSA_DIGITS) as f64;
    Some(match may_be_inexact.then(long).flatten() {
        Some(magnitude) => {
            let excess = u64::BITS.saturating_sub(magnitude.leading_zeros());
            let kept =
                (magnitude >> excess) as u64 | u64::from(magnitude.trailing_zeros() < excess);
            T::from_f32(narrow::from_parts(nearest < 0.0, kept, excess as i32))
        }
        None => T::from_f64(nearest),
    })
}

/// Refuses all but decimals, since num-traits' own parser is not exact and may panic.
pub fn parse<T: Minifloat>(text: &str, radix: u32) -> Result<T, ParseFloatError> {
    let kind = if text.is_empty() { FloatErrorKind::Empty } else { FloatErrorKind::Invalid };
    text.parse().ok().filter(|_| radix == 10).ok_or(ParseFloatError { kind })
}

/// 1, or the nearest to it that is finite and not zero.
#[inline]
pub fn one<T: Minifloat>() -> T {
    T::from_f32(1.0).min(T::MAX).max(from_code(T::FORMAT.has_zero().into()))
}

#[inline]
pub fn difference<T: Minifloat>(a: T, b: T) -> T {
    if order::compare(a, b).is_some_and(|order| order.is_le()) { from_code(0) } else { a - b }
}

#[inline]
pub fn infinity<T: Minifloat>() -> T {
    T::FORMAT.infinity_code().map_or(T::MAX, from_code)
}

/// The step above 1, or the nearest to it that the format has.
#[inline]
pub fn epsilon<T: Minifloat>() -> T {
    let exponent = T::FORMAT.min_exponent().max(0) - T::FORMAT.mantissa_bits() as i32;
    T::from_f32(narrow::from_parts(false, 1, exponent)).min(T::MAX)
}
