//! Faults that the host has to notice: float formatting, and one wrong code.

#![no_std]
#![no_main]

use firmware_tests::golden::check_encoder;
use firmware_tests::{cases, entry, pass};
use picofloat::E4M3;

#[entry]
fn main() -> ! {
    defmt::info!("{}", defmt::Display2Format(&E4M3::MAX));
    // 1.0625 is a tie, and belongs to the even code below.
    let encode = |value| u32::from(E4M3::from_f32(value).to_bits()) + u32::from(value == 1.0625);
    check_encoder("planted", cases!(E4M3, "rows"), &encode);
    pass()
}
