//! Fixed point in and out, in Rust and in C, around the golden table's boundaries.

#![no_std]
#![no_main]

use firmware_tests::golden::check;
use firmware_tests::{cases, entry, pass, probes};

macro_rules! probe {
    ($name:ident, $code:ty, $options:tt) => {
        for (name, from_fixed) in probes!($name, from_fixed(i32, u32) -> $code) {
            let cases = cases!($name, "from_fixed").map(conversion);
            check(name, cases, &|[value, bits]| from_fixed(value.cast_signed(), bits).into());
        }
        for (name, to_fixed) in probes!($name, to_fixed($code, u32) -> i32) {
            let cases = cases!($name, "to_fixed").map(conversion);
            check(name, cases, &|[code, bits]| to_fixed(code as $code, bits).cast_unsigned());
        }
    };
}

fn conversion([input, fraction_bits, expected]: [u32; 3]) -> ([u32; 2], u32) {
    ([input, fraction_bits], expected)
}

#[entry]
fn main() -> ! {
    include!(env!("PICOFLOAT_PROBES"));
    pass()
}
