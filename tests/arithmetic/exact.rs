//! The rounded operations, against exact rationals.

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{Signed, Zero};
use picofloat::{E2M1, E2M3, E3M2, E4M3, E5M2, Minifloat, Rounding, Tf32, UE8M0, minifloat};
use picofloat_testkit::with_predefined;

use crate::subject::{Operation, Subject, from_code};

minifloat! {
    Floor < e:4, m:3, round: down >;
    Ceiling < e:5, m:2, fnuz, no_saturate, round: up >;
    Deep < e:4, m:2, bias:140, p3109, round: odd >;
    High < e:3, m:2, bias:-120, finite, nan_to: zero, round: toward_zero >;
    Powers < e:5, m:0, fn_nan >;
    F16 < e:5, m:10 >;
    Bf16 < e:8, m:7, round: down >;
    Long < e:1, m:18, unsigned, finite, round: up >;
    Fine < e:3, m:15, round: nearest_away >;
}

fn rational(value: f64) -> BigRational {
    BigRational::from_float(value).expect("finite")
}

/// The value if an `f64` holds it, and otherwise its odd neighbour, which every format rounds alike.
fn to_odd(exact: &BigRational) -> f64 {
    let nearest = num_traits::ToPrimitive::to_f64(exact).expect("in range");
    match rational(nearest).cmp(exact) {
        order if order.is_eq() || nearest.to_bits() & 1 == 1 => nearest,
        order if order.is_lt() => nearest.next_up(),
        _ => nearest.next_down(),
    }
}

/// The root, or a number between the same multiples of 2^-200.
fn sqrt(square: &BigRational) -> BigRational {
    let square = (square.numer() << 400) / square.denom();
    let root: BigInt = BigInt::sqrt(&square);
    let is_inexact = &root * &root != square;
    BigRational::new(root * 2 + u8::from(is_inexact), BigInt::from(1) << 201)
}

/// Adds as the FPU would under `rounding`, as far as the sign of zero goes.
fn signed_zero_sum(a: f64, b: f64, rounding: Rounding) -> f64 {
    if rounding == Rounding::Down { -(-a - b) } else { a + b }
}

/// The FPU knows IEEE's zeros, infinities and NaNs, and those results that are always exact.
fn on_the_fpu(name: &str, [a, b, c]: [f64; 3], rounding: Rounding) -> f64 {
    match name {
        "add" => signed_zero_sum(a, b, rounding),
        "sub" => signed_zero_sum(a, -b, rounding),
        "mul" => a * b,
        "div" => a / b,
        "rem" => a % b,
        "mod_floor" if a % b == 0.0 => 0_f64.copysign(b),
        "mod_floor" if (a < 0.0) != (b < 0.0) => a % b + b,
        "mod_floor" => a % b,
        "mul_add" => signed_zero_sum(a * b, c, rounding),
        "sqrt" => a.sqrt(),
        "recip" => a.recip(),
        "floor" => a.floor(),
        "ceil" => a.ceil(),
        "trunc" => a.trunc(),
        "round" => a.round(),
        "round_ties_even" => a.round_ties_even(),
        "fract" => signed_zero_sum(a, -a.trunc(), rounding),
        _ => unreachable!("{name} has no oracle"),
    }
}

fn expected(operation: &Operation, values: [f64; 3], rounding: Rounding) -> f64 {
    let (rough, operands) =
        (on_the_fpu(operation.name, values, rounding), &values[..operation.arity]);
    if !rough.is_normal() || operands.iter().any(|operand| !operand.is_finite()) {
        return rough;
    }
    let operands: Vec<_> = operands.iter().copied().map(rational).collect();
    to_odd(&match (operation.name, &operands[..]) {
        ("add", [a, b]) => a + b,
        ("sub", [a, b]) => a - b,
        ("mul", [a, b]) => a * b,
        ("div", [a, b]) => a / b,
        ("rem", [a, b]) => a % b,
        ("mod_floor", [a, b]) => a - b * (a / b).floor(),
        ("mul_add", [a, b, c]) => a * b + c,
        ("sqrt", [a]) => sqrt(a),
        ("recip", [a]) => a.recip(),
        _ => return rough,
    })
}

/// The first wrong result, trying every case of an operation that has at most `limit`.
fn first_fault(subject: &Subject, limit: u64) -> Option<String> {
    subject.operations.iter().find_map(|operation| {
        subject.operands(operation.arity, limit, 1500).into_iter().find_map(|codes| {
            let values = codes.map(|code| subject.value(code));
            let wanted = subject.encode(expected(operation, values, subject.policy.rounding()));
            let (got, name, format) = ((operation.run)(codes), operation.name, subject.format);
            (got != wanted)
                .then(|| format!("{format}: {name}{codes:X?} is {got:X}, not {wanted:X}"))
        })
    })
}

#[test]
fn every_pair_of_e4m3() {
    assert_eq!(first_fault(&Subject::of::<E4M3>(), 1 << 16), None);
}

#[test]
fn every_pair_of_fp6_and_every_triple_of_fp4() {
    for subject in [Subject::of::<E2M3>(), Subject::of::<E3M2>(), Subject::of::<E2M1>()] {
        assert_eq!(first_fault(&subject, 1 << 12), None);
    }
}

