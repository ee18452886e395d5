//! Every decoder, in Rust and in C, on each code.

#![no_std]
#![no_main]

use firmware_tests::golden::check;
use firmware_tests::{cases, entry, pass, probes};

macro_rules! probe {
    ($name:ident, $code:ty, $options:tt) => {
        for (name, to_f32) in probes!($name, to_f32($code) -> f32) {
            let cases = cases!($name, "values").map(decoding);
            check(name, cases, &|[code]| to_f32(code as $code).to_bits());
        }
    };
}

fn decoding([code, bits]: [u32; 2]) -> ([u32; 1], u32) {
    ([code], bits)
}

#[entry]
fn main() -> ! {
    include!(env!("PICOFLOAT_PROBES"));
    pass()
}
