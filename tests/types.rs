//! Declared types: their conversions, limits, classification, order and text.

#![forbid(unsafe_code)]
#![warn(clippy::pedantic)]
#![allow(clippy::float_cmp, reason = "the conversions are exact")]

use std::num::FpCategory;

use half::{bf16, f16};
use minifloat_tables::reference;
use picofloat::{
    E2M1, E2M3, E3M2, E4M3, E4M3Fnuz, E5M2, EncodeError, Minifloat, Rounding, Tf32, UE8M0,
    minifloat,
};
use picofloat_testkit::{GoldenTable, fixed_point_input, quick_inputs, widen, with_predefined};

minifloat! {
    /// Docs and attributes pass through.
    #[derive(Hash)]
    #[allow(clippy::derived_hash_with_manual_eq)]
    pub(crate) Lux < e:4, m:4, bias:3, unsigned, finite, nan_to: zero, encoder: table >;
    Wide < e:5, m:6, saturate, round: toward_zero, >;
    Deep < p3109, m:2, e:4, bias:140, decoder: compact, round: odd >;
    High < e:3, m:2, bias:-9, fn_nan, no_saturate, encoder: table, round: down >;
    Cuda < e:2, m:1, finite, like: cuda >;
    F16 < e:5, m:10 >;
    Bf16 < e:8, m:7 >;
    #[cfg(any())]
    Lux < e:2, m:2 >;
}

/// A type with its functions as plain pointers, so that each check is compiled once.
struct Subject {
    name: &'static str,
    table: GoldenTable,
    exact: Box<dyn Fn(f64) -> u32>,
    from_f32: fn(f32) -> u32,
    from_f64: fn(f64) -> u32,
    from_i64: fn(i64) -> u32,
    from_u64: fn(u64) -> u32,
    from_fixed: fn(i32, u32) -> u32,
    to_f32: fn(u32) -> f32,
    to_fixed: fn(u32, u32) -> i32,
    is_nan_finite_negative: fn(u32) -> [bool; 3],
    compare: fn(u32, u32) -> (Option<std::cmp::Ordering>, bool),
    limits: [f32; 2],
}

macro_rules! subject {
    ($type:ty) => {{
        #[allow(clippy::cast_possible_truncation)]
        fn new(code: u32) -> $type {
            <$type>::from_bits(code as _)
        }
        Subject {
            name: stringify!($type),
            table: GoldenTable::new(<$type>::FORMAT, <$type>::POLICY),
            exact: Box::new(|value| reference::encode_f64(<$type>::FORMAT, <$type>::POLICY, value)),
            from_f32: |value| code(<$type>::from_f32(value)),
            from_f64: |value| code(<$type>::from_f64(value)),
            from_i64: |value| code(<$type>::from_i64(value)),
            from_u64: |value| code(<$type>::from_u64(value)),
            from_fixed: |value, bits| code(<$type>::from_fixed(value, bits)),
            to_f32: |code| new(code).to_f32(),
            to_fixed: |code, bits| new(code).to_fixed(bits),
            is_nan_finite_negative: |code| {
                [new(code).is_nan(), new(code).is_finite(), new(code).is_sign_negative()]
            },
            compare: |a, b| (new(a).partial_cmp(&new(b)), new(a) == new(b)),
            limits: [<$type>::MIN.to_f32(), <$type>::MAX.to_f32()],
        }
    }};
}

