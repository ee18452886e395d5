//! What AMD's tests of its conversion builtins pin. Its fp8 is E4M3, bf8 is E5M2, fp6 is E2M3, bf6
//! is E3M2 and fp4 is E2M1.

use picofloat::{E2M1, E2M3, E3M2, E4M3, E5M2, Minifloat, minifloat, packed};

use crate::{codes, every_code};

minifloat! {
    Fp4 < e:2, m:1, finite, nan_to: zero >;
    ScaleExponent < e:8, m:0, unsigned, fn_nan, no_zero, round: toward_zero >;
}

const FP4_VALUES: [f32; 8] = [0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0];

/// Each pair of FP4 values, with the byte that holds it.
fn fp4_pairs() -> impl Iterator<Item = ([f32; 2], u32)> {
    let numbered = || (0..).zip(FP4_VALUES);
    numbered().flat_map(move |(i, a)| numbered().map(move |(j, b)| ([a, b], j << 4 | i)))
}

#[test]
fn a_pair_goes_into_either_half_of_a_word() {
    fn halves<T: Minifloat>() -> [u32; 2] {
        [0, 1].map(|half| {
            let mut word = 0xAAAA_BBBB;
            packed::set_lanes(&mut word, half, [1.0, 2.0].map(T::from_f32)).unwrap();
            word
        })
    }
    assert_eq!(halves::<E4M3>(), [0xAAAA_4038, 0x4038_BBBB]);
    assert_eq!(halves::<E5M2>(), [0xAAAA_403C, 0x403C_BBBB]);
}

#[test]
fn a_pair_or_one_selected_byte_decodes() {
    let word = u32::from_le_bytes([0x38, 0x40, 0x44, 0x48]);
    let pair = |half| packed::get_lanes(word, half).unwrap().map(E4M3::to_f32);
    assert_eq!([0, 1].map(pair), [[1.0, 2.0], [3.0, 4.0]]);
    let byte = |byte| packed::get_lanes(word, byte).unwrap().map(E4M3::to_f32);
    assert_eq!([0, 1, 2, 3].map(byte), [[1.0], [2.0], [3.0], [4.0]]);
}

#[test]
fn a_scale_divides_on_encode_and_multiplies_on_decode() {
    let scaled = [1.0, 2.0].map(|value| E4M3::from_f32_scaled(value, 2.0));
    assert_eq!(scaled.map(E4M3::to_bits), [0x30, 0x38]);
    assert_eq!(scaled.map(|code| code.to_f32_scaled(2.0)), [1.0, 2.0]);
}

/// The instructions read only a scale's exponent, so 3 acts as 2. Here the whole scale counts
/// unless it is cut down first.
#[test]
fn a_truncated_scale_is_its_exponent() {
    let exponent = ScaleExponent::from_f32(3.0).to_f32();
    assert_eq!(E4M3::from_f32_scaled(1.0, exponent).to_bits(), 0x30);
    assert_eq!(E4M3::from_f32_scaled(3.0, 3.0).to_bits(), 0x38);
}

#[test]
fn stochastic_rounding_keeps_a_value_that_the_format_holds() {
    for random in [0, 0xDEAD_BEEF, u32::MAX] {
        assert_eq!(E4M3::from_f32_stochastic(1.0, random).to_bits(), 0x38);
        assert_eq!(E5M2::from_f32_stochastic(1.0, random).to_bits(), 0x3C);
        assert_eq!(E4M3::from_f32_scaled_stochastic(2.0, 2.0, random).to_bits(), 0x38);
        assert_eq!(E5M2::from_f32_scaled_stochastic(2.0, 2.0, random).to_bits(), 0x3C);
        for (pair, _) in fp4_pairs() {
            let plain = |value| E2M1::from_f32_stochastic(value, random);
            let scaled = |value| E2M1::from_f32_scaled_stochastic(4.0 * value, 4.0, random);
            assert_eq!(pair.map(plain).map(E2M1::to_f32), pair);
            assert_eq!(pair.map(scaled).map(E2M1::to_f32), pair);
        }
    }
}

#[test]
fn all_64_fp4_pairs_survive_with_the_first_in_the_low_nibble() {
    assert_eq!(fp4_pairs().count(), 64);
    for (pair, byte) in fp4_pairs() {
        let mut word = 0;
        packed::set_lanes(&mut word, 0, pair.map(E2M1::from_f32)).unwrap();
        assert_eq!(word, byte);
        assert_eq!(packed::get_lanes(word, 0).unwrap().map(E2M1::to_f32), pair);
    }
}

#[test]
fn all_64_fp6_codes_survive_six_words_interleaved() {
    fn check<T: Minifloat<Bits = u8>>() {
        for first in [0, 32] {
            let values = &every_code::<T>()[first..];
            let run = |start: usize| -> [T; 16] {
                std::array::from_fn(|index| T::from_f32(values[start + index].to_f32()))
            };
            let mut words = [u32::MAX; 6];
            packed::pack_interleaved(&run(0), &run(16), &mut words).unwrap();
            let mut fields = [T::MAX; 32];
            packed::unpack(&words, &mut fields).unwrap();
            let expected = std::array::from_fn(|field| (first + field / 2 + field % 2 * 16) as u8);
            assert_eq!(fields.map(T::to_bits), expected);
        }
    }
    check::<E2M3>();
    check::<E3M2>();
}

#[test]
fn fp6_fields_straddle_words() {
    let mut values = [E2M3::from_bits(0); 32];
    for index in [0, 5, 31] {
        values[index] = E2M3::from_bits(0x3F);
    }
    let mut words = [u32::MAX; 6];
    packed::pack(&values, &mut words).unwrap();
    assert_eq!(words, [0xC000_003F, 0xF, 0, 0, 0, 0xFC00_0000]);
}

/// The builtins' tests want 0 for NaN. AMD's own header gives 7, as our default does.
#[test]
fn fp4_takes_infinity_to_7_and_nan_as_asked() {
    assert_eq!(codes::<Fp4, 2>([f32::INFINITY, f32::NAN]), [7, 0]);
    assert_eq!(codes::<E2M1, 2>([f32::INFINITY, f32::NAN]), [7, 7]);
}
