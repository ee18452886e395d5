//! A worked example: a node that samples light, and sends 9 bits for each 16-bit reading.
//!
//! The receivers are in `sensor/`. The log stands in for the radio.

#![no_std]
#![no_main]

use firmware_tests::{entry, pass};
use picofloat::packed::PackedVec;

include!("../../sensor/format.rs");

/// Eight readings.
type Frame = PackedVec<Light, 9>;

/// The converter counts quarters of a lux.
const FRACTION_BITS: u32 = 2;

#[entry]
fn main() -> ! {
    let mut frame = Frame::new();
    for counts in sunrise() {
        defmt::println!("sampled {=u16}", counts);
        defmt::unwrap!(frame.push(Light::from_fixed(counts.into(), FRACTION_BITS)));
        if frame.len() == Frame::CAPACITY {
            send(&mut frame);
        }
    }
    send(&mut frame);
    pass()
}

fn send(frame: &mut Frame) {
    defmt::println!("sent {=[u8]}", frame.as_bytes());
    frame.clear();
}

/// Stands in for the converter: from darkness to full scale.
fn sunrise() -> impl Iterator<Item = u16> {
    let brighter = |&counts: &u16| Some(counts.saturating_add(counts / 2 + counts / 4 + 1));
    core::iter::successors(Some(0), brighter).map(core::hint::black_box).take(21)
}