macro_rules! predefined {
    ($($(#[$doc:meta])* $name:ident $options:tt $other_names:tt;)*) => {
        [$(subject!(picofloat::$name)),*]
    };
}

fn code<T: Minifloat>(value: T) -> u32 {
    value.to_bits().into()
}

fn subjects() -> impl Iterator<Item = Subject> {
    let custom = [subject!(Lux), subject!(Wide), subject!(Deep), subject!(High), subject!(Cuda)];
    with_predefined!(predefined).into_iter().chain(custom)
}

#[test]
fn f32_conversions_match_the_table() {
    for Subject { name, table, from_f32, to_f32, .. } in subjects() {
        for bits in quick_inputs(&table) {
            assert_eq!(from_f32(f32::from_bits(bits)), table.encode(bits), "{name}: {bits:#X}");
        }
        let high_bits = u32::MAX << table.values().len().ilog2();
        assert_eq!(
            table.check_decoder(|code| to_f32(code | high_bits).to_bits()),
            Ok(()),
            "{name}"
        );
    }
}

#[test]
fn wide_sources_round_once() {
    let mut rng = fastrand::Rng::with_seed(4);
    for Subject { name, exact, from_f64, from_i64, from_u64, from_fixed, .. } in subjects() {
        for _ in 0..20_000 {
            let (value, fraction_bits) = fixed_point_input(&mut rng);
            let wide = f64::from(value) * 0.5_f64.powf(fraction_bits.min(900).into());
            assert_eq!(from_fixed(value, fraction_bits), exact(wide), "{name}: {wide}");
            assert_eq!(from_f64(wide), exact(wide), "{name}: {wide}");

            let shift = rng.i32(0..32);
            let (integer, wide) = (i64::from(value) << shift, f64::from(value) * 2_f64.powi(shift));
            assert_eq!(from_i64(integer), exact(wide), "{name}: {integer}");
            assert_eq!(from_u64(integer.unsigned_abs()), exact(wide.abs()), "{name}: {integer}");
        }
    }
    // Just above a tie, by less than an f64 can hold.
    assert_eq!(Bf16::from_u64((1 << 63) + (1 << 55) + 1).to_u64(), (1 << 63) + (1 << 56));
}

#[test]
#[allow(clippy::cast_possible_truncation, reason = "`as` saturates, and gives 0 for NaN")]
fn fixed_point_out_is_the_nearest_integer() {
    for Subject { name, table, to_fixed, .. } in subjects() {
        for (code, &bits) in (0..).zip(table.values()).step_by(table.values().len() / 4096 * 2 + 1)
        {
            for fraction_bits in [0, 1, 7, 16, 22, 31, 32, 140, 170, 181, u32::MAX] {
                let scale = 2_f64.powf(fraction_bits.min(800).into());
                let expected = (widen(f32::from_bits(bits)) * scale).round_ties_even() as i32;
                assert_eq!(
                    to_fixed(code, fraction_bits),
                    expected,
                    "{name}: {code:#X}, {fraction_bits}"
                );
            }
        }
    }
}

#[test]
fn classes_limits_and_order_are_those_of_the_values() {
    let mut rng = fastrand::Rng::with_seed(5);
    for Subject { name, table, is_nan_finite_negative, compare, limits, .. } in subjects() {
        let value = |code| widen(f32::from_bits(table.decode(code)));
        let count = u32::try_from(table.values().len()).unwrap();
        for a in 0..count {
            let x = value(a);
            assert_eq!(
                is_nan_finite_negative(a),
                [x.is_nan(), x.is_finite(), x.is_sign_negative()],
                "{name}: {a:#X}"
            );
            for b in [a, a ^ (count / 2), rng.u32(..count)] {
                assert_eq!(
                    compare(a, b),
                    (x.partial_cmp(&value(b)), x == value(b)),
                    "{name}: {a:#X}, {b:#X}"
                );
            }
        }
        let finite = || (0..count).map(value).filter(|x| x.is_finite());
        assert_eq!(
            limits.map(widen),
            [finite().fold(f64::MAX, f64::min), finite().fold(0.0, f64::max)],
            "{name}"
        );
    }
}

#[test]
fn constants_have_their_published_values() {
    let maxima = [E4M3::MAX.to_f32(), E5M2::MAX.to_f32(), E2M3::MAX.to_f32(), E3M2::MAX.to_f32()];
    assert_eq!(maxima, [448.0, 57344.0, 7.5, 28.0]);
    let small = [E4M3::MIN_POSITIVE, E4M3::MIN_POSITIVE_SUBNORMAL, E4M3::EPSILON, E4M3::NEG_ONE];
    assert_eq!(small.map(E4M3::to_f32), [1.0 / 64.0, 1.0 / 512.0, 0.125, -1.0]);
    assert_eq!(small.map(E4M3::classify)[..2], [FpCategory::Normal, FpCategory::Subnormal]);
    assert_eq!(
        (E5M2::NEG_INFINITY.to_bits(), E4M3Fnuz::NAN.to_bits(), UE8M0::ONE.to_bits()),
        (0xFC, 0x80, 0x7F)
    );
    assert_eq!(
        (F16::MANTISSA_DIGITS, F16::MIN_EXP, F16::MAX_EXP),
        (f16::MANTISSA_DIGITS, f16::MIN_EXP, f16::MAX_EXP)
    );
    assert_eq!((E2M1::BITS, size_of::<E2M1>(), size_of::<Wide>(), size_of::<Tf32>()), (4, 1, 2, 4));
}

#[test]
fn f16_and_bf16_specs_agree_with_half() {
    for bits in quick_inputs(&GoldenTable::new(F16::FORMAT, F16::POLICY)) {
        let value = f32::from_bits(bits);
        assert_eq!(F16::from_f32(value).to_bits(), f16::from_f32(value).to_bits(), "{bits:#X}");
    }
    for bits in quick_inputs(&GoldenTable::new(Bf16::FORMAT, Bf16::POLICY)) {
        let value = f32::from_bits(bits);
        assert_eq!(Bf16::from_f32(value).to_bits(), bf16::from_f32(value).to_bits(), "{bits:#X}");
    }
    for bits in 0..=u16::MAX {
        assert_eq!(
            F16::from_bits(bits).to_f32().to_bits(),
            f16::from_bits(bits).to_f32().to_bits()
        );
        assert_eq!(
            Bf16::from_bits(bits).to_f32().to_bits(),
            bf16::from_bits(bits).to_f32().to_bits()
        );
    }
}

#[test]
fn halves_convert_as_their_f32_values_do() {
    let table = GoldenTable::new(Wide::FORMAT, Wide::POLICY);
    for bits in 0..=u16::MAX {
        let (half, brain) = (f16::from_bits(bits), bf16::from_bits(bits));
        assert_eq!(code(Wide::from_f16(half)), table.encode(half.to_f32().to_bits()));
        assert_eq!(code(Wide::from_bf16(brain)), table.encode(brain.to_f32().to_bits()));
    }
    for value in (0..1 << Tf32::BITS).map(Tf32::from_bits) {
        assert_eq!(value.to_f16().to_bits(), f16::from_f32(value.to_f32()).to_bits());
        assert_eq!(value.to_bf16().to_bits(), bf16::from_f32(value.to_f32()).to_bits());
    }
}

#[test]
fn conversions_are_const() {
    const GAIN: E4M3 = E4M3::from_f32(1.8);
    const UP: E4M3 = E4M3::from_f32_with(1.8, E4M3::POLICY.with_rounding(Rounding::Up));
    const FROM_WIDE: E4M3 = E4M3::from_f64(1.0625 + 1e-12);
    const SCALED: f32 = E4M3::from_f32_scaled(3.6, 2.0).to_f32_scaled(2.0);
    const TOO_BIG: Result<E4M3, EncodeError> = E4M3::try_from_f32(465.0);
    assert_eq!([GAIN, UP, FROM_WIDE].map(E4M3::to_bits), [0x3E, 0x3F, 0x39]);
    assert_eq!((SCALED, TOO_BIG), (3.5, Err(EncodeError::Overflow)));
}

#[test]
fn lossless_conversions_are_from() {
    assert_eq!((f32::from(E4M3::MAX), f64::from(E4M3::MIN)), (448.0, -448.0));
    assert_eq!((f16::from(E5M2::MAX).to_f32(), bf16::from(UE8M0::MIN).to_bits()), (57344.0, 0x40));
    assert_eq!(
        [F16::from(255_u8), F16::from(-128_i8), F16::from(true)].map(F16::to_i64),
        [255, -128, 1]
    );
    assert_eq!(E5M2::from_bits(0xFF).to_f64().to_bits(), 0xFFFC << 48);
}

#[test]
fn text_is_that_of_f32() {
    let value = E4M3::from_f32(1.8);
    assert_eq!(
        format!("{value} {value:>7.3} {:?} {}", E4M3::MAX, E4M3::NAN),
        "1.75   1.750 448.0 NaN"
    );
}

#[test]
fn bits_above_the_width_are_ignored_however_they_got_there() {
    let dirty = Cuda { __bits: 0xF2 };
    assert_eq!((dirty.to_bits(), dirty.to_f32(), dirty), (0x2, 1.0, Cuda::ONE));
}

#[test]
fn the_macro_works_in_a_function_and_inside_another_macro() {
    macro_rules! declare {
        ($name:ident, $e:literal, $bias:expr) => {
            minifloat!($name < e:$e, m:1, bias:$bias, finite >);
        };
    }
    declare!(Local, 2, -1);
    // The macro has a parameter of this name.
    minifloat!(#[allow(non_camel_case_types)] value < e:2, m:1, finite >);
    assert_eq!(value::MAX.to_f32(), 6.0);
    minifloat!(E5M2<saturate>);
    assert_eq!((Local::MAX.to_f32(), E5M2::from_f32(1e9).to_f32()), (24.0, 57344.0));
}

#[test]
#[allow(dead_code, non_camel_case_types, non_upper_case_globals)]
fn a_users_items_may_be_named_like_the_macros_variables() {
    struct value;
    const code: u8 = 0;
    static other: u8 = 0;
    minifloat!(Beside < e:2, m:1, finite >);
    assert_eq!((Beside::from_f32(1.5) + Beside::ONE).to_f32(), 2.0);
}

#[test]
fn cfg_counts_within_cfg_attr() {
    minifloat! {
        #[cfg_attr(test, derive(Hash), cfg_attr(true, cfg(false)))]
        Chosen < e:2, m:2, finite >;
        #[cfg_attr(not(test), cfg(false))]
        #[cfg_attr(test, allow(dead_code))]
        Chosen < e:2, m:1, finite >;
    }
    assert_eq!(Chosen::BITS, 4);
}

#[test]
fn cfg_counts_however_it_is_spelled() {
    macro_rules! declare {
        ($cfg:path) => {
            minifloat! {
                #[r#cfg(false)]
                Chosen < e:2, m:2, finite >;
                #[r#cfg_attr(true, r#cfg(false))]
                Chosen < e:2, m:3, finite >;
                #[cfg_attr(true, $cfg(false))]
                Chosen < e:2, m:4, finite >;
                Chosen < e:2, m:1, finite >;
            }
        };
    }
    declare!(cfg);
    assert_eq!(Chosen::BITS, 4);
}

/// Section names like this one are ELF's. The firmware tests look at where the tables land.
#[cfg(target_os = "linux")]
#[test]
fn a_link_section_needs_no_unsafe_code_of_the_users() {
    minifloat!(Placed < e:2, m:1, finite, encoder: table, section: ".rodata.placed" >);
    assert_eq!(Placed::from_f32(std::hint::black_box(2.9)).to_f32(), 3.0);
}

#[test]
fn each_macro_error_is_one_message_at_its_token() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
