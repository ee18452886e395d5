//! The host encoder of each of CubeCL's element types, as `encoders.py` calls it.

use std::slice;

use cubecl_common::{e2m1, e4m3, e5m2, ue8m0};
use half::{bf16, f16};

macro_rules! export {
    ($($name:ident: $element:ty),*) => {$(
        /// # Safety
        /// Each pointer must lead to `count` elements.
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name(values: *const f32, codes: *mut u32, count: usize) {
            // SAFETY: the caller's promise.
            let (values, codes) = unsafe {
                (slice::from_raw_parts(values, count), slice::from_raw_parts_mut(codes, count))
            };
            for (&value, code) in values.iter().zip(codes) {
                *code = <$element>::from_f32(value).to_bits().into();
            }
        }
    )*};
}

export!(to_e4m3: e4m3, to_e5m2: e5m2, to_e2m1: e2m1, to_ue8m0: ue8m0, to_f16: f16, to_bf16: bf16);
