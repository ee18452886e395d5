//! A matrix of blocks times a vector, beside ggml.

use std::array;
use std::cell::RefCell;

use anyhow::Result;
use picofloat::block::{BlockFormat, Element, Scale, Span};
use picofloat_benchmarks::race::Race;
use picofloat_benchmarks::report::Report;
use picofloat_benchmarks::report::Target::AtLeast;
use picofloat_benchmarks::{SMALL, normal_values};

use crate::blocks::{Case, IN_GGML};
use crate::ggml::Ggml;
use crate::slices::has_avx512;

const UNIT: &str = "billions of weights a second";
const SIDE: usize = 4096;
const SMALL_SHAPE: (usize, usize) = (512, 256);
const ROUNDS: usize = 21;

pub fn run(ggml: &Ggml, report: &mut Report) -> Result<()> {
    // Integers that reach 127 in every block, so that ggml's Q8_0 holds them.
    let mut rng = fastrand::Rng::with_seed(0xD07);
    let activation = |index| if index % 32 == 0 { 127.0 } else { f32::from(rng.i8(-64..=64)) };
    let vector: Vec<f32> = (0..SIDE).map(activation).collect();
    for (name, format) in IN_GGML {
        beside_ggml(ggml, name, format, &vector, report)?;
    }

    let int4 = BlockFormat::new(Element::Integer(4), Scale::F32, Span::Run(128))?;
    let others = [
        ("mxfp8_e4m3", BlockFormat::MXFP8_E4M3),
        ("mxfp6_e2m3", BlockFormat::MXFP6_E2M3),
        ("mxint8", BlockFormat::MXINT8),
        ("fp8_row", BlockFormat::FP8_ROW),
        ("int4, an f32 scale for each 128", int4),
    ];
    report.section("Other matrices times a vector, 4096 by 4096", UNIT);
    for (name, format) in others {
        let (case, mut race) = (matrix(name, format, (SIDE, SIDE))?, Race::default());
        let blocks = case.view(&case.bytes)?;
        enter(&mut race, name, &case, &vector, move |x, y| blocks.matvec(x, y).unwrap());
        report.figure(name, weights_a_second(race.run(ROUNDS)?[name], &case));
    }
    Ok(())
}

fn beside_ggml(
    ggml: &Ggml,
    name: &'static str,
    format: BlockFormat,
    vector: &[f32],
    report: &mut Report,
) -> Result<()> {
    let (large, small) = (matrix(name, format, (SIDE, SIDE))?, matrix(name, format, SMALL_SHAPE)?);
    let (blocks, decoded) = (large.view(&large.bytes)?, RefCell::new(vec![0.0_f32; SIDE * SIDE]));
    let mut race = Race::default();
    enter(&mut race, "first", &large, vector, |vector, product| {
        let decoded = &mut decoded.borrow_mut()[..];
        blocks.dequantize(decoded).unwrap();
        product.iter_mut().zip(decoded.chunks(SIDE)).for_each(|(y, row)| *y = dot(row, vector));
    });
    for (size, case) in [("large", &large), ("small", &small)] {
        let (blocks, theirs) =
            (case.view(&case.bytes)?, ggml.matvec(name, case.layout, case.in_ggml()?)?);
        enter(&mut race, size, case, vector, move |x, y| blocks.matvec(x, y).unwrap());
        enter(&mut race, &format!("{size} ggml"), case, vector, theirs);
    }
    let speeds = race.run(ROUNDS)?;

    let [first, ours, theirs] =
        ["first", "large", "large ggml"].map(|entry| weights_a_second(speeds[entry], &large));
    report.section(&format!("{name} matrix times vector, 4096 by 4096"), UNIT);
    report.figure("ggml, with 8-bit activations", theirs);
    report.figure("dequantising first", first);
    let lead = if has_avx512() { 1.2 } else { 1.0 };
    report.ratio("matvec, with f32 activations", ours, ("ggml", theirs), AtLeast(lead));
    report.ratio("matvec, with f32 activations", ours, ("dequantising first", first), AtLeast(3.0));
    let [short, theirs] =
        ["small", "small ggml"].map(|entry| weights_a_second(speeds[entry], &small));
    report.figure("512 by 256, ggml", theirs);
    report.ratio("512 by 256, matvec", short, ("4096 by 4096", ours), AtLeast(0.8));
    Ok(())
}

/// ggml has no tensor scale.
fn matrix(
    name: &'static str,
    format: BlockFormat,
    (rows, columns): (usize, usize),
) -> Result<Case> {
    Case::with_tensor_scale(
        name,
        format,
        columns,
        &normal_values(SMALL),
        rows * columns / SMALL,
        1.0,
    )
}

/// Each candidate adds in its own order, so a sum need only be near the true one.
fn enter<'a>(
    race: &mut Race<'a>,
    name: &str,
    case: &Case,
    vector: &'a [f32],
    multiply: impl Fn(&[f32], &mut [f32]) + 'a,
) {
    let (rows, columns) = case.layout.shape();
    let exact = |row: &[f32]| {
        let terms = row.iter().zip(vector).map(|(&weight, &x)| f64::from(weight) * f64::from(x));
        (terms.clone().sum(), 1e-6 * terms.map(f64::abs).sum::<f64>())
    };
    let sums: Vec<(f64, f64)> = case.reference.values.chunks(columns).map(exact).collect();
    let mut product = vec![0.0; rows];
    multiply(&vector[..columns], &mut product);
    // The race then holds every run to these bits.
    let expected = move |row: usize| {
        let (sum, tolerance) = sums[row % sums.len()];
        let is_near = (f64::from(product[row]) - sum).abs() <= tolerance;
        if is_near { product[row].to_bits() } else { !product[row].to_bits() }
    };
    race.enter_by_index(name, &vector[..columns], rows, multiply, expected);
}

/// A race counts rows.
fn weights_a_second(speed: f64, case: &Case) -> f64 {
    speed * case.layout.shape().1 as f64
}

/// In lanes, so that the compiler vectorises it.
fn dot(row: &[f32], vector: &[f32]) -> f32 {
    let pairs = row.as_chunks::<32>().0.iter().zip(vector.as_chunks::<32>().0);
    let sums: [f32; 32] =
        pairs.fold([0.0; 32], |sums, (w, x)| array::from_fn(|i| sums[i] + w[i] * x[i]));
    sums.iter().sum()
}
