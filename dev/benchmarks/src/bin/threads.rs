//! What a second thread gains under the `rayon` feature. `cargo xtask bench threads` runs this.

use anyhow::Result;
use picofloat::block::{BlockFormat, Blocks, Layout, Quantizer};
use picofloat::{E4M3, slice};
use picofloat_benchmarks::race::Race;
use picofloat_benchmarks::report::Report;
use picofloat_benchmarks::{SMALL, SPEED, normal_values};
use picofloat_testkit::{GoldenTable, ReferenceBlocks};
use rayon::ThreadPoolBuilder;

const SIDE: usize = 4096;
/// The reference is slow, so the matrix repeats a small one.
const REPEATS: usize = SIDE * SIDE / SMALL;
const JOBS: [&str; 4] = ["E4M3 encode", "MXFP4 quantise", "MXFP4 dequantise", "MXFP4 matvec"];

fn main() -> Result<()> {
    let (small, table) = (normal_values(SMALL), GoldenTable::new(E4M3::FORMAT, E4M3::POLICY));
    let layout = Layout::new(BlockFormat::MXFP4, SIDE, SIDE)?;
    let reference = ReferenceBlocks::new(layout.format(), SIDE, &small, 1.0, &|_| None);
    let (values, bytes) = (
        small.repeat(REPEATS),
        [reference.scales.repeat(REPEATS), reference.elements.repeat(REPEATS)].concat(),
    );
    let (scales, elements) = bytes.split_at(layout.scale_bytes());
    let (blocks, ones) = (Blocks::new(layout, scales, elements)?, [1.0; SIDE]);
    let pools =
        [1, 2].map(|threads| ThreadPoolBuilder::new().num_threads(threads).build().unwrap());

    let mut race = Race::default();
    for pool in &pools {
        let [encode, quantise, dequantise, matvec] =
            JOBS.map(|job| format!("{job}, {}", pool.current_num_threads()));
        let convert = |values: &[f32], codes: &mut [E4M3]| {
            pool.install(|| slice::encode(values, codes)).unwrap()
        };
        race.enter(encode, &values, convert, |value| table.encode(value.to_bits()));
        let convert = |values: &[f32], bytes: &mut [u8]| {
            let (scales, elements) = bytes.split_at_mut(layout.scale_bytes());
            pool.install(|| Quantizer::new(layout).quantize(values, scales, elements)).unwrap();
        };
        race.enter_by_index(quantise, &values, bytes.len(), convert, |at| bytes[at].into());
        let convert =
            |_: &[u8], values: &mut [f32]| pool.install(|| blocks.dequantize(values)).unwrap();
        race.enter_by_index(dequantise, &bytes, values.len(), convert, |at| {
            reference.values[at % SMALL].to_bits()
        });
        let convert = |x: &[f32], y: &mut [f32]| pool.install(|| blocks.matvec(x, y)).unwrap();
        // These sums are exact in any order.
        let sum = |row: usize| {
            reference.values[row * SIDE % SMALL..][..SIDE].iter().sum::<f32>().to_bits()
        };
        race.enter_by_index(matvec, &ones, SIDE, convert, sum);
    }
    let (speeds, report) = (race.run(21)?, Report::default());
    report.section("4096 by 4096 values", SPEED);
    for job in JOBS {
        // A race counts a product's rows.
        let per_count = if job == JOBS[3] { SIDE as f64 } else { 1.0 };
        let [one, two] = [1, 2].map(|threads| per_count * speeds[&format!("{job}, {threads}")]);
        report.figure(&format!("{job}, one thread"), one);
        report.figure(&format!("{job}, two: {:.2} times as fast", two / one), two);
    }
    Ok(())
}
