//! Parsing and printing, judged by exact rationals and by `f32`'s own grammar.

use std::cmp::Ordering;
use std::fmt::{LowerExp, UpperExp};
use std::str::FromStr;

use fastrand::Rng;
use minifloat_tables::reference;
use num_bigint::BigInt;
use num_rational::BigRational;
use picofloat::__private::text::parse_to_odd;
use picofloat::*;
use picofloat_testkit::widen;

use crate::types::{Down, Huge, Odd, Tiny, every_value};

minifloat!(Saturating < e:5, m:2, saturate, round: toward_zero >);

fn rational(value: f64) -> BigRational {
    BigRational::from_float(value).expect("a finite value")
}

/// The value of a decimal that has no sign, unreduced.
fn decimal(text: &str) -> BigRational {
    let (number, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let exponent = exponent.parse::<i32>().unwrap() - fraction.len() as i32;
    let power = |exponent: i32| BigInt::from(10).pow(exponent.max(0) as u32);
    let digits: BigInt = [whole, fraction].concat().parse().unwrap();
    BigRational::new_raw(digits * power(exponent), power(-exponent))
}

/// Rounding to odd, by its definition: exact, or odd and between its two neighbours.
fn is_rounded_to_odd(text: &str, result: f32) -> bool {
    let exact = decimal(text);
    exact == rational(widen(result))
        || (result.to_bits() % 2 == 1
            && rational(widen(result.next_down())) < exact
            && (result == f32::MAX || exact < rational(widen(result.next_up()))))
}

fn digits(rng: &mut Rng, most: usize) -> String {
    (0..rng.usize(1..=most)).map(|_| rng.digit(10)).collect()
}

/// The digits of a value with few bits, or of a number just beside it, and the first one's exponent.
fn near(rng: &mut Rng, value: f64) -> (String, i32) {
    let text = format!("{value:.130e}");
    let (number, exponent) = text.split_once('e').unwrap();
    let mut digits = number.replace('.', "").trim_end_matches('0').to_owned();
    match (rng.u8(..4), digits.pop()) {
        (0, Some(last)) => digits += &format!("{last}{}1", "0".repeat(rng.usize(..200))),
        (1, Some(last)) => {
            digits += &format!("{}{}", (last as u8 - 1) as char, "9".repeat(rng.usize(1..200)));
        }
        (2, _) => digits = format!("{digits}0")[..rng.usize(1..=digits.len() + 1)].to_owned(),
        (_, last) => digits.push(last.unwrap_or('0')),
    }
    (digits, exponent.parse().unwrap())
}

/// One of the many ways to write these digits.
fn spell(rng: &mut Rng, (digits, exponent): (String, i32)) -> String {
    let zeros = rng.usize(..4).pow(3);
    let padded = "0".repeat(zeros) + &digits + &"0".repeat(rng.usize(..3));
    let (before, after) = padded.split_at(rng.usize(..=padded.len()));
    format!("{before}.{after}e{}", exponent + 1 + zeros as i32 - before.len() as i32)
}

#[test]
fn decimals_round_to_odd() {
    let mut rng = Rng::with_seed(0x7E87);
    for _ in 0..20_000 {
        let number = if rng.bool() {
            let bits = rng.u32(..0x7F80_0000) >> (rng.u32(..8) / 7 * rng.u32(..31));
            let value = f32::from_bits(bits & !0 << rng.u32(..24));
            near(&mut rng, widen(value))
        } else {
            (digits(&mut rng, 30), rng.i32(-60..50))
        };
        let text = spell(&mut rng, number);
        let result = parse_to_odd(&text).unwrap();
        assert!(is_rounded_to_odd(&text, result), "{text} gave {result:e}");
        assert_eq!(parse_to_odd(&format!("-{text}")).unwrap().to_bits(), (-result).to_bits());
    }
}

#[test]
fn the_oracle_catches_rounding_to_nearest() {
    assert!(!is_rounded_to_odd("1.06250001", "1.06250001".parse().unwrap()));
}

/// Beside each value and midpoint, a decimal rounds as the reference rounds the odd `f64` beside it.
#[test]
fn every_format_and_policy_rounds_once() {
    let mut rng = Rng::with_seed(0x0DD);
    for spec in picofloat_testkit::custom_specs(200) {
        let (format, policy) = (spec.format, spec.policy);
        let value = |code| f64::from(f32::from_bits(reference::decode(format, code)));
        for _ in 0..24 {
            let code = rng.u32(..=format.max_code());
            let step = (value(code) - value(code.saturating_sub(1))) / 2.0;
            let edge = value(code) + step * f64::from(rng.i8(-1..=1));
            let (digits, exponent) = near(&mut rng, edge);
            let text = spell(&mut rng, (digits, exponent));
            let nearest: f64 = text.parse().unwrap();
            let stand_in = match decimal(&text).cmp(&rational(nearest)) {
                Ordering::Less if nearest.to_bits().is_multiple_of(2) => nearest.next_down(),
                Ordering::Greater if nearest.to_bits().is_multiple_of(2) => nearest.next_up(),
                _ => nearest,
            };
            for (sign, factor) in [("", 1.0), ("-", -1.0)] {
                let parsed = parse_to_odd(&format!("{sign}{text}")).unwrap();
                let expected = reference::encode_f64(format, policy, factor * stand_in);
                let actual = Codec::new(format, policy).encode(parsed);
                assert_eq!(actual, expected, "{sign}{text} in {}", spec.text);
            }
        }
    }
}

#[test]
fn the_grammar_is_that_of_f32() {
    const PIECES: &[&str] = &[
        "0", "1", "75", "9", ".", ".", "e", "E", "+", "-", "inf", "INITY", "NaN", "nan", " ", "_",
        ",", "x", "\u{2212}", "\u{663}", "\0",
    ];
    let mut rng = Rng::with_seed(0x6A4);
    let mut accepted = 0;
    for _ in 0..200_000 {
        let text: String = (0..rng.u8(..7)).map(|_| *rng.choice(PIECES).unwrap()).collect();
        match (parse_to_odd(&text), text.parse::<f32>()) {
            (Ok(ours), Ok(theirs)) => {
                assert!(ours.to_bits().abs_diff(theirs.to_bits()) <= 1, "{text:?}");
                accepted += 1;
            }
            (ours, theirs) => assert_eq!(ours.is_ok(), theirs.is_ok(), "{text:?}"),
        }
    }
    assert!(accepted > 10_000);
}

#[test]
fn errors_name_the_cause() {
    let message = |text: &str| text.parse::<E4M3>().unwrap_err().to_string();
    assert_eq!(message(""), "expected a number, but the text is empty");
    assert_eq!(message("-1e+"), "the number ends where a digit must come");
    assert_eq!(message("-1,5"), "expected a number such as -1.5e3, but byte 2 is ','");
    assert_eq!(message("-nan "), "expected a number such as -1.5e3, but byte 4 is ' '");
    let minus = ParseError::Character { found: '\u{2212}', index: 2 };
    assert_eq!("1e\u{2212}3".parse::<E4M3>(), Err(minus));
}

fn code_of<T: Minifloat + FromStr<Err = ParseError>>(text: &str) -> u32 {
    text.parse::<T>().unwrap().to_bits().into()
}

/// float8 and microfloat go through the nearest `f32`, and give 0x38.
#[test]
fn a_decimal_just_above_a_tie_goes_up() {
    assert_eq!(code_of::<E4M3>("1.06250001"), 0x39);
    assert_eq!(code_of::<E4M3>("1.0625"), 0x38);
    assert_eq!(code_of::<E4M3>("1.0625000000000000000000001"), 0x39);
    assert_eq!(code_of::<E4M3>("1.1874999999999999999999999"), 0x39);
}

#[test]
fn words_and_extremes() {
    assert_eq!(["inf", "-Infinity", "NaN", "-nan"].map(code_of::<E4M3>), [0x7E, 0xFE, 0x7F, 0xFF]);
    assert_eq!(["1e999", "inf", "-inf"].map(code_of::<Saturating>), [0x7B, 0x7C, 0xFC]);
    assert_eq!(["1e999", "inf", "-inf"].map(code_of::<UF10>), [0x3DF, 0x3E0, 0]);
    assert_eq!(["1e-999", "-1e-999", "-0e999"].map(code_of::<Down>), [0, 0x81, 0x80]);
    let nines = "9".repeat(40);
    assert_eq!(code_of::<E5M2>(&format!("1e{nines}")), 0x7C);
    assert_eq!(code_of::<Tiny>(&format!("1e-{nines}")), 1);
    assert_eq!(code_of::<Tiny>(&format!("0e{nines}")), 0);
}

/// Quadratic work on these would not end within CI's time.
#[test]
fn megabytes_of_digits_all_count_and_allocate_nothing() {
    const COUNT: usize = 1 << 22;
    let (zeros, nines) = ("0".repeat(COUNT), "9".repeat(COUNT));
    for (text, expected) in [
        (format!("1.0625{zeros}1"), 0x39),
        (format!("1.0625{zeros}"), 0x38),
        (format!("1.1874{nines}"), 0x39),
        (format!("{zeros}2"), 0x40),
        (format!("2{zeros}e-{COUNT}"), 0x40),
        (format!("0.{zeros}2e{}", COUNT + 1), 0x40),
        (format!("2e{zeros}1"), 0x5A),
        (nines.clone(), 0x7E),
    ] {
        let heap = allocation_counter::measure(|| assert_eq!(code_of::<E4M3>(&text), expected));
        assert_eq!(heap.count_total, 0);
    }
}

fn check_reads_back<T: Minifloat + FromStr<Err = ParseError> + LowerExp + UpperExp>() {
    // Tf32 gets a sample here, and every value below.
    let stride = if T::FORMAT.bits() > 16 { 101 } else { 1 };
    for value in every_value::<T>().step_by(stride) {
        for text in [format!("{value}"), format!("{value:e}"), format!("{value:+E}")] {
            let (single, parsed) = (value.to_f32(), text.parse::<T>().unwrap());
            if single.is_nan() {
                assert!(parsed.to_f32().is_nan());
                continue;
            }
            assert_eq!(parsed.to_bits(), value.to_bits(), "{text}");
            if single.is_finite() {
                assert_eq!(
                    decimal(text.trim_start_matches(['+', '-'])),
                    rational(widen(single.abs()))
                );
            }
        }
    }
}

#[test]
fn every_value_prints_exactly_and_reads_back() {
    macro_rules! check {
        ($($(#[$doc:meta])* $name:ident $options:tt $other_names:tt;)*) => {
            $(check_reads_back::<$name>();)*
        };
    }
    picofloat_testkit::with_predefined!(check);
    check_reads_back::<Down>();
    check_reads_back::<Saturating>();
    check_reads_back::<Odd>();
    check_reads_back::<Tiny>();
    check_reads_back::<Huge>();
}

#[test]
fn every_tf32_reads_back() {
    for value in every_value::<Tf32>().filter(|value| !value.is_nan()) {
        assert_eq!(value.to_string().parse(), Ok(value));
    }
}

/// `f64`'s shortest text of an E5M2 is exact, so the two must print alike.
#[test]
fn flags_work_as_they_do_on_floats() {
    macro_rules! compare {
        ($($spec:literal),*) => {
            for value in every_value::<E5M2>() {
                $(assert_eq!(format!($spec, value), format!($spec, value.to_f64()));)*
            }
        };
    }
    compare!("{}", "{:12}", "{:<12}", "{:*^+13}", "{:012}", "{:<+012}", "{:#}", "{:9.2}", "{:.0}");
    compare!("{:e}", "{:E}", "{:>+14e}", "{:014E}", "{:12.1e}", "{:.30E}", "{:10.3?}");
}

#[test]
fn hex_octal_and_binary_show_the_code() {
    let value = E4M3::from_bits(0x1D);
    assert_eq!(
        format!("{value} {value:x} {value:#06X} {value:>4o} {value:08b}"),
        "0.1015625 1d 0x001D   35 00011101"
    );
}
