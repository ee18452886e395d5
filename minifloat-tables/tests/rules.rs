//! The exact rules, on values worked out from their text, and the shape of the golden table.
//!
//! These pin what no outside oracle covers: `odd`, `saturate_finite`, `nan_to` and negative inputs
//! to unsigned formats.

use minifloat_tables::Overflow::{NoSaturate, Saturate, SaturateFinite};
use minifloat_tables::Rounding::{Down, NearestAway, NearestEven, Odd, TowardZero, Up};
use minifloat_tables::Specials::{Finite, FnNan, Fnuz, P3109};
use minifloat_tables::{
    Format, FormatBuilder, GoldenTable, NanTo, Overflow, Policy, Rounding, reference,
};
use picofloat_testkit::custom_specs;

const E4M3: FormatBuilder = Format::builder(4, 3).specials(FnNan);
const E5M2: FormatBuilder = Format::builder(5, 2);
const E2M1: FormatBuilder = Format::builder(2, 1).specials(Finite);
const UE8M0: FormatBuilder = Format::builder(8, 0).unsigned().specials(FnNan).no_zero();
const UF10: FormatBuilder = Format::builder(5, 5).unsigned();
const INF: f32 = f32::INFINITY;

fn codes<const N: usize>(
    format: FormatBuilder,
    rounding: Rounding,
    overflow: Overflow,
    values: [f32; N],
) -> [u32; N] {
    let format = format.build().unwrap();
    let policy = Policy::default_for(format).with_rounding(rounding).with_overflow(overflow);
    values.map(|value| reference::encode(format, policy, value.to_bits()))
}

fn decode(format: FormatBuilder, code: u32) -> u32 {
    reference::decode(format.build().unwrap(), code)
}

#[test]
fn overflow_is_judged_after_rounding() {
    let values = [464.0, 465.0, INF, -INF];
    assert_eq!(codes(E4M3, NearestEven, NoSaturate, values), [0x7E, 0x7F, 0x7F, 0xFF]);
    assert_eq!(codes(E4M3, NearestEven, Saturate, values), [0x7E, 0x7E, 0x7E, 0xFE]);
    assert_eq!(codes(E4M3, NearestEven, SaturateFinite, values), [0x7E, 0x7E, 0x7F, 0xFF]);
    assert_eq!(codes(E4M3, NearestAway, NoSaturate, [464.0]), [0x7F]);
    assert_eq!(codes(E2M1, NearestEven, NoSaturate, [7.0, -INF]), [0x7, 0xF]);
}

#[test]
fn even_means_the_code_even_with_no_mantissa() {
    assert_eq!(codes(UE8M0, NearestEven, Saturate, [1.5, 3.0, 2.9, 3.1]), [0x80, 0x80, 0x80, 0x81]);
}

#[test]
fn rounding_toward_zero_never_overflows() {
    let values = [f32::MAX, f32::MIN, INF];
    assert_eq!(codes(E5M2, TowardZero, NoSaturate, values), [0x7B, 0xFB, 0x7C]);
    assert_eq!(codes(E5M2, Down, NoSaturate, values), [0x7B, 0xFC, 0x7C]);
    assert_eq!(codes(E5M2, Up, NoSaturate, values), [0x7C, 0xFB, 0x7C]);
}

#[test]
fn odd_takes_the_odd_code() {
    let values = [1.0, 1.01, 1.125, 1.24, 1e-30, 449.0];
    assert_eq!(codes(E4M3, Odd, NoSaturate, values), [0x38, 0x39, 0x39, 0x39, 0x01, 0x7F]);
    assert_eq!(codes(E5M2, Odd, NoSaturate, [f32::MAX, INF]), [0x7B, 0x7C]);
}

#[test]
fn only_ieee_and_fn_nan_sign_their_nans() {
    assert_eq!(decode(E4M3, 0xFF), 0xFFC0_0000);
    for specials in [Fnuz, P3109] {
        let format = Format::builder(4, 3).specials(specials);
        assert_eq!(decode(format, 0x80), 0x7FC0_0000);
        assert_eq!(codes(format, NearestEven, Saturate, [f32::NAN, -f32::NAN]), [0x80, 0x80]);
    }
}

#[test]
fn an_ieee_nan_keeps_its_payload_and_turns_quiet() {
    let nans = [0x7F80_0001, 0xFFA0_0000].map(f32::from_bits);
    assert_eq!(codes(E5M2, NearestEven, Saturate, nans), [0x7E, 0xFF]);
    assert_eq!(decode(E5M2, 0x7D), 0x7FE0_0000);
}

#[test]
fn a_finite_format_sends_nan_where_it_is_told() {
    assert_eq!(codes(E2M1, NearestEven, Saturate, [f32::NAN, -f32::NAN]), [0x7, 0xF]);
    let format = E2M1.build().unwrap();
    let to_zero = Policy::default_for(format).with_nan_to(NanTo::Zero);
    assert_eq!(reference::encode(format, to_zero, (-f32::NAN).to_bits()), 0);
}

#[test]
fn negatives_in_an_unsigned_format() {
    const NAN: u32 = 0x3F0;
    let values = [-0.0, -1e-30, -1.0, -INF];
    assert_eq!(codes(UF10, NearestEven, NoSaturate, values), [0, 0, NAN, NAN]);
    assert_eq!(codes(UF10, Down, NoSaturate, values), [0, NAN, NAN, NAN]);
    assert_eq!(codes(UF10, Up, NoSaturate, values), [0, 0, 0, NAN]);
    assert_eq!(codes(UF10, NearestEven, SaturateFinite, values), [0; 4]);
}

#[test]
fn a_format_with_no_zero() {
    let values = [f32::from_bits(1), 0.0, -0.0, -1.0];
    for &rounding in Rounding::ALL {
        assert_eq!(codes(UE8M0, rounding, NoSaturate, values), [0, 0xFF, 0xFF, 0xFF]);
        assert_eq!(codes(UE8M0, rounding, Saturate, values), [0; 4]);
    }
}

#[test]
fn with_no_negative_zero_tiny_negatives_give_code_0() {
    let fnuz = Format::builder(4, 3).specials(Fnuz);
    assert_eq!(codes(fnuz, NearestEven, NoSaturate, [-0.0, -1e-7]), [0, 0]);
}

#[test]
fn tables_have_the_rows_that_their_codes_need() {
    let rows = |format: FormatBuilder| {
        let format = format.build().unwrap();
        GoldenTable::new(format, Policy::default_for(format)).rows().len()
    };
    assert_eq!((rows(E4M3), rows(Format::builder(8, 10))), (256, 524_290));
}

/// A table asks the reference only where it expects a change, so look between those places too.
#[test]
fn tables_cover_every_pattern_and_agree_with_the_reference() {
    let mut rng = fastrand::Rng::with_seed(1);
    for spec in custom_specs(300).iter().filter(|spec| spec.format.bits() <= 13) {
        let table = spec.table();
        let rows = table.rows();
        assert_eq!((rows[0].first, rows[rows.len() - 1].last), (0, u32::MAX));
        assert!(
            rows.windows(2)
                .all(|pair| pair[0].last + 1 == pair[1].first && pair[0].code != pair[1].code)
        );
        for row in rows {
            for bits in [row.last, rng.u32(row.first..=row.last)] {
                assert_eq!(
                    reference::encode(spec.format, spec.policy, bits),
                    row.code,
                    "{}",
                    spec.text
                );
            }
        }
    }
}
