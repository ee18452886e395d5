//! Block formats beside ggml and a copy: in the cache, from memory, and times a vector.

use std::array;
use std::cell::RefCell;
use std::path::Path;

use anyhow::Result;
use minifloat_tables::block::reference;
use picofloat::block::{self, BlockFormat, Blocks, Element, Layout, Quantizer};
use picofloat::{Format, Policy, Specials};
use picofloat_testkit::ReferenceBlocks;

use crate::chart;
use crate::ggml::Ggml;
use crate::peers::Peers;
use crate::race::Race;
use crate::report::Report;
use crate::report::Target::{AtLeast, Under};
use crate::slices::{SMALL, SPEED, enter_narrowing_copy, enter_widening_copy, normal_values};

const COLUMNS: usize = 4096;
/// Rows this short show whether it costs anything to start one.
const SHORT_COLUMNS: usize = 256;
/// The reference is slow, so a large matrix repeats a small one: for 6.4 Mi and 64 Mi values.
const MEDIUM: usize = 410;
const LARGE: usize = 4096;
const DIRECTIONS: [&str; 2] = ["Quantise", "Dequantise"];
const IN_GGML: [(&str, BlockFormat); 2] =
    [("mxfp4", BlockFormat::MXFP4), ("nvfp4", BlockFormat::NVFP4)];

pub fn run(peers: &Peers, ggml: &Ggml, chart: Option<&Path>, report: &mut Report) -> Result<()> {
    let values = normal_values(SMALL);
    in_cache(peers, ggml, &values, chart, report)?;
    from_memory(peers, &values, report)?;
    products(ggml, &values, report)
}

fn in_cache(
    peers: &Peers,
    ggml: &Ggml,
    values: &[f32],
    chart: Option<&Path>,
    report: &mut Report,
) -> Result<()> {
    let mut cases = Vec::new();
    for &(name, format) in BlockFormat::PRESETS {
        cases.push(Case::new(name, format, COLUMNS, values, 1)?);
    }
    // Each of these has no step of its own in one direction.
    for (name, element) in [
        ("MX of e:4, m:3, p3109", Format::builder(4, 3).specials(Specials::P3109).build()?),
        ("MX of e:3, m:4, fn_nan", Format::builder(3, 4).specials(Specials::FnNan).build()?),
    ] {
        let (element, mx) =
            (Element::Float(element, Policy::default_for(element)), BlockFormat::MXFP4);
        let format = BlockFormat::new(element, mx.scale(), mx.span())?;
        cases.push(Case::new(name, format, COLUMNS, values, 1)?);
    }
    cases.push(Case::new("mxfp4, short rows", BlockFormat::MXFP4, SHORT_COLUMNS, values, 1)?);
    let mut theirs = Vec::new();
    for (name, format) in IN_GGML {
        // ggml has no tensor scale.
        let case = Case::with_tensor_scale(name, format, COLUMNS, values, 1, 1.0)?;
        theirs.push((case.in_ggml()?, case));
    }

    let bytes = top_bytes(values);
    let [mut quantizing, mut dequantizing] = races(peers, &cases, values, &bytes)?;
    for (blocks, Case { name, layout, reference, .. }) in &theirs {
        let (quantize, entry) = (ggml.quantizer(name, *layout)?, format!("{name}, ggml"));
        quantizing.enter_by_index(&entry, values, blocks.len(), quantize, |i| blocks[i].into());
        // Adding 0 turns -0 into 0.
        let value = |index: usize| (reference.values[index] + 0.0).to_bits();
        dequantizing.enter_by_index(entry, blocks, SMALL, ggml.dequantizer(name, *layout)?, value);
    }

    let mut bars = Vec::new();
    let races = [(quantizing, 15.0), (dequantizing, 3.0)];
    for (direction, (race, lead)) in DIRECTIONS.into_iter().zip(races) {
        let speeds = race.run(51)?;
        report.section(&format!("{direction}, 16 Ki values"), SPEED);
        report.figure("copy", speeds["copy"]);
        for &Case { name, .. } in &cases {
            let Some(&peer) = speeds.get(&format!("{name}, ggml")) else {
                report.figure(name, speeds[name]);
                continue;
            };
            report.figure(&format!("{name}, ggml"), peer);
            report.ratio(name, speeds[name], ("ggml", peer), AtLeast(lead));
            bars.push((format!("{direction} {}", name.to_uppercase()), [speeds[name], peer]));
        }
    }
    chart.map_or(Ok(()), |path| chart::write(path, &bars))
}

