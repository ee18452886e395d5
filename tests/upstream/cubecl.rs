//! The casts that CubeCL's runtime tests pin.

use half::f16;
use picofloat::{Codec, E2M1, E2M3, E3M2, E4M3, E5M2, Minifloat, Tf32, UE8M0, packed, slice};
use picofloat_testkit::{GoldenTable, quick_inputs};

use crate::{codes, every_code};

const INPUTS: [f32; 4] = [-2.1, 1.8, 0.4, 1.2];

/// Encodes `lanes` values a call, into an output that starts out wrong.
fn encode_in_lanes<T: Minifloat>(values: &[f32], lanes: usize) -> Vec<T> {
    let mut encoded = vec![T::MIN; values.len()];
    for (values, encoded) in values.chunks(lanes).zip(encoded.chunks_mut(lanes)) {
        slice::encode(values, encoded).unwrap();
    }
    encoded
}

#[test]
fn four_values_go_there_and_back_in_1_2_and_4_lanes() {
    fn check<T: Minifloat<Bits = u8>>(expected: [u8; 4], decoded: [f32; 4]) {
        assert_eq!(codes::<T, 4>(INPUTS), expected);
        for lanes in [1, 2, 4] {
            let encoded = encode_in_lanes::<T>(&INPUTS, lanes);
            assert_eq!(encoded.iter().map(|code| code.to_bits()).collect::<Vec<_>>(), expected);
            let mut values = [f32::NAN; 4];
            for (codes, values) in encoded.chunks(lanes).zip(values.chunks_mut(lanes)) {
                slice::decode(codes, values).unwrap();
            }
            assert_eq!(values, decoded);
        }
    }
    check::<E4M3>([0xC0, 0x3E, 0x2D, 0x3A], [-2.0, 1.75, 0.40625, 1.25]);
    check::<E5M2>([0xC0, 0x3F, 0x36, 0x3D], [-2.0, 1.75, 0.375, 1.25]);
    check::<E2M3>([0x30, 0x0E, 0x03, 0x0A], [-2.0, 1.75, 0.375, 1.25]);
    check::<E3M2>([0x30, 0x0F, 0x06, 0x0D], [-2.0, 1.75, 0.375, 1.25]);
    check::<E2M1>([0xC, 0x4, 0x1, 0x2], [-2.0, 2.0, 0.5, 1.0]);
}

#[test]
fn fp4_travels_two_to_a_byte() {
    let mut bytes = [0xFF_u8; 2];
    packed::pack(&INPUTS.map(E2M1::from_f32), &mut bytes).unwrap();
    assert_eq!(bytes, [0x4C, 0x21]);
}

#[test]
fn fp8_travels_four_to_a_word() {
    let mut words = [u32::MAX];
    packed::pack(&INPUTS.map(E4M3::from_f32), &mut words).unwrap();
    assert_eq!(words, [0x3A2D_3EC0]);
    let lanes: [E4M3; 4] = packed::get_lanes(words[0], 0).unwrap();
    assert_eq!(lanes.map(E4M3::to_f32), [-2.0, 1.75, 0.40625, 1.25]);
}

#[test]
fn ue8m0_rounds_up() {
    let top = f32::from_bits(254 << 23);
    assert_eq!(codes::<UE8M0, 4>([2.0, 1024.0, 57312.0, top]), [0x80, 0x89, 0x8F, 0xFE]);
    for field in 1..254 {
        let power = f32::from_bits(u32::from(field) << 23);
        let values = [power, 1.25 * power, 1.5 * power];
        assert_eq!(codes::<UE8M0, 3>(values), [field, field + 1, field + 1]);
    }
}

#[test]
fn ue8m0_has_no_zero_and_one_nan() {
    assert_eq!(UE8M0::from_bits(0x00).to_f32(), f32::MIN_POSITIVE / 2.0);
    assert!(UE8M0::from_bits(0xFF).to_f32().is_nan());
}

/// The quick inputs hold every f16 value, and each tie with its neighbours, the one above the
/// largest value included. NaN codes must agree too, and nothing may flush to zero.
#[test]
fn every_code_every_f16_and_the_edges_agree_in_4_and_8_lanes() {
    fn check<T: Minifloat<Bits = u8>>() {
        let table = GoldenTable::new(T::FORMAT, T::POLICY);
        let quarter_steps = (0..64_u8).map(|n| f32::from(n) / 4.0 * T::from_bits(1).to_f32());
        let edges = quarter_steps.chain([T::MAX.to_f32()]).flat_map(|value| [value, -value]);
        let values: Vec<_> =
            quick_inputs(&table).into_iter().map(f32::from_bits).chain(edges).collect();
        for lanes in [4, 8] {
            for (value, code) in values.iter().zip(encode_in_lanes::<T>(&values, lanes)) {
                assert_eq!(u32::from(code.to_bits()), table.encode(value.to_bits()), "{value:e}");
            }
            for codes in every_code::<T>().chunks(lanes) {
                let mut values = vec![f32::MAX; lanes];
                slice::decode(codes, &mut values).unwrap();
                for (code, value) in codes.iter().zip(values) {
                    assert_eq!(value.to_bits(), table.decode(code.to_bits().into()));
                }
            }
        }
    }
    check::<E4M3>();
    check::<E5M2>();
    check::<UE8M0>();
}

#[test]
fn bools_are_one_and_zero_and_only_zeros_are_false() {
    assert_eq!([true, false].map(|value| E4M3::from_bool(value).to_bits()), [0x38, 0x00]);
    assert_eq!([true, false].map(|value| E5M2::from_bool(value).to_bits()), [0x3C, 0x00]);
    for code in 0..=u8::MAX {
        let is_true = !matches!(code, 0x00 | 0x80);
        assert_eq!(E4M3::from_bits(code).to_bool(), is_true, "{code:#X}");
        assert_eq!(E5M2::from_bits(code).to_bool(), is_true, "{code:#X}");
    }
}

#[test]
fn bits_compare_where_values_do_not() {
    let [nan, same_nan] = [f32::NAN, f16::NAN.to_f32()].map(E4M3::from_f32);
    assert!(nan != same_nan && nan.to_bits() == same_nan.to_bits());
    let [zero, negative_zero] = [0.0, -0.0].map(E4M3::from_f32);
    assert!(zero == negative_zero && zero.to_bits() != negative_zero.to_bits());
}

#[test]
fn tf32_breaks_ties_away_from_zero() {
    let (tie, above) = (1.0 + 1.0 / 2048.0, 1.0 + 1.0 / 1024.0);
    let values = [tie - f32::EPSILON, tie, tie + f32::EPSILON, -tie];
    let expected = [1.0, above, above, -above];
    assert_eq!(values.map(|value| Tf32::from_f32(value).to_f32()), expected);
    assert_eq!(
        encode_in_lanes(&values, 4).into_iter().map(Tf32::to_f32).collect::<Vec<_>>(),
        expected
    );
}

#[test]
fn two_element_types_can_be_chosen_at_run_time() {
    let recode = |from: Codec, to: Codec, code| to.encode(from.decode(code));
    let codecs = std::hint::black_box([E4M3::CODEC, E5M2::CODEC]);
    assert_eq!(codecs.map(|codec| codec.encode(1.8)), [0x3E, 0x3F]);
    assert_eq!(recode(codecs[0], codecs[1], 0x3E), 0x3F);
    assert_eq!(recode(codecs[1], codecs[0], 0x3F), 0x3E);
    assert_eq!(E4M3::from_bits(0x3E).cast::<E5M2>().to_bits(), 0x3F);
}
