//! Every encoder, in Rust and in C, at both ends of each row of its golden table.

#![no_std]
#![no_main]

use firmware_tests::golden::check_encoder;
use firmware_tests::{cases, entry, pass, probes};

macro_rules! probe {
    ($name:ident, $code:ty, $options:tt) => {
        for (name, from_f32) in probes!($name, from_f32(f32) -> $code) {
            check_encoder(name, cases!($name, "rows"), &|value| from_f32(value).into());
        }
    };
}

#[entry]
fn main() -> ! {
    include!(env!("PICOFLOAT_PROBES"));
    pass()
}
