//! Block formats beside ggml and a copy: in the cache, and from memory.

use std::path::Path;

use anyhow::Result;
use minifloat_tables::block::reference;
use picofloat::block::{self, BlockFormat, Blocks, Element, Layout, Quantizer};
use picofloat::{Format, Policy, Specials};
use picofloat_benchmarks::race::Race;
use picofloat_benchmarks::report::Report;
use picofloat_benchmarks::report::Target::{AtLeast, Under};
use picofloat_benchmarks::{SMALL, SPEED, normal_values, unusual_values};
use picofloat_testkit::ReferenceBlocks;

use crate::chart;
use crate::ggml::Ggml;
use crate::peers::Peers;
use crate::slices::{enter_narrowing_copy, enter_widening_copy};

const COLUMNS: usize = 4096;
/// Rows this short show whether it costs anything to start one.
const SHORT_COLUMNS: usize = 256;
/// The reference is slow, so a large matrix repeats a small one: for 6.4 Mi and 64 Mi values.
const MEDIUM: usize = 410;
const LARGE: usize = 4096;
const DIRECTIONS: [&str; 2] = ["Quantise", "Dequantise"];
pub const IN_GGML: [(&str, BlockFormat); 2] =
    [("mxfp4", BlockFormat::MXFP4), ("nvfp4", BlockFormat::NVFP4)];

pub fn run(peers: &Peers, ggml: &Ggml, chart: Option<&Path>, report: &mut Report) -> Result<()> {
    let values = normal_values(SMALL);
    in_cache(peers, ggml, &values, chart, report)?;
    unusual(peers, &values, report)?;
    from_memory(peers, &values, report)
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
    // Each of these takes a branch that the presets do not.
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
            report.lead(name, speeds[name], ("ggml", peer), lead, speeds["copy"]);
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

/// NaNs, infinities and subnormals, beside clean values.
fn unusual(peers: &Peers, clean: &[f32], report: &mut Report) -> Result<()> {
    let (unusual, bytes) = (unusual_values(clean), top_bytes(clean));
    let formats = [IN_GGML[0], IN_GGML[1], ("mxfp8_e4m3", BlockFormat::MXFP8_E4M3)];
    let cases = |values: &[f32]| -> Result<Vec<_>> {
        formats.iter().map(|&(name, format)| Case::new(name, format, COLUMNS, values, 1)).collect()
    };
    let clean_cases = cases(clean)?;
    let unusual_cases: Vec<_> =
        unusual.iter().map(|(_, values)| cases(values)).collect::<Result<_>>()?;
    let mut all = races(peers, &clean_cases, clean, &bytes)?;
    for ((kind, values), cases) in unusual.iter().zip(&unusual_cases) {
        for (all, race) in all.iter_mut().zip(races(peers, cases, values, &bytes)?) {
            all.join(&format!("{kind}: "), race);
        }
    }
    for (direction, race) in DIRECTIONS.into_iter().zip(all) {
        let speeds = race.run(51)?;
        report.section(&format!("{direction}, off the easy path"), SPEED);
        for (name, _) in formats {
            for (kind, _) in &unusual {
                let entry = format!("{kind}: {name}");
                report.ratio(&entry, speeds[&entry], ("clean values", speeds[name]), AtLeast(0.7));
            }
        }
    }
    Ok(())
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
pub struct Case {
    name: &'static str,
    pub reference: ReferenceBlocks,
    tensor_scale: f32,
    /// That of the repeats, as are the bytes.
    pub layout: Layout,
    /// The elements, then the scales.
    pub bytes: Vec<u8>,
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

    pub fn with_tensor_scale(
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

    pub fn view<'a>(&self, bytes: &'a [u8]) -> Result<Blocks<&'a [u8]>> {
        let (elements, scales) = bytes.split_at(self.layout.element_bytes());
        Ok(if self.layout.format().has_tensor_scale() {
            Blocks::new_two_level(self.layout, scales, elements, self.tensor_scale)?
        } else {
            Blocks::new(self.layout, scales, elements)?
        })
    }

    /// What ggml writes for these values: the same blocks in its own order, with no -0.
    pub fn in_ggml(&self) -> Result<Vec<u8>> {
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
