//! The peers and the limits, built for x86-64-v3 and loaded by the benchmarks.
//!
//! Each export here is named `<peer>_<format>_<direction>` and converts `len` elements. Where the
//! wide side is not `f32`, its name comes before the format's.

mod arithmetic;

use std::slice;
use std::sync::LazyLock;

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

export!(numkong_e4m3_encode, f32 => numkong::e4m3, numkong::cast);
export!(numkong_e4m3_decode, numkong::e4m3 => f32, numkong::cast);
export!(numkong_e5m2_encode, f32 => numkong::e5m2, numkong::cast);
export!(numkong_e5m2_decode, numkong::e5m2 => f32, numkong::cast);
export!(numkong_f16_e4m3_encode, numkong::f16 => numkong::e4m3, numkong::cast);
export!(numkong_f16_e4m3_decode, numkong::e4m3 => numkong::f16, numkong::cast);
export!(numkong_f16_e5m2_encode, numkong::f16 => numkong::e5m2, numkong::cast);
export!(numkong_f16_e5m2_decode, numkong::e5m2 => numkong::f16, numkong::cast);
export!(numkong_bf16_e4m3_encode, numkong::bf16 => numkong::e4m3, numkong::cast);
export!(numkong_bf16_e4m3_decode, numkong::e4m3 => numkong::bf16, numkong::cast);
export!(numkong_bf16_e5m2_encode, numkong::bf16 => numkong::e5m2, numkong::cast);
export!(numkong_bf16_e5m2_decode, numkong::e5m2 => numkong::bf16, numkong::cast);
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
