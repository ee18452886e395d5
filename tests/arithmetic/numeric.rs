//! The `num-traits` feature, against `f32`'s implementations.

use half::{bf16, f16};
use num_traits::float::FloatCore;
use num_traits::{
    AsPrimitive, Bounded, Float, FloatConst, FromBytes, FromPrimitive, Num, NumAssignRef, NumCast,
    One, Signed, ToBytes, ToPrimitive, Zero,
};
use picofloat::{E2M1, E4M3, E4M3Fnuz, E5M2, Tf32, UE4M3, UE8M0};

// Beside the imports above, whose methods share names with a type's own.
picofloat::minifloat! {
    pub Bf16 < e:8, m:7 >;
    pub Tiny < e:3, m:2, bias:40, p3109, saturate >;
    pub Small < e:3, m:2, bias:20 >;
    pub Large < e:3, m:2, bias:-10 >;
}

#[test]
fn one_is_finite_and_not_zero_in_a_format_without_it() {
    assert_eq!((Small::one(), Large::one()), (Small::MAX, Large::MIN_POSITIVE_SUBNORMAL));
}

fn results<F: Float>(a: F, b: F) -> Vec<F> {
    macro_rules! results {
        ($($name:ident($($argument:expr),*))*) => { vec![$(a.$name($($argument),*)),*] };
    }
    results! {
        floor() ceil() round() trunc() fract() abs() signum() recip() sqrt() cbrt() exp() exp2() exp_m1()
        ln() ln_1p() log2() log10() sin() cos() tan() asin() acos() atan() sinh() cosh() tanh() asinh()
        acosh() atanh() to_degrees() to_radians() powi(3) powf(b) log(b) hypot(b) atan2(b) min(b) max(b)
        copysign(b) mul_add(b, a) clamp(F::zero(), F::one())
    }
}

#[test]
fn each_method_of_float_is_the_one_that_it_is_named() {
    for (a, b) in [(0.625, 3.0), (-2.5, 1.75), (7.0, -0.5)] {
        let got = results(E4M3::from_f64(a), E4M3::from_f64(b));
        for (index, (got, wanted)) in got.into_iter().zip(results(a, b)).enumerate() {
            let wanted = E4M3::from_f64(wanted);
            assert!(
                got == wanted || (got.is_nan() && wanted.is_nan()),
                "method {index} of {a}, {b}"
            );
        }
    }
    let [two, five] = [2.0, 5.0].map(E4M3::from_f32);
    assert_eq!(
        [Float::abs_sub(five, two), Signed::abs_sub(&two, &five)].map(E4M3::to_f32),
        [3.0, 0.0]
    );
    assert_eq!(Float::integer_decode(-five), Float::integer_decode(-5_f32));
}

#[test]
fn without_an_infinity_the_largest_value_stands_in() {
    fn limits<F: Float>() -> ([Option<f32>; 3], bool) {
        let limits = [F::infinity(), F::neg_infinity(), F::epsilon()];
        (limits.map(|limit| limit.to_f32()), F::infinity().is_infinite())
    }
    assert_eq!(limits::<E4M3>(), ([448.0, -448.0, 0.125].map(Some), false));
    assert_eq!(limits::<E4M3Fnuz>(), ([240.0, -240.0, 0.125].map(Some), false));
    assert_eq!(limits::<E5M2>(), ([f32::INFINITY, f32::NEG_INFINITY, 0.25].map(Some), true));
    assert!(limits::<Tiny>().1, "its policy saturates, but it has an infinity");
    assert_eq!(<E4M3Fnuz as FloatCore>::neg_zero().to_bits(), 0);
}

#[test]
fn a_format_has_the_traits_that_it_has_the_values_for() {
    fn seven<N: NumAssignRef + Copy>() -> N {
        let two = N::one() + N::one();
        two * two * two - N::one() + N::zero()
    }
    assert_eq!((seven::<UE4M3>().to_f32(), seven::<E2M1>().to_f32()), (7.0, 4.0));
    assert!(Signed::is_negative(&E2M1::NEG_ONE) && E2M1::NEG_ZERO.is_zero());
    assert_eq!([UE8M0::one(), Bounded::min_value()].map(UE8M0::to_bits), [0x7F, 0]);
    assert_eq!([E4M3::PI(), E4M3::TAU()].map(E4M3::to_f32), [3.25, 6.5]);
}

#[test]
fn casts_and_text_round_once() {
    // Just above a tie, by less than an f64 can hold.
    let (above_tie, rounded) = ((1_u128 << 100) + (1 << 92) + 1, (1_u128 << 100) + (1 << 93));
    assert_eq!(<Bf16 as NumCast>::from(above_tie).and_then(|x| x.to_u128()), Some(rounded));
    let negative = Bf16::from_i128(-above_tie.cast_signed());
    assert_eq!(negative.and_then(|x| x.to_i128()), Some(-rounded.cast_signed()));
    assert_eq!(
        AsPrimitive::<Bf16>::as_((1_u64 << 63) + (1 << 55) + 1).to_u64(),
        (1 << 63) + (1 << 56)
    );
    assert_eq!(AsPrimitive::<E4M3>::as_(1.0625 + 1e-12).to_bits(), 0x39);

    assert_eq!(
        (E4M3::NAN.to_i32(), E4M3::MAX.to_u8(), E4M3::MAX.to_u16()),
        (None, None, Some(448))
    );
    assert_eq!(
        (AsPrimitive::<u8>::as_(E4M3::MAX), AsPrimitive::<f64>::as_(E4M3::MAX)),
        (255, 448.0)
    );

    let parse = |text, radix| E4M3::from_str_radix(text, radix).map(E4M3::to_bits).ok();
    assert_eq!(
        [parse("1.06250000000000000001", 10), parse("10", 16), parse("1", 99), parse("x", 10)],
        [Some(0x39), None, None, None]
    );
    assert_eq!(ToBytes::to_be_bytes(&Tf32::ONE), [0, 1, 0xFC, 0]);
    assert_eq!(<Tf32 as FromBytes>::from_le_bytes(&[0, 0xFC, 1, 0xFF]), Tf32::ONE);
}

#[test]
fn casts_reach_the_types_of_half() {
    let (narrow, brain): (f16, bf16) = (E4M3::MAX.as_(), E4M3::MIN.as_());
    assert_eq!([narrow.to_f32(), brain.to_f32()], [448.0, -448.0]);
    let values: [E4M3; 2] = [f16::from_f32(1.8).as_(), bf16::from_f32(-1.8).as_()];
    assert_eq!(values.map(E4M3::to_bits), [0x3E, 0xBE]);
}

#[test]
fn casts_keep_subnormals_that_the_cpu_would_flush() {
    let (smallest, single) = std::hint::black_box((Tf32::from_bits(1), f32::from_bits(1 << 13)));
    let (wide, narrowed) = picofloat_testkit::FloatMode::FLUSH.run(|| {
        let wide = [num_traits::ToPrimitive::to_f64(&smallest), Some(smallest.as_())];
        let narrowed = [num_traits::NumCast::from(single), Some(single.as_())];
        (wide, narrowed.map(|value| value.map(Tf32::to_bits)))
    });
    assert_eq!((wide, narrowed), ([Some(2_f64.powi(-136)); 2], [Some(1); 2]));
}
