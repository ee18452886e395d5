//! The types under test: each format in each rounding mode.

use picofloat::{Minifloat, minifloat};

use crate::subject::{Operation, Subject};

/// A type's arithmetic, and the functions that come through libm.
pub struct Type {
    pub subject: Subject,
    pub functions: Vec<Operation>,
}

impl Type {
    fn of<T: Minifloat>() -> Self {
        macro_rules! functions {
            ($($unary:ident)*; $($binary:ident)*) => {
                operations! {
                    $($unary(a) = a.$unary();)*
                    $($binary(a, b) = a.$binary(b);)*
                    powi(a, b) = a.powi(b.to_f32() as i32);
                }
            };
        }
        let functions = functions! {
            ln ln_1p log2 log10 exp exp_m1 exp2 cbrt sin cos tan asin acos atan sinh cosh tanh asinh
            acosh atanh to_degrees to_radians;
            hypot rhypot atan2 powf log
        };
        Self { subject: Subject::of::<T>(), functions }
    }
}

macro_rules! in_each_mode {
    ($name:ident $options:tt) => {
        (stringify!($name), in_each_mode!($name $options nearest_even nearest_away toward_zero up down odd))
    };
    ($name:ident $options:tt $($mode:ident)+) => { [$(in_each_mode!(@one $name $options $mode)),+] };
    (@one $name:ident [$($option:tt)*] $mode:ident) => {{
        minifloat!($name < round: $mode, $($option)* >);
        Type::of::<$name>()
    }};
}

macro_rules! predefined {
    ($($(#[$doc:meta])* $name:ident $options:tt $other_names:tt;)*) => {
        vec![$(in_each_mode!($name [])),*]
    };
}

pub fn all() -> Vec<(&'static str, [Type; 6])> {
    let mut formats = minifloat_tables::with_predefined!(predefined);
    formats.extend([
        in_each_mode!(Lux [e:4, m:4, bias:3, unsigned, finite, nan_to: zero]),
        in_each_mode!(Deep [e:4, m:2, bias:146, p3109]),
        in_each_mode!(High [e:3, m:2, bias:-120, fn_nan, no_saturate]),
        in_each_mode!(Powers [e:6, m:0, fnuz, no_saturate]),
        in_each_mode!(F16 [e:5, m:10]),
        in_each_mode!(Bf16 [e:8, m:7]),
        in_each_mode!(Fine [e:3, m:15, saturate]),
        in_each_mode!(Long [e:1, m:18, unsigned, finite]),
    ]);
    formats
}
