//! What oneDNN's float8 tests pin. It does not saturate.

use half::f16;
use picofloat::{E5M2, Minifloat, minifloat, slice};
use picofloat_testkit::GoldenTable;

use crate::every_code;

minifloat! {
    E4M3 < no_saturate >;
    F16 < e:5, m:10 >;
}

fn table<T: Minifloat>() -> GoldenTable {
    GoldenTable::new(T::FORMAT, T::POLICY)
}

#[test]
fn every_code_survives_but_a_signalling_nan_is_quieted() {
    for code in 0..=u8::MAX {
        let (e4m3, e5m2) = (E4M3::from_bits(code), E5M2::from_bits(code));
        assert_eq!(E4M3::from_f32(e4m3.to_f32()).to_bits(), code);
        assert_eq!(E4M3::from_f16(e4m3.to_f16()).to_bits(), code);
        let quieted = match code {
            0x7D => 0x7F,
            0xFD => 0xFF,
            _ => code,
        };
        assert_eq!(E5M2::from_f32(e5m2.to_f32()).to_bits(), quieted);
        assert_eq!(E5M2::from_f16(e5m2.to_f16()).to_bits(), quieted);
    }
}

#[test]
fn all_256_codes_reach_f32_and_f16_bit_for_bit() {
    fn check<T: Minifloat<Bits = u8>>(to_f16: fn(T) -> f16) {
        let (codes, mut values) = (every_code::<T>(), [f32::MAX; 256]);
        slice::decode(&codes, &mut values).unwrap();
        assert_eq!(values.map(f32::to_bits), table::<T>().values());
        for (code, value) in codes.into_iter().zip(values) {
            assert_eq!(to_f16(code).to_bits(), f16::from_f32(value).to_bits());
        }
    }
    check(E4M3::to_f16);
    check(E5M2::to_f16);
}

#[test]
fn all_f16_reach_both_formats_bit_for_bit() {
    fn check<T: Minifloat<Bits = u8>>(from_f16: fn(f16) -> T) {
        let halves: Vec<_> = (0..=u16::MAX).map(f16::from_bits).collect();
        let values: Vec<_> = halves.iter().map(|half| half.to_f32()).collect();
        let (table, mut codes) = (table::<T>(), vec![T::MAX; halves.len()]);
        slice::encode(&values, &mut codes).unwrap();
        for (half, code) in halves.into_iter().zip(codes) {
            let expected = table.encode(half.to_f32().to_bits()) as u8;
            assert_eq!([code, from_f16(half)].map(T::to_bits), [expected; 2], "{half}");
        }
    }
    check(E4M3::from_f16);
    check(E5M2::from_f16);
}

#[test]
fn all_f16_reach_f32_bit_for_bit() {
    let codes: Vec<_> = (0..=u16::MAX).map(F16::from_bits).collect();
    let mut values = vec![f32::MAX; codes.len()];
    slice::decode(&codes, &mut values).unwrap();
    for (code, value) in codes.into_iter().zip(values) {
        assert_eq!(value.to_bits(), f16::from_bits(code.to_bits()).to_f32().to_bits());
    }
}

#[test]
fn we_round_once_and_a_detour_through_f16_rounds_as_onednn_does() {
    let value = 1.0625 + 1.0 / (1 << 20) as f32;
    assert_eq!(E4M3::from_f32(value).to_bits(), 0x39);
    assert_eq!(E4M3::from_f16(f16::from_f32(value)).to_bits(), 0x38);
}
