//! Faults that the inspection has to find.

use core::hint::black_box;

#[unsafe(no_mangle)]
fn planted_branch(value: u32) -> u32 {
    if value > 7 { black_box(value) } else { 0 }
}

#[unsafe(no_mangle)]
fn planted_panic(table: &[u8; 7], index: usize) -> u8 {
    table[index]
}

/// One call down, so that it is found only by following calls.
#[unsafe(no_mangle)]
fn planted_float(value: f32) -> u32 {
    #[inline(never)]
    fn scale(value: f32) -> f32 {
        value * 0.3
    }
    scale(value).to_bits() ^ 1
}

#[unsafe(no_mangle)]
fn planted_ram() -> *mut [u8; 7] {
    static mut TABLE: [u8; 7] = [1; 7];
    &raw mut TABLE
}
