//! Dot products, judged by sums of big integers. The values of the codes come from the reference.

use fastrand::Rng;
use minifloat_tables::reference;
use num_bigint::{BigInt, Sign};
use num_traits::FromPrimitive;
use picofloat::__private::Level;
use picofloat::dot::{self, DotError};
use picofloat::*;
use picofloat_testkit::{FloatMode, widen};

use crate::types::{Down, Huge, Odd, Tiny, every_value, from_code};

minifloat! {
    Fine < e:1, m:7, unsigned, finite >;
    SevenBits < e:4, m:2, fnuz >;
    SixBits < e:3, m:2 >;
    Powers < e:4, m:0, unsigned, finite, no_zero >;
    Gain < e:2, m:3, bias:-20, unsigned, finite >;
    Faint < e:4, m:3, bias:70 >;
}

/// Every product is a whole number of 2 to the minus this.
const POINT: i32 = 2 * 149;
/// Around each kernel's step and turn, a stage, and a run.
const LENGTHS: [usize; 15] = [0, 1, 2, 4, 31, 32, 33, 63, 64, 65, 255, 256, 449, 1025, 4100];

fn value<T: Minifloat>(code: T) -> f64 {
    widen(f32::from_bits(reference::decode(T::FORMAT, code.to_bits().into())))
}

/// Each is exact in an `f64`.
fn products(a: &[impl Minifloat], b: &[impl Minifloat]) -> Vec<f64> {
    a.iter().zip(b).map(|(&a, &b)| value(a) * value(b)).collect()
}

/// The sum, rounded to odd, so that rounding it again is as good as rounding once.
fn odd_sum(terms: &[f64]) -> f64 {
    let whole = |term| BigInt::from_f64(term * 2_f64.powi(POINT));
    let Some(sum) = terms.iter().map(whole).sum::<Option<BigInt>>() else {
        // What is not finite sums alike in any order.
        let sum: f64 = terms.iter().sum();
        return if sum.is_nan() { f64::NAN } else { sum };
    };
    let dropped = sum.bits().saturating_sub(f64::MANTISSA_DIGITS.into());
    let is_inexact = sum.trailing_zeros().is_some_and(|zeros| zeros < dropped);
    let kept = u64::try_from(sum.magnitude() >> dropped).unwrap() | u64::from(is_inexact);
    let magnitude = kept as f64 * 2_f64.powi(dropped as i32 - POINT);
    if sum.sign() == Sign::Minus { -magnitude } else { magnitude }
}

/// Finite values, with magnitudes from a window that is sometimes narrow.
fn finite<T: Minifloat>(rng: &mut Rng, len: usize) -> Vec<T> {
    let (one, other) = (rng.u32(..=T::FORMAT.max_code()), rng.u32(..=T::FORMAT.max_code()));
    let window =
        if rng.bool() { 0..=T::FORMAT.max_code() } else { one.min(other)..=one.max(other) };
    let draw = || from_code(rng.u32(window.clone()) | rng.u32(..) & T::FORMAT.sign_mask());
    std::iter::repeat_with(draw).filter(|&code| value(code).is_finite()).take(len).collect()
}

/// What the functions made of one pair of slices.
struct Results {
    products: Vec<f64>,
    /// Both ways round, at each level.
    fast: Vec<f32>,
    exact: Option<(f32, Down, Tf32)>,
}

fn results(a: &[impl Minifloat], b: &[impl Minifloat]) -> Results {
    let both = || [dot::fast(a, b), dot::fast(b, a)].map(Result::unwrap);
    let fast = Level::available().flat_map(|level| level.force(both)).collect();
    let exact =
        || Ok::<_, DotError>((dot::exact(a, b)?, dot::exact_to(a, b)?, dot::exact_to(a, b)?));
    Results { products: products(a, b), fast, exact: exact().ok() }
}

