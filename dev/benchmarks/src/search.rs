//! The rules `search` and `nvidia`, beside the default rule of the same format.

use anyhow::Result;
use minifloat_tables::block::reference;
use picofloat::block::{BlockFormat, Layout, Quantizer, ScaleRule};
use picofloat_benchmarks::race::Race;
use picofloat_benchmarks::report::Report;
use picofloat_benchmarks::report::Target::AtLeast;
use picofloat_benchmarks::{SMALL, SPEED, normal_values};
use picofloat_testkit::ReferenceBlocks;

const COLUMNS: usize = 4096;
/// The reference is slow, so the large matrix repeats the small one.
const SIZES: [(&str, usize); 2] = [("16 Ki", 1), ("16 Mi", 1024)];
const CASES: [(&str, BlockFormat, ScaleRule); 3] = [
    ("nvfp4", BlockFormat::NVFP4, ScaleRule::Search),
    ("nvfp4", BlockFormat::NVFP4, ScaleRule::Nvidia),
    ("mxfp4", BlockFormat::MXFP4, ScaleRule::Search),
];

pub fn run(report: &mut Report) -> Result<()> {
    for (size, repeats) in SIZES {
        let values = normal_values(SMALL).repeat(repeats);
        report.section(&format!("Quantise by another rule, {size} values"), SPEED);
        for (name, format, rule) in CASES {
            let mut race = Race::default();
            enter(&mut race, "default", format, &values)?;
            enter(&mut race, "ruled", format.with_rule(rule)?, &values)?;
            let speeds = race.run(21)?;
            let baseline = ("the default rule", speeds["default"]);
            report.ratio(&format!("{name}, {rule}"), speeds["ruled"], baseline, AtLeast(0.1));
        }
    }
    Ok(())
}

/// Its output is the scales and then the elements.
fn enter<'a>(
    race: &mut Race<'a>,
    name: &str,
    format: BlockFormat,
    values: &'a [f32],
) -> Result<()> {
    let (layout, small) = (Layout::new(format, values.len() / COLUMNS, COLUMNS)?, &values[..SMALL]);
    let tensor_scale = reference::tensor_scale(format, small);
    let once = ReferenceBlocks::new(format, COLUMNS, small, tensor_scale, &|_| None);
    let expected =
        [once.scales, once.elements].map(|bytes| bytes.repeat(values.len() / SMALL)).concat();
    let quantize = move |values: &[f32], bytes: &mut [u8]| {
        let (scales, elements) = bytes.split_at_mut(layout.scale_bytes());
        Quantizer::new(layout)
            .quantize(values, scales, elements)
            .expect("the sizes are the layout's");
    };
    race.enter_by_index(name, values, expected.len(), quantize, move |index| {
        expected[index].into()
    });
    Ok(())
}
