//! NumKong's kernels for the instructions that this library is built for.
//!
//! Left to itself, it would choose by the CPU, even when picofloat is held to less.

use std::ffi::{c_int, c_void};

use numkong::cap;

// The numbers are those of `nk_dtype_t` and `nk_kernel_kind_t`.
pub const F32: c_int = 1 << 11;
pub const F16: c_int = 1 << 12;
pub const BF16: c_int = 1 << 13;
pub const E4M3: c_int = 1 << 14;
pub const E5M2: c_int = 1 << 15;
pub const E2M3: c_int = 1 << 18;
pub const E3M2: c_int = 1 << 19;
const NO_TYPE: c_int = 0;
const CAST: c_int = b'-' as c_int;
const DOT: c_int = b'i' as c_int;

pub type Cast = unsafe extern "C" fn(*const c_void, c_int, usize, *mut c_void, c_int);
pub type Dot = unsafe extern "C" fn(*const u8, *const u8, usize, &mut f32);

pub fn cast() -> Cast {
    // SAFETY: a kernel of this kind has this signature.
    unsafe { std::mem::transmute(find(CAST, NO_TYPE)) }
}

pub fn dot(dtype: c_int) -> Dot {
    // SAFETY: a kernel of this kind has this signature.
    unsafe { std::mem::transmute(find(DOT, dtype)) }
}

fn find(kind: c_int, dtype: c_int) -> extern "C" fn() {
    unsafe extern "C" {
        safe fn nk_find_kernel_punned(
            kind: c_int,
            dtype: c_int,
            viable: u64,
            kernel: &mut Option<extern "C" fn()>,
            capability: &mut u64,
        );
    }
    let allowed = if cfg!(target_feature = "avx512vbmi") {
        u64::MAX
    } else if cfg!(target_feature = "avx512bw") {
        cap::HASWELL | cap::SKYLAKE
    } else {
        cap::HASWELL
    };
    let mut kernel = None;
    nk_find_kernel_punned(
        kind,
        dtype,
        allowed & numkong::capabilities::available(),
        &mut kernel,
        &mut 0,
    );
    kernel.expect("NumKong has a vector kernel for each format here")
}
