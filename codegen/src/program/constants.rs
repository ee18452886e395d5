//! A format's constants, under the names that printed source gives them.

use std::num::FpCategory;

use minifloat_tables::Format;
use minifloat_tables::binary32::MANTISSA_BITS;

use crate::ir::Named;

pub const F32_MANTISSA_BITS: Named = ("", MANTISSA_BITS);

pub fn mantissa_bits(format: Format) -> Named {
    ("mantissa_bits", format.mantissa_bits())
}

/// How many more mantissa bits an `f32` has.
pub fn dropped_bits(format: Format) -> Named {
    ("dropped_bits", MANTISSA_BITS - format.mantissa_bits())
}

pub fn sign_shift(format: Format) -> Named {
    ("sign_shift", format.bits() - 1)
}

pub fn code_mask(format: Format) -> Named {
    ("code_mask", format.code_mask())
}

/// One of the codes that a policy sends inputs to.
pub fn code(format: Format, code: u32) -> Named {
    let [positive, negative] = match format.classify(code) {
        _ if code == 0 => [""; 2],
        FpCategory::Nan if Some(code) == format.nan_code() => ["nan_code"; 2],
        FpCategory::Nan => ["nan_code", "negative_nan_code"],
        FpCategory::Infinite => ["infinity_code", "negative_infinity_code"],
        FpCategory::Zero => ["", "negative_zero_code"],
        _ => ["max_code", "negative_max_code"],
    };
    (if code & format.sign_mask() == 0 { positive } else { negative }, code)
}