fn from_memory(peers: &Peers, small: &[f32], report: &mut Report) -> Result<()> {
    let formats = [("mxfp4", BlockFormat::MXFP4), ("mxfp8_e4m3", BlockFormat::MXFP8_E4M3)];
    let cases = |repeats| -> Result<Vec<_>> {
        formats
            .iter()
            .map(|&(name, format)| Case::new(name, format, COLUMNS, small, repeats))
            .collect()
    };
    let (medium_cases, large_cases) = (cases(MEDIUM)?, cases(LARGE)?);
    let mut values = small.repeat(LARGE);
    let (bytes, len) = (top_bytes(&values), MEDIUM * SMALL);
    let medium = races(peers, &medium_cases, &values[..len], &bytes[..len])?;
    let large = races(peers, &large_cases, &values, &bytes)?;
    for (direction, (mut race, medium)) in DIRECTIONS.into_iter().zip(large.into_iter().zip(medium))
    {
        race.join("medium ", medium);
        let speeds = race.run(15)?;
        report.section(&format!("{direction}, 64 Mi values"), SPEED);
        report.figure("copy", speeds["copy"]);
        for (name, _) in formats {
            report.ratio(name, speeds[name], ("copy", speeds["copy"]), AtLeast(0.7));
        }
        // The smaller matrix partly fits the cache, and the copy shows what that is worth.
        let growth = |name: &str| {
            speeds[&format!("medium {name}")] / speeds[name] * LARGE as f64 / MEDIUM as f64
        };
        report.section(&format!("{direction}, from 6.4 Mi to 64 Mi values"), "times as long");
        report.figure("copy", growth("copy"));
        for (name, _) in formats {
            report.ratio(name, growth(name), ("copy", growth("copy")), Under(1.25));
        }
    }
    let allocations: u64 = large_cases.iter().map(|case| case.allocations(&mut values)).sum();
    report.section("Memory beyond the buffers", "allocations");
    report.absolute("quantise, dequantise and multiply", allocations as f64, Under(1.0));
    Ok(())
}

fn products(ggml: &Ggml, small: &[f32], report: &mut Report) -> Result<()> {
    let case = Case::new("mxfp4", BlockFormat::MXFP4, COLUMNS, small, COLUMNS * COLUMNS / SMALL)?;
    let blocks = case.view(&case.bytes)?;
    // Integers that reach 127 in every block: Q8_0 holds them, and each sum is exact in any order.
    let mut rng = fastrand::Rng::with_seed(0xD07);
    let activation = |index| if index % 32 == 0 { 127.0 } else { f32::from(rng.i8(-64..=64)) };
    let vector: Vec<f32> = (0..COLUMNS).map(activation).collect();
    let exact = |row: &[f32]| -> f64 {
        row.iter().zip(&vector).map(|(&weight, &x)| f64::from(weight) * f64::from(x)).sum()
    };
    let sums: Vec<f64> = case.reference.values.chunks(COLUMNS).map(exact).collect();
    let expected = |row: usize| (sums[row % sums.len()] as f32).to_bits();

    let decoded = RefCell::new(vec![0.0_f32; COLUMNS * COLUMNS]);
    let dequantize_first = |vector: &[f32], product: &mut [f32]| {
        let decoded = &mut decoded.borrow_mut()[..];
        blocks.dequantize(decoded).unwrap();
        product.iter_mut().zip(decoded.chunks(COLUMNS)).for_each(|(y, row)| *y = dot(row, vector));
    };
    let packed = |vector: &[f32], product: &mut [f32]| blocks.matvec(vector, product).unwrap();
    let mut race = Race::default();
    race.enter_by_index("first", &vector, COLUMNS, dequantize_first, expected);
    race.enter_by_index("packed", &vector, COLUMNS, packed, expected);
    race.enter_by_index(
        "ggml",
        &vector,
        COLUMNS,
        ggml.matvec(case.layout, case.in_ggml()?)?,
        expected,
    );
    let speeds = race.run(21)?;

    let [first, packed, ggml] =
        ["first", "packed", "ggml"].map(|name| speeds[name] * COLUMNS as f64);
    report.section("MXFP4 matrix times vector, 4096 by 4096", "billions of weights a second");
    report.figure("ggml, with 8-bit activations", ggml);
    report.figure("dequantising first", first);
    report.ratio(
        "matvec, with f32 activations",
        packed,
        ("dequantising first", first),
        AtLeast(3.0),
    );
    Ok(())
}