impl Results {
    fn check(&self, is_narrow: bool) {
        let (sum, len) = (odd_sum(&self.products), self.products.len());
        assert_eq!(self.exact.is_some(), is_narrow);
        if let Some((single, down, tf32)) = self.exact {
            let expected = |format, policy| reference::encode_f64(format, policy, sum);
            assert_eq!(
                single.to_bits(),
                FloatMode::DEFAULT.run(|| sum as f32).to_bits(),
                "{sum:e}"
            );
            assert_eq!(u32::from(down.to_bits()), expected(Down::FORMAT, Down::POLICY), "{sum:e}");
            assert_eq!(tf32.to_bits(), expected(Tf32::FORMAT, Tf32::POLICY), "{sum:e}");
        }

        let scale: f64 = self.products.iter().filter(|x| x.is_finite()).map(|x| x.abs()).sum();
        // Each step may be out by half a unit in the last place, which is fixed for a subnormal.
        let bound = len as f64 * (scale * 2_f64.powi(-24) + 2_f64.powi(-150));
        for fast in self.fast.iter().copied().map(widen) {
            let is_near =
                (fast - sum).abs() <= bound || fast == sum || (fast.is_nan() && sum.is_nan());
            assert!(is_near || scale > f32::MAX.into(), "{fast:e} for {sum:e} at length {len}");
        }
    }
}

/// Seeded vectors; then every code in turn at a seeded place, where no other product can hide it.
fn check<A: Minifloat, B: Minifloat>() {
    let mut rng = Rng::with_seed(0xD07);
    let check = |a: &[A], b: &[B]| results(a, b).check(A::FORMAT.bits().max(B::FORMAT.bits()) <= 8);
    for len in LENGTHS.into_iter().chain([3; 200]) {
        check(&finite(&mut rng, len + 1)[1..], &finite(&mut rng, len));
    }
    for code in every_value::<A>().step_by(1 + (A::FORMAT.code_mask() >> 8) as usize) {
        let len = *rng.choice(&[70, 300]).unwrap();
        let (mut a, mut b) = (vec![A::default(); len], finite(&mut rng, len));
        let place = rng.usize(..len);
        a[place] = code;
        check(&a, &b);
        b[place] = from_code(rng.u32(..));
        check(&a, &b);
    }
}

#[test]
fn one_format() {
    check::<E4M3, E4M3>();
    check::<E5M2, E5M2>();
    check::<E2M3, E2M3>();
    check::<E3M2, E3M2>();
    check::<Fine, Fine>();
}

#[test]
fn two_formats() {
    check::<E4M3Fnuz, E5M2>();
    check::<Odd, E2M1>();
    check::<SevenBits, UE4M3>();
    check::<SixBits, E2M1>();
    check::<UE5M3, E5M2Fnuz>();
    check::<Powers, E3M2>();
    check::<E2M1, Gain>();
}

#[test]
fn formats_at_the_ends_of_f32() {
    check::<UE8M0, UE8M0>();
    check::<Tiny, Huge>();
    check::<Huge, E3M4>();
    check::<Faint, Faint>();
}

#[test]
fn wide_formats() {
    check::<UF11, E4M3>();
    check::<Tf32, UF10>();
}

#[test]
fn every_pair_of_codes() {
    let pairs = every_value::<E5M2>().flat_map(|a| every_value::<E4M3Fnuz>().map(move |b| (a, b)));
    for (a, b) in pairs {
        let (actual, product) = (dot::exact(&[a], &[b]).unwrap(), value(a) * value(b) + 0.0);
        let expected = if product.is_nan() { 0x7FC0_0000 } else { (product as f32).to_bits() };
        assert_eq!(actual.to_bits(), expected);
    }
}

