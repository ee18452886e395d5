//! Codes that the real systems gave where they part ways, through `like:` in the macro.
//! `cargo xtask conformance` tries every other input.

use picofloat::{E2M1, Policy, Tf32, UE4M3, Vendor, minifloat};

const NANS: [u32; 3] = [0x7FA0_0000, 0x7FC0_0000, 0xFFE1_2345];
/// Infinity, -infinity, and the largest `f32`.
const HUGE: [u32; 3] = [0x7F80_0000, 0xFF80_0000, 0x7F7F_FFFF];
/// Zero, -2, and the negative `f32` that is nearest to zero.
const NOT_POSITIVE: [u32; 3] = [0, 0xC000_0000, 0x8000_0001];

macro_rules! assert_codes {
    ($inputs:ident, $name:ident $options:tt: $($vendor:ident $codes:expr),*) => {
        $(assert_codes!(@one $inputs, $name $options $vendor $codes);)*
    };
    (@one $inputs:ident, $name:ident [$($option:tt)*] $vendor:ident $codes:expr) => {{
        minifloat!($name < $($option)* like: $vendor >);
        let codes = $inputs.map(|bits| $name::from_f32(f32::from_bits(bits)).to_bits());
        assert_eq!(codes, $codes, "{} like {}", stringify!($name), stringify!($vendor));
    }};
}

#[test]
fn each_vendor_has_its_nans() {
    assert_codes!(NANS, E5M2 []:
        ml_dtypes [0x7E, 0x7E, 0xFE], pytorch [0x7F, 0x7F, 0xFF],
        cuda [0x7F, 0x7F, 0x7F], cubecl [0x7F, 0x7E, 0xFF]);
    assert_codes!(NANS, E2M1 []: onnx [8, 8, 0], cuda [7, 7, 7]);
    assert_codes!(NANS, BF16 [e:8, m:7,]:
        ml_dtypes [0x7FC0, 0x7FC0, 0xFFC0], pytorch [0xFFFF; 3],
        cuda [0x7FFF; 3], cubecl [0x7FE0, 0x7FC0, 0xFFE1]);
}

#[test]
fn each_vendor_has_its_overflow() {
    assert_codes!(HUGE, E4M3 []: pytorch [0x7E, 0xFE, 0x7E], cuda_nosat [0x7F, 0xFF, 0x7F]);
    assert_codes!(HUGE, UE8M0 []: onnx [0xFF, 0xFF, 0xFE], cuda [0xFE; 3], cubecl [0xFE, 0, 0xFE]);
}

#[test]
fn each_vendor_has_its_way_with_negatives() {
    assert_codes!(NOT_POSITIVE, UE8M0 []: ml_dtypes [0xFF; 3], pytorch [0, 0x80, 0], cubecl [0; 3]);
    assert_codes!(NOT_POSITIVE, UE5M3 []: ml_dtypes [0, 0xFF, 0xFF], cuda [0, 0x80, 0]);
}

#[test]
fn a_format_that_the_vendor_cannot_encode_is_an_error() {
    let message = Policy::like(Vendor::CudaNosat, E2M1::FORMAT).unwrap_err().to_string();
    assert!(message.starts_with("`cuda_nosat` has no format < e:2, m:1"), "{message}");
    assert!(message.contains("use `cuda`"), "{message}");
    for &vendor in Vendor::ALL {
        assert!(Policy::like(vendor, UE4M3::FORMAT).is_err());
        assert!(Policy::like(vendor, Tf32::FORMAT).is_err());
    }
}