/// In lanes, so that the compiler vectorises it.
fn dot(row: &[f32], vector: &[f32]) -> f32 {
    let pairs = row.as_chunks::<32>().0.iter().zip(vector.as_chunks::<32>().0);
    let sums: [f32; 32] =
        pairs.fold([0.0; 32], |sums, (w, x)| array::from_fn(|i| sums[i] + w[i] * x[i]));
    sums.iter().sum()
}

fn top_bytes(values: &[f32]) -> Vec<u8> {
    values.iter().map(|value| value.to_be_bytes()[0]).collect()
}

/// The copy and every case, in each of [`DIRECTIONS`].
fn races<'a>(
    peers: &'a Peers,
    cases: &'a [Case],
    values: &'a [f32],
    bytes: &'a [u8],
) -> Result<[Race<'a>; 2]> {
    let (mut quantizing, mut dequantizing) = (Race::default(), Race::default());
    enter_narrowing_copy(&mut quantizing, peers, values)?;
    enter_widening_copy(&mut dequantizing, peers, bytes)?;
    for case in cases {
        let quantize = |values: &[f32], bytes: &mut [u8]| case.quantize(values, bytes);
        let byte = |index: usize| case.bytes[index].into();
        quantizing.enter_by_index(case.name, values, case.bytes.len(), quantize, byte);
        let dequantize = |bytes: &[u8], values: &mut [f32]| {
            case.view(bytes).unwrap().dequantize(values).unwrap();
        };
        let (len, value) = (values.len(), |i: usize| case.reference.values[i % SMALL].to_bits());
        dequantizing.enter_by_index(case.name, &case.bytes, len, dequantize, value);
    }
    Ok([quantizing, dequantizing])
}

/// A small matrix as the reference quantises it, and some repeats of that.
struct Case {
    name: &'static str,
    reference: ReferenceBlocks,
    tensor_scale: f32,
    /// That of the repeats, as are the bytes.
    layout: Layout,
    /// The elements, then the scales.
    bytes: Vec<u8>,
}

impl Case {
    fn new(
        name: &'static str,
        format: BlockFormat,
        columns: usize,
        values: &[f32],
        repeats: usize,
    ) -> Result<Self> {
        let tensor_scale = reference::tensor_scale(format, values);
        Self::with_tensor_scale(name, format, columns, values, repeats, tensor_scale)
    }

    fn with_tensor_scale(
        name: &'static str,
        format: BlockFormat,
        columns: usize,
        values: &[f32],
        repeats: usize,
        tensor_scale: f32,
    ) -> Result<Self> {
        let reference = ReferenceBlocks::new(format, columns, values, tensor_scale, &|_| None);
        let layout = Layout::new(format, repeats * values.len() / columns, columns)?;
        let bytes = [reference.elements.repeat(repeats), reference.scales.repeat(repeats)].concat();
        Ok(Self { name, reference, tensor_scale, layout, bytes })
    }

    /// Finds any tensor scale too.
    fn quantize(&self, values: &[f32], bytes: &mut [u8]) {
        let (elements, scales) = bytes.split_at_mut(self.layout.element_bytes());
        Quantizer::new(self.layout).quantize(values, scales, elements).unwrap();
    }

    fn view<'a>(&self, bytes: &'a [u8]) -> Result<Blocks<&'a [u8]>> {
        let (elements, scales) = bytes.split_at(self.layout.element_bytes());
        Ok(if self.layout.format().has_tensor_scale() {
            Blocks::new_two_level(self.layout, scales, elements, self.tensor_scale)?
        } else {
            Blocks::new(self.layout, scales, elements)?
        })
    }

    /// What ggml writes for these values: the same blocks in its own order, with no -0.
    fn in_ggml(&self) -> Result<Vec<u8>> {
        let (mut ours, mut theirs) = (self.bytes.clone(), vec![0; self.bytes.len()]);
        let unsigned_zero = |code: u8| if code == 0b1000 { 0 } else { code };
        for byte in &mut ours[..self.layout.element_bytes()] {
            *byte = unsigned_zero(*byte & 0xF) | unsigned_zero(*byte >> 4) << 4;
        }
        block::ggml::write(&self.view(&ours)?, &mut theirs)?;
        Ok(theirs)
    }

    fn allocations(&self, values: &mut [f32]) -> u64 {
        let (rows, columns) = self.layout.shape();
        let (mut bytes, mut product) = (vec![0; self.bytes.len()], vec![0.0; rows]);
        let counted = allocation_counter::measure(|| {
            self.quantize(values, &mut bytes);
            let blocks = self.view(&bytes).unwrap();
            blocks.dequantize(values).unwrap();
            blocks.matvec(&values[..columns], &mut product).unwrap();
        });
        counted.count_total
    }
}
