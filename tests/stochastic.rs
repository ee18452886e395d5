//! Stochastic rounding by counting, not sampling, and the generator of its random bits.

use picofloat::*;
use picofloat_testkit::{FloatMode, GoldenTable, widen, with_predefined};

/// An encoder of `T` from a value and random bits; the type's own, unless a test plants a fault.
type Encoder<T> = fn(f32, u32) -> T;

/// How many of the 2^32 random words take `value` to `far`; the rest must give `near`.
///
/// It tries every setting of the top `width` bits, with the others all clear and all set.
fn count<T: Minifloat>(encode: Encoder<T>, value: f32, step: [f32; 2], width: u32) -> u64 {
    let ([near, far], mut ups) = (step.map(widen), 0);
    for top in 0..1_u32 << width {
        for random in [top << (32 - width), !(!top << (32 - width))] {
            let rounded = widen(encode(value, random).to_f32());
            assert!(rounded == near || rounded == far, "{value:e} became {rounded:e}");
            ups += u64::from(rounded == far);
        }
    }
    ups << (31 - width)
}

/// The discarded fraction of a step, in units of 2^-32.
fn fraction(value: f32, step: [f32; 2]) -> u64 {
    let [near, far] = step.map(widen);
    ((widen(value) - near) / (far - near) * 2_f64.powi(32)) as u64
}

/// Each pair of neighbouring finite values, the one nearer zero first, on both sides of zero.
fn steps<T: Minifloat>() -> Vec<[f32; 2]> {
    let table = GoldenTable::new(T::FORMAT, T::POLICY);
    let value = |code| f32::from_bits(table.decode(code));
    let positive = (0..T::FORMAT.max_code()).map(|code| [value(code), value(code + 1)]);
    let negative = positive.clone().filter(|_| T::FORMAT.is_signed()).map(|step| step.map(|v| -v));
    positive.chain(negative).collect()
}

/// Every step: from zero, among the subnormals and normals, and up to the largest value.
fn is_unbiased<T: Minifloat>(encode: Encoder<T>) -> bool {
    // 32nds of a step are exact in an f32, even among Tf32's subnormals.
    let parts: &[u8] = if T::FORMAT.bits() <= 8 { &[0, 1, 7, 16, 21, 31, 32] } else { &[21] };
    steps::<T>().into_iter().all(|step @ [near, far]| {
        let between = |part| near + (far - near) / 32.0 * f32::from(part);
        let mut values = parts.iter().map(|&part| FloatMode::DEFAULT.run(|| between(part)));
        values.all(|value| count(encode, value, step, 5) == fraction(value, step))
    })
}

macro_rules! test_each_format {
    ($($(#[$doc:meta])* $name:ident $options:tt $aliases:tt;)*) => {
        #[test]
        fn the_share_that_rounds_up_is_the_discarded_fraction() {
            $(assert!(is_unbiased($name::from_f32_stochastic), stringify!($name));)*
        }

        #[test]
        fn exact_values_never_change() {
            $(for value in steps::<$name>().into_iter().flatten() {
                for random in [0, 1, 1 << 31, 0xDEAD_BEEF, u32::MAX] {
                    let code = $name::from_f32_stochastic(value, random);
                    assert_eq!(code.to_bits(), $name::from_f32(value).to_bits(), "{value:e}");
                }
            })*
        }
    };
}
with_predefined!(test_each_format);

#[test]
fn a_biased_encoder_is_caught() {
    assert!(!is_unbiased(|value, random| E4M3::from_f32_stochastic(value, random & 0xF000_0000)));
    assert!(!is_unbiased(|value, random| {
        E4M3::from_f32_stochastic(if value.abs() < 0.0005 { 0.0 } else { value }, random)
    }));
}

/// E4M3 discards 20 bits of a normal value, and more of a subnormal one.
#[test]
fn every_discarded_bit_counts() {
    let smallest = 1.0_f32 / 512.0;
    for (value, step, width) in [
        (1.0_f32.next_up(), [1.0, 1.125], 20),
        (-1.1, [-1.0, -1.125], 20),
        (448_f32.next_down(), [416.0, 448.0], 20),
        (0.01, [5.0 * smallest, 6.0 * smallest], 21),
        (smallest.next_down(), [0.0, smallest], 24),
    ] {
        assert_eq!(count(E4M3::from_f32_stochastic, value, step, width), fraction(value, step));
    }
}

/// Only the very highest random words carry, so it is enough to count among the last 2^12.
#[test]
fn a_value_far_below_the_smallest_keeps_its_chance() {
    let unit = 2_f32.powi(-9 - 32);
    for (units, expected) in [(0.99, 0), (1.0, 1), (2.5, 2), (1000.0, 1000), (4095.0, 4095)] {
        for (value, up) in [(units * unit, 0x01), (-units * unit, 0x81)] {
            let goes_up = |&random: &u32| E4M3::from_f32_stochastic(value, random).to_bits() == up;
            assert_eq!((!0xFFF..=u32::MAX).filter(goes_up).count(), expected, "{value:e}");
            assert!(!(0..!0xFFF).step_by(0xFFFF).any(|random| goes_up(&random)));
        }
    }
}

#[test]
fn the_step_past_the_largest_value_overflows_in_proportion() {
    let quarter = count(E5M2::from_f32_stochastic, 59392.0, [57344.0, f32::INFINITY], 8);
    assert_eq!(quarter, 1 << 30);
    assert_eq!(E4M3::from_f32_stochastic(479.0, u32::MAX), E4M3::MAX);
}
