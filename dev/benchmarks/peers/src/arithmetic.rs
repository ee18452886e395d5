//! Operations on two slices of `len` codes, named `<peer>_<format>_<operation>`.

use std::ffi::c_int;
use std::slice::{from_raw_parts, from_raw_parts_mut};
use std::sync::LazyLock;

use numkong::{Dot, cap};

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

/// NumKong's own choice of kernel, and the one that it would choose with only AVX2.
macro_rules! export_dot {
    ($($name:ident, $avx2:ident: $type:ty, $dtype:expr;)*) => {$(
        /// # Safety
        ///
        /// Each pointer is to `len` elements.
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name(a: *const $type, b: *const $type, len: usize) -> f32 {
            // SAFETY: the caller's promise.
            let (a, b) = unsafe { (from_raw_parts(a, len), from_raw_parts(b, len)) };
            <$type>::dot(a, b).unwrap()
        }

        /// # Safety
        ///
        /// Each pointer is to `len` elements.
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $avx2(a: *const u8, b: *const u8, len: usize) -> f32 {
            static KERNEL: LazyLock<Kernel> = LazyLock::new(|| avx2_kernel($dtype));
            let mut sum = 0.0;
            // SAFETY: the caller's promise.
            unsafe { KERNEL(a, b, len, &mut sum) };
            sum
        }
    )*};
}

// The numbers are those of `nk_dtype_t`.
export_dot! {
    numkong_e4m3_dot, numkong_avx2_e4m3_dot: numkong::e4m3, 1 << 14;
    numkong_e5m2_dot, numkong_avx2_e5m2_dot: numkong::e5m2, 1 << 15;
    numkong_e2m3_dot, numkong_avx2_e2m3_dot: numkong::e2m3, 1 << 18;
    numkong_e3m2_dot, numkong_avx2_e3m2_dot: numkong::e3m2, 1 << 19;
}

type Kernel = unsafe extern "C" fn(*const u8, *const u8, usize, &mut f32);

fn avx2_kernel(dtype: c_int) -> Kernel {
    const DOT: c_int = b'i' as c_int;
    unsafe extern "C" {
        safe fn nk_find_kernel_punned(
            kind: c_int,
            dtype: c_int,
            viable: u64,
            kernel: &mut Option<Kernel>,
            capability: &mut u64,
        );
    }
    let mut kernel = None;
    nk_find_kernel_punned(DOT, dtype, cap::HASWELL, &mut kernel, &mut 0);
    kernel.expect("NumKong has an AVX2 kernel for each format here")
}
