//! Block formats of the user's own, and the rules of block formats.

use fastrand::Rng;
use minifloat_tables::block::reference;
use picofloat_codegen::{BlockFormat, BlockSpec};
use picofloat_testkit::{ReferenceBlocks, custom_block_formats};
use safetensors::Dtype;

use crate::{Folder, bytes_of, safetensors, words};

const MX5: &str = "Mx5 < element: < e:2, m:2, finite >, scale: ue8m0, span: 32, rule: even >";

fn matrix(rows: usize, columns: usize) -> (Folder, Vec<f32>) {
    let mut rng = Rng::with_seed(1);
    let values = Vec::from_iter((0..rows * columns).map(|_| (rng.f32() - 0.5) * rng.f32()));
    let file = safetensors(&[("w", Dtype::F32, &[rows, columns], &bytes_of(&values))]);
    (Folder::with("in.safetensors", file), values)
}

/// The file needs no spec to be decoded, and gives the reference's values.
#[track_caller]
fn check_round_trip(spec: &BlockSpec, rows: usize, columns: usize) {
    let ((folder, values), format, text) =
        (matrix(rows, columns), spec.format(), spec.definition());
    folder.run(&["encode", &text, "in.safetensors", "-o", "out.safetensors"]);
    folder.run(&words("decode out.safetensors -o back.safetensors"));
    let tensor_scale = reference::tensor_scale(format, &values);
    let expected = ReferenceBlocks::new(format, columns, &values, tensor_scale, &|_| None);
    assert!(folder.tensor("back.safetensors", "w").1 == bytes_of(&expected.values), "{text}");
    // Under one scale, the rows are one bit stream.
    if rows == 1 || columns.is_multiple_of(8) {
        assert!(folder.tensor("out.safetensors", "w").1 == expected.elements, "{text}");
    }
}

#[test]
fn custom_formats_go_there_and_back() {
    for format in custom_block_formats(60) {
        check_round_trip(&BlockSpec::new("Own", format).unwrap(), 7, 43);
    }
}

#[test]
fn tensors_of_many_chunks_go_there_and_back() {
    for (text, rows, columns) in [
        ("nvfp4 < rule: search >", 40, 2000),
        ("nvfp4 < rule: nvidia >", 40, 2000),
        ("mxfp4 < rule: search, span: 16x12 >", 20, 40_001),
        ("mxfp4 < span: 256x256 >", 260, 300),
        ("nvfp4 < span: row, element: int3 >", 1, 70_001),
    ] {
        check_round_trip(&text.parse().unwrap(), rows, columns);
    }
}

#[test]
fn info_prints_a_preset_as_a_spec() {
    let folder = Folder::new();
    for &(name, format) in BlockFormat::PRESETS {
        let report = folder.run(&["info", name]);
        let spec = report.lines().next().unwrap().replacen(name, "Renamed", 1);
        assert_eq!(spec.parse::<BlockSpec>().unwrap().format(), format);
    }
}

#[test]
fn generated_source_names_the_command_that_remakes_it() {
    let folder = Folder::new();
    let source = folder.run(&["gen", MX5, "--target", "c"]);
    let spec = source.split_once("picofloat gen '").unwrap().1.split_once('\'').unwrap().0;
    assert_eq!(folder.run(&["gen", spec, "--target", "c"]), source);
}

#[test]
fn what_cannot_be_done_is_refused() {
    let (folder, _) = matrix(2, 70_000);
    let encode = |spec| folder.fail(&["encode", spec, "in.safetensors", "-o", "out.bin"]);
    for (message, cause) in [
        (encode("mxfp4 < span: 512x512 >"), "at most 65536 values"),
        (encode("mxfp4 < span: row, rule: search >"), "too many for the rule `search`"),
        (folder.fail(&words("encode fp8_row in.safetensors -o a.bin --rule search")), "one byte"),
        (folder.fail(&words("gen nvfp4 --rule search --target c")), "no generated source"),
    ] {
        assert!(message.contains(cause), "{message}");
    }
    let faulty = "A < element: int4, scale: ue8m0, span: many >";
    assert!(encode(faulty).ends_with(" ^^^^\n"));
    assert_eq!(folder.fail(&["gen", faulty, "--target", "c"]), encode(faulty));
    assert_eq!(folder.fail(&["info", faulty]), encode(faulty));
}
