//! Arithmetic and exact dot products, against the host's `f64` and the reference.

#![no_std]
#![no_main]

use core::array;

use defmt::unwrap;
use firmware_tests::golden::check;
use firmware_tests::{cases, entry, pass, probes};

/// As in dev/xtask/src/firmware/arithmetic.rs.
const DOT_LENGTH: usize = 64;

/// A case is a first operand, and a digest of its results with each of the other operands.
macro_rules! check_operations {
    ($name:ident, $code:ty: $($function:ident $kind:literal),*) => {$(
        // The C ABI lets a function ignore its last arguments.
        let (name, function) = probes!("", $name, $function($code, $code, $code) -> $code);
        let cases = cases!($name, $kind).map(|[a, digest]| ([a], digest));
        check(name, cases, &|[a]| {
            let results = cases!($name, "operands").map(|[b, c]| function(a as _, b as _, c as _));
            results.fold(0, |digest: u32, code| digest.wrapping_mul(31).wrapping_add(code.into()))
        });
    )*};
    ($name:ident, $code:ty) => {
        check_operations! { $name, $code:
            add "add", sub "sub", mul "mul", div "div", rem "rem", mul_add "mul_add", sqrt "sqrt",
            sum "sum", product "product"
        }
    };
}

#[entry]
fn main() -> ! {
    check_operations!(E4M3, u8);
    check_operations!(Tf32, u32);

    type Codes = [u8; DOT_LENGTH];
    let (name, dot) = probes!("", E4M3, dot(&Codes, &Codes) -> f32);
    let (rounded_name, rounded_dot) = probes!("", E4M3, dot_to(&Codes, &Codes) -> u8);
    let vectors = |index: u32| {
        [0, 1].map(|side| {
            let mut terms = cases!(DOT, "terms").skip(index as usize * DOT_LENGTH);
            array::from_fn(|_| unwrap!(terms.next().map(|term: [u32; 2]| term[side] as u8)))
        })
    };
    let sums = || (0..).zip(cases!(DOT, "sums"));
    check(name, sums().map(|(index, [bits, _])| ([index], bits)), &|[index]| {
        let [a, b] = vectors(index);
        dot(&a, &b).to_bits()
    });
    check(rounded_name, sums().map(|(index, [_, code])| ([index], code)), &|[index]| {
        let [a, b] = vectors(index);
        rounded_dot(&a, &b).into()
    });
    pass()
}