#[test]
fn a_sample_of_each_predefined_format() {
    macro_rules! subjects {
        ($($(#[$doc:meta])* $name:ident $options:tt $other_names:tt;)*) => {
            [$(Subject::of::<picofloat::$name>()),*]
        };
    }
    for subject in with_predefined!(subjects) {
        assert_eq!(first_fault(&subject, 1 << 11), None);
    }
}

#[test]
fn a_sample_of_each_rounding_mode_and_corner() {
    for subject in [
        Subject::of::<Floor>(),
        Subject::of::<Ceiling>(),
        Subject::of::<Deep>(),
        Subject::of::<High>(),
        Subject::of::<Powers>(),
        Subject::of::<F16>(),
        Subject::of::<Bf16>(),
        Subject::of::<Long>(),
        Subject::of::<Fine>(),
    ] {
        assert_eq!(first_fault(&subject, 1 << 11), None);
    }
}

#[test]
fn planted_double_roundings_are_caught() {
    fn unfused<T: Minifloat>() -> Subject {
        Subject { operations: operations!(mul_add(a, b, c) = a * b + c;), ..Subject::of::<T>() }
    }
    fn through_f32<T: Minifloat>() -> Subject {
        let operations = operations!(add(a, b) = T::from_f32(a.to_f32() + b.to_f32()););
        Subject { operations, ..Subject::of::<T>() }
    }
    assert!(first_fault(&unfused::<E4M3>(), 0).is_some());
    assert!(first_fault(&through_f32::<UE8M0>(), 0).is_some());
}

/// Seeded lists of finite values, in which terms often cancel.
fn lists<T: Minifloat>(longest: usize) -> impl Iterator<Item = Vec<T>> {
    let (subject, mut rng) = (Subject::of::<T>(), fastrand::Rng::with_seed(7));
    (0..400).map(move |_| {
        let mut code = rng.u32(..);
        let values = (0..rng.usize(1..=longest)).map(|_| {
            code = subject.code_near(code, &mut rng);
            from_code::<T>(code)
        });
        values.filter(|value| value.to_f32().is_finite()).collect()
    })
}

fn assert_rounded<T: Minifloat>(got: T, exact: &BigRational, values: &[T]) {
    // Far enough out, every number rounds alike.
    let (least, most) = (rational(1e-100), rational(1e100));
    let wanted = T::from_f64(to_odd(&(exact.abs().clamp(least, most) * exact.signum())));
    assert_eq!(got.to_f64(), wanted.to_f64(), "{values:?}");
}

#[test]
fn a_sum_is_exact_until_it_is_rounded() {
    fn check<T: Minifloat>() {
        for mut terms in lists::<T>(12) {
            let exact: BigRational = terms.iter().map(|term| rational(term.to_f64())).sum();
            if T::FORMAT.is_signed() {
                terms.insert(0, T::MAX);
                terms.push(T::MIN);
            }
            assert_rounded(terms.iter().copied().sum(), &exact, &terms);
        }
    }
    check::<E5M2>();
    check::<UE8M0>();
    check::<Bf16>();
    check::<Deep>();
    check::<Tf32>();
    // Added one at a time, these would stop at 16.
    assert_eq!([E4M3::ONE; 320].iter().sum::<E4M3>().to_f32(), 320.0);
    // Long enough to carry on the way, far past the largest `f32` and back.
    let runs = [(Tf32::MIN, 10_000), (Tf32::NEG_ONE, 1000), (Tf32::MAX, 10_000)];
    let sum: Tf32 = runs.into_iter().flat_map(|(term, count)| vec![term; count]).sum();
    assert_eq!(sum.to_f32(), -1000.0);
}

#[test]
fn a_product_is_rounded_at_the_end() {
    fn check<T: Minifloat>() {
        for factors in lists::<T>(44 / (T::FORMAT.mantissa_bits() as usize + 1)) {
            let exact: BigRational = factors.iter().map(|x| rational(x.to_f64())).product();
            if !exact.is_zero() {
                assert_rounded(factors.iter().copied().product(), &exact, &factors);
            }
        }
    }
    check::<E5M2>();
    check::<UE8M0>();
    check::<Bf16>();
    check::<Long>();
    // Far past f64's range and 44 bits, and back: 1.125^40 is 111.2.
    let factors = [256.0, 1.125, 1.0 / 256.0].map(E4M3::from_f32);
    let factors = factors.iter().zip([500, 40, 500]).flat_map(|(x, count)| vec![x; count]);
    assert_eq!(factors.product::<E4M3>().to_f32(), 112.0);
}

#[test]
fn sums_and_products_have_ieees_special_cases() {
    let specials = [0.0, -0.0, 1.0, -1.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    let triples = specials.iter().flat_map(|&a| specials.map(|b| specials.map(|c| [a, b, c])));
    let (nearest, down) = (Subject::of::<E5M2>(), Subject::of::<Floor>());
    for terms @ [a, b, c] in triples.flatten() {
        let sum: E5M2 = terms.map(E5M2::from_f64).iter().sum();
        assert_eq!(u32::from(sum.to_bits()), nearest.encode(a + b + c), "{terms:?}");
        let sum: Floor = terms.map(Floor::from_f64).iter().sum();
        assert_eq!(u32::from(sum.to_bits()), down.encode(-(-a - b - c)), "{terms:?}");
        let product: E5M2 = terms.map(E5M2::from_f64).iter().product();
        assert_eq!(u32::from(product.to_bits()), nearest.encode(a * b * c), "{terms:?}");
    }
    let none = std::iter::empty::<E5M2>;
    assert_eq!([none().sum(), none().product()].map(E5M2::to_bits), [0, 0x3C]);
}
