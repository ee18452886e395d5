//! The peers and the limits, built for one CPU and loaded by the benchmarks.
//!
//! Each export here is named `<peer>_<format>_<direction>` and converts `len` elements. Where the
//! wide side is not `f32`, its name comes before the format's.

mod arithmetic;
mod numkong_kernels;

use std::ffi::c_int;
use std::slice;
use std::sync::LazyLock;

use crate::numkong_kernels::{BF16, Cast, E4M3, E5M2, F16, F32};

macro_rules! export {
    ($name:ident, $from:ty => $to:ty, $convert:expr) => {
        /// # Safety
        ///
        /// Each pointer is to `len` elements, and the two do not overlap.
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name(input: *const $from, output: *mut $to, len: usize) {
            // SAFETY: the caller's promise.
            let (input, output) = unsafe {
                (slice::from_raw_parts(input, len), slice::from_raw_parts_mut(output, len))
            };
            let convert = $convert;
            convert(input, output);
        }
    };
}

/// A peer with scalar conversions only, in the loop that its user would write.
macro_rules! export_scalar {
    ($encode:ident, $decode:ident, $type:ty) => {
        export!($encode, f32 => u8, each(|value| <$type>::from_f32(value).to_bits()));
        export!($decode, u8 => f32, each(|code| <$type>::from_bits(code).to_f32()));
    };
}

macro_rules! export_table {
    ($decode:ident, $type:ty) => {
        export!($decode, u8 => f32, {
            static TABLE: LazyLock<[f32; 256]> =
                LazyLock::new(|| std::array::from_fn(|code| <$type>::from_bits(code as u8).to_f32()));
            let table = &*TABLE;
            each(move |code: u8| table[usize::from(code)])
        });
    };
}

fn each<I: Copy, O>(convert: impl Fn(I) -> O) -> impl Fn(&[I], &mut [O]) {
    move |input, output| output.iter_mut().zip(input).for_each(|(to, &from)| *to = convert(from))
}

fn numkong<I, O>(from: c_int, to: c_int) -> impl Fn(&[I], &mut [O]) {
    static KERNEL: LazyLock<Cast> = LazyLock::new(numkong_kernels::cast);
    // SAFETY: each export gives slices of one length, whose elements are of these types.
    move |input, output| unsafe {
        KERNEL(input.as_ptr().cast(), from, input.len(), output.as_mut_ptr().cast(), to)
    }
}

export!(numkong_e4m3_encode, f32 => u8, numkong(F32, E4M3));
export!(numkong_e4m3_decode, u8 => f32, numkong(E4M3, F32));
export!(numkong_e5m2_encode, f32 => u8, numkong(F32, E5M2));
export!(numkong_e5m2_decode, u8 => f32, numkong(E5M2, F32));
export!(numkong_f16_e4m3_encode, u16 => u8, numkong(F16, E4M3));
export!(numkong_f16_e4m3_decode, u8 => u16, numkong(E4M3, F16));
export!(numkong_f16_e5m2_encode, u16 => u8, numkong(F16, E5M2));
export!(numkong_f16_e5m2_decode, u8 => u16, numkong(E5M2, F16));
export!(numkong_bf16_e4m3_encode, u16 => u8, numkong(BF16, E4M3));
export!(numkong_bf16_e4m3_decode, u8 => u16, numkong(E4M3, BF16));
export!(numkong_bf16_e5m2_encode, u16 => u8, numkong(BF16, E5M2));
export!(numkong_bf16_e5m2_decode, u8 => u16, numkong(E5M2, BF16));
export_scalar!(minifloat_e4m3_encode, minifloat_e4m3_decode, minifloat::F8E4M3FN);
export_scalar!(minifloat_e5m2_encode, minifloat_e5m2_decode, minifloat::F8E5M2);
export_scalar!(float8_e4m3_encode, float8_e4m3_decode, float8::F8E4M3);
export_scalar!(float8_e5m2_encode, float8_e5m2_decode, float8::F8E5M2);
export_scalar!(microfloat_e4m3_encode, microfloat_e4m3_decode, microfloat::f8e4m3fn);
export_scalar!(microfloat_e5m2_encode, microfloat_e5m2_decode, microfloat::f8e5m2);
export_table!(table_e4m3_decode, minifloat::F8E4M3FN);
export_table!(table_e5m2_decode, minifloat::F8E5M2);

export!(copy_top_byte_encode, f32 => u8, each(|value: f32| (value.to_bits() >> 24) as u8));
export!(copy_top_byte_decode, u8 => f32, each(|byte| f32::from_bits(u32::from(byte) << 24)));
