//! An MXFP4 matrix there and back, and a dot product, against the block reference.

#![no_std]
#![no_main]

use core::array;

use defmt::unwrap;
use firmware_tests::golden::check;
use firmware_tests::{cases, entry, pass};
use picofloat::block::{BlockFormat, Layout, Quantizer};

// As in dev/xtask/src/firmware/cases.rs.
const ROWS: usize = 8;
const COLUMNS: usize = 75;
const LAYOUT: Layout = Layout::fixed::<ROWS, COLUMNS>(BlockFormat::MXFP4);

#[entry]
fn main() -> ! {
    let mut values: [f32; ROWS * COLUMNS] = floats(cases!(MXFP4, "inputs"));
    let (mut scales, mut elements) = ([0; LAYOUT.scale_bytes()], [0; LAYOUT.element_bytes()]);
    let blocks = unwrap!(Quantizer::new(LAYOUT).quantize(&values, &mut scales, &mut elements));
    check_each("scales", cases!(MXFP4, "scales"), &|at| blocks.scales()[at].into());
    check_each("elements", cases!(MXFP4, "elements"), &|at| blocks.elements()[at].into());

    unwrap!(blocks.dequantize(&mut values));
    check_each("values", cases!(MXFP4, "values"), &|at| values[at].to_bits());

    let vector: [f32; COLUMNS] = floats(cases!(MXFP4, "vector"));
    check_each("dot", cases!(MXFP4, "dots"), &|row| unwrap!(blocks.dot(row, &vector)).to_bits());
    pass()
}

fn floats<const N: usize>(mut words: impl Iterator<Item = [u32; 1]>) -> [f32; N] {
    array::from_fn(|_| f32::from_bits(unwrap!(words.next())[0]))
}

fn check_each(name: &str, expected: impl Iterator<Item = [u32; 1]>, actual: &dyn Fn(usize) -> u32) {
    check(name, (0..).zip(expected).map(|(at, [word])| ([at], word)), &|[at]| actual(at as usize));
}
