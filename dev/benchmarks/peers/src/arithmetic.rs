//! Operations on two slices of `len` codes, named `<peer>_<format>_<operation>`.

use std::slice::{from_raw_parts, from_raw_parts_mut};
use std::sync::LazyLock;

use crate::numkong_kernels::{self, Dot, dot};

/// Each in the loop that its user would write.
macro_rules! export_operator {
    ($($name:ident: $type:ty, $operator:tt;)*) => {$(
        /// # Safety
        ///
        /// Each pointer is to `len` elements, and `results` overlaps neither of the others.
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name(a: *const u8, b: *const u8, results: *mut u8, len: usize) {
            // SAFETY: the caller's promise.
            let (a, b, results) = unsafe {
                (from_raw_parts(a, len), from_raw_parts(b, len), from_raw_parts_mut(results, len))
            };
            for (result, (&a, &b)) in results.iter_mut().zip(a.iter().zip(b)) {
                *result = (<$type>::from_bits(a) $operator <$type>::from_bits(b)).to_bits();
            }
        }
    )*};
}

export_operator! {
    float8_e4m3_add: float8::F8E4M3, +;
    float8_e4m3_multiply: float8::F8E4M3, *;
    minifloat_e4m3_add: minifloat::F8E4M3FN, +;
    minifloat_e4m3_multiply: minifloat::F8E4M3FN, *;
}

macro_rules! export_dot {
    ($($name:ident: $dtype:ident;)*) => {$(
        /// # Safety
        ///
        /// Each pointer is to `len` elements.
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name(a: *const u8, b: *const u8, len: usize) -> f32 {
            static KERNEL: LazyLock<Dot> = LazyLock::new(|| dot(numkong_kernels::$dtype));
            let mut sum = 0.0;
            // SAFETY: the caller's promise.
            unsafe { KERNEL(a, b, len, &mut sum) };
            sum
        }
    )*};
}

export_dot! {
    numkong_e4m3_dot: E4M3;
    numkong_e5m2_dot: E5M2;
    numkong_e2m3_dot: E2M3;
    numkong_e3m2_dot: E3M2;
}
