//! Sums and products of E4M3 values, and dot products, beside the peers.

use std::hint::black_box;

use anyhow::Result;
use minifloat_tables::reference;
use picofloat::{E2M3, E3M2, E4M3, E5M2, Minifloat, dot};
use picofloat_benchmarks::race::Race;
use picofloat_benchmarks::report::Report;
use picofloat_benchmarks::report::Target::AtLeast;
use picofloat_benchmarks::{SMALL, normal_values};

use crate::peers::Peers;

const DOT_LENGTH: usize = 4096;
const ROUNDS: usize = 101;

pub fn run(peers: &Peers, report: &mut Report) -> Result<()> {
    operator(peers, report, "add", |a, b| a + b, |a, b| a + b)?;
    operator(peers, report, "multiply", |a, b| a * b, |a, b| a * b)?;

    report.section("Dot product of 4,096 values", "billions of products a second");
    dot_product::<E4M3>(peers, report, "E4M3")?;
    dot_product::<E5M2>(peers, report, "E5M2")?;
    dot_product::<E2M3>(peers, report, "E2M3")?;
    dot_product::<E3M2>(peers, report, "E3M2")
}

/// Two vectors of normal values, each as codes and as `T`s.
fn operands<T: Minifloat<Bits = u8>>(len: usize) -> [(Vec<u8>, Vec<T>); 2] {
    let values = normal_values(2 * len);
    [&values[..len], &values[len..]].map(|values| {
        let typed: Vec<T> = values.iter().map(|&value| T::from_f32(value)).collect();
        (typed.iter().map(|value| value.to_bits()).collect(), typed)
    })
}

fn value<T: Minifloat<Bits = u8>>(code: T) -> f64 {
    f32::from_bits(reference::decode(T::FORMAT, code.to_bits().into())).into()
}

/// `exact` does not round: an `f64` holds every sum and product.
fn operator(
    peers: &Peers,
    report: &mut Report,
    name: &str,
    ours: impl Fn(E4M3, E4M3) -> E4M3,
    exact: fn(f64, f64) -> f64,
) -> Result<()> {
    let [(a_codes, a), (b_codes, b)] = &operands::<E4M3>(SMALL);
    let expected = |index: usize| {
        reference::encode_f64(E4M3::FORMAT, E4M3::POLICY, exact(value(a[index]), value(b[index])))
    };
    let mut race = Race::default();
    for peer in ["float8", "minifloat"] {
        let theirs = peers.binary(&format!("{peer}_e4m3_{name}"))?;
        let each = move |a: &[u8], results: &mut [u8]| theirs(a, b_codes, results);
        race.enter_by_index(peer, a_codes, SMALL, each, expected);
    }
    let each = |a: &[E4M3], results: &mut [u8]| {
        for (result, (&a, &b)) in results.iter_mut().zip(a.iter().zip(black_box(&b[..]))) {
            *result = ours(a, b).to_bits();
        }
    };
    race.enter_by_index("picofloat", a, SMALL, each, expected);

    let speeds = race.run(ROUNDS)?;
    report.section(&format!("E4M3 {name}, 16 Ki pairs"), "billions a second");
    for (peer, lead) in [("float8", 2.0), ("minifloat", 1.0)] {
        report.figure(peer, speeds[peer]);
        report.ratio("picofloat", speeds["picofloat"], (peer, speeds[peer]), AtLeast(lead));
    }
    Ok(())
}

fn dot_product<T: Minifloat<Bits = u8>>(
    peers: &Peers,
    report: &mut Report,
    name: &str,
) -> Result<()> {
    let [(a_codes, a), (b_codes, b)] = &operands::<T>(DOT_LENGTH);
    let products: Vec<f64> = a.iter().zip(b).map(|(&a, &b)| value(a) * value(b)).collect();
    let mut race = Race::default();
    let theirs = peers.dot(&format!("numkong_{name}_dot"))?;
    enter_sum(&mut race, "numkong", &products, move || theirs(a_codes, b_codes));
    enter_sum(&mut race, "fast", &products, || dot::fast(black_box(a), b).unwrap());
    enter_sum(&mut race, "exact", &products, || dot::exact(black_box(a), b).unwrap());

    let speeds = race.run(ROUNDS)?;
    let speed = |candidate: &str| speeds[candidate] * DOT_LENGTH as f64;
    report.figure(&format!("{name}, NumKong"), speed("numkong"));
    let peer = ("NumKong", speed("numkong"));
    report.ratio(&format!("{name}, fast"), speed("fast"), peer, AtLeast(1.0));
    report.figure(&format!("{name}, exact"), speed("exact"));
    Ok(())
}

/// Each candidate adds in its own order, so its output is whether its sum is near the true one.
fn enter_sum<'a>(race: &mut Race<'a>, name: &str, terms: &[f64], sum: impl Fn() -> f32 + 'a) {
    let exact: f64 = terms.iter().sum();
    let tolerance = 1e-6 * terms.iter().map(|term| term.abs()).sum::<f64>();
    let is_near = move |_: &[()], verdict: &mut [u8]| {
        verdict[0] = ((f64::from(sum()) - exact).abs() <= tolerance).into();
    };
    race.enter_by_index(name, &[], 1, is_near, |_| 1);
}

#[test]
fn a_sum_that_lacks_a_term_fails_the_race() {
    let mut race = Race::default();
    enter_sum(&mut race, "right", &[100.0, 0.5], || 100.5);
    enter_sum(&mut race, "planted", &[100.0, 0.5], || 100.0);
    assert_eq!(race.run(1).unwrap_err().to_string(), "planted is wrong at element 0");
}
