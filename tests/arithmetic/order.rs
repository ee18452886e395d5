//! The operations that round nothing, against `f32`'s, and the defects of other crates.

use std::cmp::Ordering;
use std::num::FpCategory;

use picofloat::{E2M1, E2M3, E3M2, E4M3, E4M3Fnuz, E5M2, Minifloat, UE4M3, UE8M0, UF10, minifloat};
use picofloat_testkit::widen;

use crate::subject::from_code;

minifloat! {
    P3109 < e:3, m:2, p3109, saturate >;
    UnsignedP3109 < e:3, m:2, unsigned, p3109 >;
}

macro_rules! for_each_kind_of_format {
    ($check:ident) => {
        for_each_kind_of_format!($check: E4M3 E5M2 E4M3Fnuz E2M1 UE8M0 UF10 P3109 UnsignedP3109)
    };
    ($check:ident: $($type:ty)*) => {{ $($check::<$type>();)* }};
}

fn every_code<T: Minifloat>() -> impl Iterator<Item = T> {
    (0..=T::FORMAT.code_mask()).map(from_code)
}

fn bits<T: Minifloat>(value: T) -> u32 {
    value.to_f32().to_bits()
}

#[test]
fn values_are_every_code_in_the_total_order() {
    fn check<T: Minifloat>() {
        let values: Vec<T> = T::values().collect();
        assert_eq!(values.len(), every_code::<T>().count());
        for (i, a) in values.iter().enumerate() {
            for (j, b) in values.iter().enumerate() {
                assert_eq!(a.total_cmp(b), i.cmp(&j));
                // Decoding quiets a signalling NaN, which moves it among the others.
                if a.to_f32().is_finite() || T::FORMAT.infinity_code().is_none() {
                    assert_eq!(a.total_cmp(b), a.to_f32().total_cmp(&b.to_f32()), "{a} {b}");
                }
            }
        }
    }
    for_each_kind_of_format!(check);
    let top: Vec<_> = E5M2::values().rev().take(5).map(E5M2::to_bits).collect();
    assert_eq!(top, [0x7F, 0x7E, 0x7D, 0x7C, 0x7B]);
}

#[test]
fn the_next_value_is_the_nearest_on_that_side() {
    fn check<T: Minifloat>() {
        let values: Vec<f32> = every_code::<T>().map(T::to_f32).collect();
        for value in every_code::<T>() {
            let x = value.to_f32();
            let above = values.iter().copied().filter(|&y| y > x).min_by(f32::total_cmp);
            let below = values.iter().copied().filter(|&y| y < x).max_by(f32::total_cmp);
            assert_eq!(bits(value.next_up()), above.unwrap_or(x).to_bits(), "{x}");
            assert_eq!(bits(value.next_down()), below.unwrap_or(x).to_bits(), "{x}");
        }
    }
    for_each_kind_of_format!(check);
}

#[test]
fn signs_change_where_the_format_has_the_code() {
    fn check<T: Minifloat>() {
        let held: Vec<u32> = every_code::<T>().map(bits).collect();
        for value in every_code::<T>() {
            let x = value.to_f32();
            let or_same = |y: f32| if held.contains(&y.to_bits()) { y } else { x }.to_bits();
            assert_eq!(bits(value.abs()), or_same(x.abs()), "{x}");
            for sign in [T::MIN, T::MAX] {
                assert_eq!(bits(value.copysign(sign)), or_same(x.copysign(sign.to_f32())), "{x}");
            }
            let rounded = |y: f32| bits(T::from_f32(if x.is_nan() { f32::NAN } else { y }));
            let negated = if T::FORMAT.is_signed() { or_same(-x) } else { rounded(-x) };
            assert_eq!(bits(-value), negated, "{x}");
            assert_eq!(bits(value.signum()), rounded(x.signum()), "{x}");
        }
    }
    for_each_kind_of_format!(check);
    assert_eq!((-E5M2::from_bits(0x7D)).to_bits(), 0xFD, "a signalling NaN stays one");
}

#[test]
fn min_max_and_clamp_are_those_of_f32() {
    fn check<T: Minifloat>() {
        let same =
            |got: T, wanted: f64| got.to_f64().partial_cmp(&wanted) == wanted.partial_cmp(&wanted);
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..50_000 {
            let [a, b, c] = [(); 3].map(|()| from_code::<T>(rng.u32(..)));
            let [x, y, z] = [a, b, c].map(|value| widen(value.to_f32()));
            assert!(same(a.min(b), x.min(y)) && same(a.max(b), x.max(y)), "{x} {y}");
            let clamped = if y <= z { x.clamp(y, z) } else { T::from_f32(f32::NAN).to_f64() };
            assert_eq!(a.clamp(b, c).to_f64().to_bits(), clamped.to_bits(), "{x} {y} {z}");
        }
    }
    for_each_kind_of_format!(check);
    for (a, b) in [(E4M3::ZERO, E4M3::NEG_ZERO), (E4M3::NEG_ZERO, E4M3::ZERO)] {
        assert_eq!([a.min(b), a.max(b)].map(E4M3::to_bits), [0x80, 0]);
    }
}

#[test]
#[expect(clippy::op_ref, reason = "references are what is tested")]
fn operators_take_references_and_assign() {
    let [two, three] = [2.0, 3.0].map(UE4M3::from_f32);
    let results = [&three + two, three - &two, &three * &two, &three / two, three % &two];
    assert_eq!(results.map(UE4M3::to_f32), [5.0, 1.0, 6.0, 1.5, 1.0]);
    let mut value = three;
    value += two;
    value *= &three;
    value -= two;
    value /= &two;
    value %= three;
    assert_eq!((value.to_f32(), (-&E4M3::ONE).to_f32()), (0.5, -1.0));
}

/// float8 0.7 gives 416 and 49152, and cubecl-common 0.12 gives 3.75 and 14.
#[test]
fn max_is_the_largest_finite_value() {
    fn largest<T: Minifloat>() -> [f32; 2] {
        let finite = T::values().filter(|value| value.to_f32().is_finite());
        [T::MAX, finite.fold(T::MIN, T::max)].map(T::to_f32)
    }
    assert_eq!([largest::<E4M3>(), largest::<E5M2>()], [[448.0; 2], [57344.0; 2]]);
    assert_eq!([largest::<E2M3>(), largest::<E3M2>()], [[7.5; 2], [28.0; 2]]);
}

/// float8 0.7 calls 448 infinite, and both NaN and 0 subnormal.
#[test]
fn classes_are_those_of_the_values() {
    assert!(E4M3::from_f32(448.0).is_finite() && !E4M3::values().any(E4M3::is_infinite));
    assert_eq!([E4M3::NAN, E4M3::ZERO].map(E4M3::classify), [FpCategory::Nan, FpCategory::Zero]);
}

/// cubecl-common 0.12 compares the raw byte.
#[test]
fn comparison_is_ieees() {
    assert_eq!(E4M3::NEG_ONE.partial_cmp(&E4M3::ONE), Some(Ordering::Less));
    assert_eq!(E4M3::NEG_ZERO, E4M3::ZERO);
    assert_ne!(E4M3::NAN, E4M3::NAN);
}
