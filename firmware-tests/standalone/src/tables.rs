//! Tables of a user's own, to be weighed.

use picofloat::{E4M3, Lut, lut};

static MILLIVOLTS: Lut<E4M3, i16> = lut!(|x: E4M3| (x.to_f32() * 62.5) as i16);
static TAPS: [E4M3; 4] = E4M3::from_f32_array([0.1, 0.2, 0.3, 0.4]);

#[unsafe(no_mangle)]
fn look_up(code: E4M3) -> i16 {
    MILLIVOLTS.get(code)
}

#[unsafe(no_mangle)]
fn taps() -> &'static [E4M3; 4] {
    &TAPS
}

#[unsafe(no_mangle)]
fn decode_table() -> &'static Lut<E4M3, f32> {
    E4M3::decode_table()
}

/// Must share its table with the probes, which are another crate.
#[unsafe(no_mangle)]
fn decode_elsewhere(code: E4M3) -> u32 {
    code.to_f32().to_bits()
}
