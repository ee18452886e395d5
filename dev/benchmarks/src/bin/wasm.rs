//! simd128 beside the portable path. `cargo xtask bench wasm` builds this and runs it in Node.

use anyhow::Result;
use picofloat::__private::Level;
use picofloat::E4M3;
use picofloat::block::{BlockFormat, Blocks, Layout, Quantizer};
use picofloat_benchmarks::race::Race;
use picofloat_benchmarks::report::Report;
use picofloat_benchmarks::report::Target::AtLeast;
use picofloat_benchmarks::{SMALL, SPEED, normal_values};
use picofloat_testkit::{GoldenTable, ReferenceBlocks};

const JOBS: [&str; 4] = ["E4M3 encode", "E4M3 decode", "MXFP4 quantise", "MXFP4 dequantise"];
const COLUMNS: usize = 4096;

fn main() -> Result<()> {
    let (values, table) = (normal_values(SMALL), GoldenTable::new(E4M3::FORMAT, E4M3::POLICY));
    let code = |value: f32| table.encode(value.to_bits());
    let codes: Vec<E4M3> = values.iter().map(|&value| E4M3::from_bits(code(value) as u8)).collect();
    let layout = Layout::new(BlockFormat::MXFP4, SMALL / COLUMNS, COLUMNS)?;
    let reference = ReferenceBlocks::new(layout.format(), COLUMNS, &values, 1.0, &|_| None);
    let bytes = [&reference.scales[..], &reference.elements].concat();

    let mut race = Race::default();
    for level in Level::available() {
        let [encode, decode, quantise, dequantise] = JOBS.map(|job| format!("{job}, {level:?}"));
        let convert = move |values: &[f32], codes: &mut [E4M3]| {
            level.force(|| picofloat::slice::encode(values, codes)).unwrap();
        };
        race.enter(encode, &values, convert, code);
        let convert = move |codes: &[E4M3], values: &mut [f32]| {
            level.force(|| picofloat::slice::decode(codes, values)).unwrap();
        };
        race.enter(decode, &codes, convert, |code| table.decode(code.to_bits().into()));
        let convert = move |values: &[f32], bytes: &mut [u8]| {
            let (scales, elements) = bytes.split_at_mut(layout.scale_bytes());
            level.force(|| Quantizer::new(layout).quantize(values, scales, elements)).unwrap();
        };
        race.enter_by_index(quantise, &values, bytes.len(), convert, |at| bytes[at].into());
        let convert = move |bytes: &[u8], values: &mut [f32]| {
            let (scales, elements) = bytes.split_at(layout.scale_bytes());
            level.force(|| Blocks::new(layout, scales, elements)?.dequantize(values)).unwrap();
        };
        race.enter_by_index(dequantise, &bytes, SMALL, convert, |at| {
            reference.values[at].to_bits()
        });
    }
    let (speeds, mut report) = (race.run(301)?, Report::default());
    report.section(&format!("{:?}, 16 Ki values", Level::current()), SPEED);
    for job in JOBS {
        let [portable, best] =
            [Level::Portable, Level::current()].map(|level| speeds[&format!("{job}, {level:?}")]);
        report.figure(&format!("{job}, portable"), portable);
        report.ratio(job, best, ("portable", portable), AtLeast(3.0));
    }
    report.finish(std::env::args().any(|argument| argument == "--check"))
}