#[test]
fn the_last_bit_of_a_long_sum_breaks_a_tie() {
    let powers = |exponents: &[i32]| -> Vec<_> {
        exponents.iter().map(|&exponent| UE8M0::from_f64(2_f64.powi(exponent))).collect()
    };
    let sum = |a: &[i32], b: &[i32]| dot::exact(&powers(a), &powers(b)).unwrap();
    assert_eq!(sum(&[0, -24], &[0, 0]), 1.0);
    assert_eq!(sum(&[0, -24, -127], &[0, 0, -127]), 1.0 + f32::EPSILON);
    assert_eq!(sum(&[0, -23, -24], &[0, 0, 0]), 1.0 + 2.0 * f32::EPSILON);
    assert_eq!(sum(&[-75], &[-75]), 0.0);
    assert_eq!(sum(&[-75, -127], &[-75, -127]), f32::from_bits(1));
    let all_ones: Vec<i32> = (103..128).collect();
    assert_eq!(sum(&all_ones[1..], &[0; 24]), f32::MAX);
    assert_eq!(sum(&all_ones, &[0; 25]), f32::INFINITY);

    // The nearest `f32` is the tie 1.0625, which would go down.
    let a = powers(&[0, -4, -40]);
    assert_eq!(dot::exact_to::<E4M3>(&a, &[E4M3::ONE; 3]).unwrap().to_bits(), 0x39);
}

#[test]
fn any_order_gives_the_same_bits_where_f32_does_not() {
    let mut rng = Rng::with_seed(5);
    let mut a = [[E5M2::MAX; 5000], [E5M2::MIN; 5000]].concat();
    a.push(E5M2::MIN_POSITIVE_SUBNORMAL);
    let (b, expected) = (vec![E5M2::MAX; a.len()], 57344.0 / 65536.0);
    for _ in 0..4 {
        rng.shuffle(&mut a);
        assert_eq!(dot::exact(&a, &b), Ok(expected));
        assert_ne!(dot::fast(&a, &b), Ok(expected));
    }
}

#[test]
fn infinities_of_both_signs_give_nan() {
    let mut a = [E5M2::ONE; 100];
    (a[3], a[70]) = (E5M2::INFINITY, E5M2::NEG_INFINITY);
    assert!(dot::exact(&a, &[E5M2::ONE; 100]).unwrap().is_nan());
    results(&a, &[E5M2::ONE; 100]).check(true);
}

/// The operands of CubeCL's test, which are 1, -3, -2.5, 15 and -1, 24, -1.375, 5 in E4M3.
#[test]
fn cubecl_lanes() {
    let a = E4M3::from_f32_array([1.0, -3.1, -2.4, 15.1]);
    let b = E4M3::from_f32_array([-1.0, 23.1, -1.4, 5.1]);
    for (lanes, expected) in
        [(1, &[-1.0, -72.0, 3.4375, 75.0][..]), (2, &[-73.0, 78.4375]), (4, &[5.4375])]
    {
        for ((a, b), &expected) in a.chunks(lanes).zip(b.chunks(lanes)).zip(expected) {
            assert_eq!([dot::fast(a, b), dot::exact(a, b)], [Ok(expected); 2]);
        }
    }
}

#[test]
fn limits_are_refused_and_nothing_allocates() {
    let (a, wide) = ([E4M3::ONE; 2000], [UF11::ONE; 2000]);
    let message = |result: Result<f32, DotError>| result.unwrap_err().to_string();
    let unequal = "the first slice has 2000 elements, but the second has 1999";
    assert_eq!([dot::fast(&a, &a[1..]), dot::exact(&a, &a[1..])].map(message), [unequal; 2]);
    let too_wide = "an exact dot product takes formats of up to 8 bits, not 11";
    assert_eq!([dot::exact(&a, &wide), dot::exact(&wide, &a)].map(message), [too_wide; 2]);
    let heap = allocation_counter::measure(|| {
        assert_eq!([dot::fast(&a, &a), dot::fast(&a, &wide), dot::exact(&a, &a)], [Ok(2000.0); 3]);
    });
    assert_eq!(heap.count_total, 0);
}
