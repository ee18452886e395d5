//! Lookup tables and constant arrays, held to the golden table.

use picofloat::{E2M1, E2M3, E4M3, Lut, Minifloat, Narrow, SliceError, Tf32, lut, minifloat};
use picofloat_testkit::GoldenTable;

fn every_code<T: Narrow>() -> Vec<T> {
    (0..=T::FORMAT.code_mask()).map(|code| T::from_bits(code as u8)).collect()
}

fn golden<T: Minifloat>() -> GoldenTable {
    GoldenTable::new(T::FORMAT, T::POLICY)
}

#[test]
fn decode_tables_are_golden() {
    fn check<T: Narrow>() {
        let mut values = vec![0.0; 1 << T::FORMAT.bits()];
        T::decode_table().apply(&every_code(), &mut values).unwrap();
        assert_eq!(values.iter().map(|x| x.to_bits()).collect::<Vec<_>>(), golden::<T>().values());
        assert_eq!(size_of_val(T::decode_table()), size_of_val(&*values));
    }
    minifloat!(Tiny < e:2, m:0, unsigned, finite >);
    check::<Tiny>();
    check::<E2M1>();
    check::<E2M3>();
    check::<E4M3>();
    check::<picofloat::E5M2>();
    check::<picofloat::UE8M0>();
}

#[test]
fn a_table_is_the_same_in_a_const_and_at_run_time() {
    const DOUBLED: Lut<E2M1, i8> = lut!(|x: E2M1| (2.0 * x.to_f32()) as i8);
    let expected = [0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12];
    assert_eq!(DOUBLED.entries(), &expected);
    assert_eq!(Lut::from_fn(|x: E2M1| (2.0 * x.to_f32()) as i8).entries(), &expected);
    assert_eq!(format!("{DOUBLED:?}"), format!("{expected:?}"));
}

#[test]
fn silu_is_rounded_once() {
    let silu = |x: f64| x / (1.0 + (-x).exp());
    let table: Lut<E4M3, E4M3> = Lut::rounded(|x: E4M3| silu(x.to_f64()));
    let finite: Vec<E4M3> = every_code::<E4M3>().into_iter().filter(|x| x.is_finite()).collect();
    for &x in &finite {
        let error = |y: &&E4M3| (y.to_f64() - silu(x.to_f64())).abs();
        // Ties go to the even code, and -0 equals 0.
        let nearest = finite.iter().min_by_key(|y| (error(y).to_bits(), y.to_bits() % 2));
        assert_eq!(Some(&table.get(x)), nearest, "silu({x})");
    }
    assert!(table.get(E4M3::NAN).is_nan());

    let round = |value: f64| E4M3::from_f64(value).to_f64();
    let stepwise = |x: f64| round(x / round(1.0 + round((-x).exp())));
    assert!(finite.iter().any(|&x| stepwise(x.to_f64()) != table.get(x).to_f64()));
}

#[test]
fn an_f64_result_does_not_pass_through_f32() {
    const ABOVE_A_TIE: f64 = 1.0625 + 1e-12;
    const SCALED: Lut<E2M1, E4M3> = lut!(|x: E2M1| x.to_f64() * ABOVE_A_TIE => E4M3);
    const ON_THE_TIE: Lut<E2M1, E4M3> = lut!(|x: E2M1| x.to_f32() * 1.0625 => E4M3);
    let at_run_time: Lut<E2M1, E4M3> = Lut::rounded(|x: E2M1| x.to_f64() * ABOVE_A_TIE);
    let codes = [SCALED, at_run_time, ON_THE_TIE].map(|table| table.get(E2M1::ONE).to_bits());
    assert_eq!(codes, [0x39, 0x39, 0x38]);
}

#[test]
fn slices_of_unequal_length_are_refused_untouched() {
    let mut output = [9.0; 3];
    let result = E4M3::decode_table().apply(&[E4M3::ONE; 2], &mut output);
    assert_eq!((result, output), (Err(SliceError::Length { input: 2, output: 3 }), [9.0; 3]));
}

#[test]
fn a_table_applies_in_place() {
    static RELU: Lut<E2M1, E2M1> =
        lut!(|x: E2M1| if x.is_sign_negative() { E2M1::ZERO } else { x });
    let mut values = every_code();
    RELU.apply_in_place(&mut values);
    let codes: Vec<u8> = values.into_iter().map(E2M1::to_bits).collect();
    assert_eq!(codes, [0, 1, 2, 3, 4, 5, 6, 7, 0, 0, 0, 0, 0, 0, 0, 0]);
}

#[test]
fn arrays_are_quantised_at_compile_time() {
    const WEIGHTS: [E4M3; 4] = E4M3::from_f32_array([1.8, -1e9, 0.0, f32::NAN]);
    assert_eq!(WEIGHTS.map(E4M3::to_bits), [0x3E, 0xFE, 0x00, 0x7F]);
    assert_eq!(const { Tf32::from_f32_array([1.0]) }.map(Tf32::to_bits), [127 << 10]);
    assert_eq!(const { E2M1::from_f32_array([]) }, []);
}
