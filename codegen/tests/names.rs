//! Generated source reads as if a person had chosen its names.

use std::collections::BTreeSet;

use picofloat_codegen::{BlockGenerator, BlockSpec, Generator, Part, Target};
use picofloat_testkit::{
    PREDEFINED_NAMES, custom_block_formats, custom_specs, preset_block_formats, vendor_specs,
};

/// The names that were only made unique: `other_field`, or `field2` with no `field0` before it.
/// Lanes count from 0.
fn made_up_names(source: &str) -> BTreeSet<&str> {
    let declared =
        source.lines().filter_map(|line| line.split_once(" = ")?.0.split(' ').next_back());
    let names: BTreeSet<&str> = declared.map(|name| name.trim_start_matches('*')).collect();
    let is_numbered = |name: &str| {
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_type = stem.ends_with(['f', 'u', 'i']) && matches!(&name[stem.len()..], "16" | "32");
        !stem.is_empty() && stem != name && !is_type && !names.contains(format!("{stem}0").as_str())
    };
    let is_made_up =
        |name: &&str| is_numbered(name) || name.to_ascii_lowercase().starts_with("other_");
    names.iter().copied().filter(is_made_up).collect()
}

#[test]
fn made_up_names_are_noticed() {
    let source = "let zeros2 = a;\nconst unsigned other_field = b;\nlet code0 = c;\nlet code1 = d;";
    assert_eq!(made_up_names(source), ["other_field", "zeros2"].into());
}

#[test]
fn no_format_has_a_made_up_name() {
    let custom = [custom_specs(400), vendor_specs()].concat();
    let narrow =
        custom.iter().filter(|spec| spec.format.bits() <= 8).map(|spec| spec.text.as_str());
    for text in narrow.chain(PREDEFINED_NAMES.iter().copied().filter(|&name| name != "Tf32")) {
        let generator = Generator::new(&text.parse().unwrap())
            .unwrap()
            .with(Part::ALL)
            .without(&[Part::Kernels]);
        // Between them, these have every lowering and every part.
        for target in [Target::C, Target::Cuda, Target::Python] {
            assert_eq!(made_up_names(&generator.source(target)), [].into(), "{text} in {target}");
        }
    }
}

#[test]
fn no_block_format_has_a_made_up_name() {
    for format in [preset_block_formats(), custom_block_formats(200)].concat() {
        let Ok(generator) = BlockGenerator::new(&BlockSpec::new("sample", format).unwrap()) else {
            continue;
        };
        for target in [Target::Cuda, Target::Wgsl] {
            let source = generator.clone().with(Part::ALL).source(target).unwrap();
            assert_eq!(made_up_names(&source), [].into(), "{format:?} in {target}");
        }
    }
}
