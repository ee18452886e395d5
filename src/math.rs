//! The `libm` feature: the functions that are computed in `f64`, and then rounded.

#[cfg(feature = "num-traits")]
pub mod numeric;

use crate::Minifloat;
use crate::traits::nan;

/// Gives `$callback!` each method, and the function that does its work as the trait names it.
#[doc(hidden)]
#[macro_export]
macro_rules! __with_math {
    ($callback:path) => {
        $callback! {
            /// The length of the hypotenuse.
            fn hypot(self, other: Self) -> Self = math::binary(libm::hypot);
            /// 1 over the length of the hypotenuse.
            fn rhypot(self, other: Self) -> Self = math::binary(|x, y| 1.0 / libm::hypot(x, y));
            /// The angle of the point (`other`, `self`), in radians.
            fn atan2(self, other: Self) -> Self = math::binary(libm::atan2);
            /// The value to a power.
            fn powf(self, exponent: Self) -> Self = math::binary(math::pow);
            /// The value to an integer power.
            fn powi(self, exponent: i32) -> Self = math::binary(math::pow);
            /// The logarithm to any base.
            fn log(self, base: Self) -> Self = math::binary(|x, y| libm::log2(x) / libm::log2(y));
            /// The natural logarithm.
            fn ln(self) -> Self = math::unary(libm::log);
            /// The natural logarithm of 1 more than the value.
            fn ln_1p(self) -> Self = math::unary(libm::log1p);
            /// The logarithm to base 2.
            fn log2(self) -> Self = math::unary(libm::log2);
            /// The logarithm to base 10.
            fn log10(self) -> Self = math::unary(libm::log10);
            /// e to this power.
            fn exp(self) -> Self = math::exponential(libm::exp);
            /// 1 less than e to this power.
            fn exp_m1(self) -> Self = math::exponential(libm::expm1);
            /// 2 to this power.
            fn exp2(self) -> Self = math::exponential(libm::exp2);
            /// The cube root.
            fn cbrt(self) -> Self = math::unary(libm::cbrt);
            /// The sine of an angle in radians.
            fn sin(self) -> Self = math::unary(libm::sin);
            /// The cosine of an angle in radians.
            fn cos(self) -> Self = math::unary(libm::cos);
            /// The sine and the cosine.
            fn sin_cos(self) -> (Self, Self) = |x: Self| (x.sin(), x.cos());
            /// The tangent of an angle in radians.
            fn tan(self) -> Self = math::unary(libm::tan);
            /// The inverse sine, in radians.
            fn asin(self) -> Self = math::unary(libm::asin);
            /// The inverse cosine, in radians.
            fn acos(self) -> Self = math::unary(libm::acos);
            /// The inverse tangent, in radians.
            fn atan(self) -> Self = math::unary(libm::atan);
            /// The hyperbolic sine.
            fn sinh(self) -> Self = math::exponential(libm::sinh);
            /// The hyperbolic cosine.
            fn cosh(self) -> Self = math::exponential(libm::cosh);
            /// The hyperbolic tangent.
            fn tanh(self) -> Self = math::unary(libm::tanh);
            /// The inverse hyperbolic sine.
            fn asinh(self) -> Self = math::unary(libm::asinh);
            /// The inverse hyperbolic cosine.
            fn acosh(self) -> Self = math::unary(math::acosh);
            /// The inverse hyperbolic tangent.
            fn atanh(self) -> Self = math::unary(libm::atanh);
            /// An angle in radians, in degrees.
            fn to_degrees(self) -> Self = math::unary(f64::to_degrees);
            /// An angle in degrees, in radians.
            fn to_radians(self) -> Self = math::unary(f64::to_radians);
        }
    };
}

#[inline]
fn round<T: Minifloat>(value: f64) -> T {
    if value.is_nan() { nan() } else { T::from_f64(value) }
}

#[inline]
pub fn unary<T: Minifloat>(function: fn(f64) -> f64) -> impl Fn(T) -> T {
    move |x| round(function(x.to_f64()))
}

#[inline]
pub fn binary<T: Minifloat, U: Into<f64>>(function: fn(f64, f64) -> f64) -> impl Fn(T, U) -> T {
    move |x, y| round(function(x.to_f64(), y.into()))
}

/// For a function that is finite and not zero wherever its argument is.
#[inline]
pub fn exponential<T: Minifloat>(function: fn(f64) -> f64) -> impl Fn(T) -> T {
    move |x| {
        let (x, result) = (x.to_f64(), function(x.to_f64()));
        round(if x.is_normal() { within_range(result) } else { result })
    }
}

pub fn pow(base: f64, exponent: f64) -> f64 {
    let result = libm::pow(base, exponent);
    if base.is_normal() && exponent.is_finite() { within_range(result) } else { result }
}

/// libm's takes some negative arguments for large positive ones.
pub fn acosh(x: f64) -> f64 {
    if x < 1.0 { f64::NAN } else { libm::acosh(x) }
}

/// Undoes `f64`'s own overflow and underflow, since a policy tells them from infinity and zero.
fn within_range(result: f64) -> f64 {
    result.abs().clamp(f64::MIN_POSITIVE, f64::MAX).copysign(result)
}
