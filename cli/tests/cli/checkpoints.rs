//! Other programs' scales and tiles.

use safetensors::Dtype;
use serde_json::json;

use crate::{Folder, bytes_of, safetensors, words};

const DECODE: &str = "decode in.safetensors -o out.safetensors";
const E4M3_ONE: u8 = 0x38;

fn folder(tensors: &[(&str, Dtype, &[usize], &[u8])]) -> Folder {
    Folder::with("in.safetensors", safetensors(tensors))
}

#[test]
fn fp8_with_no_sign_of_scales_is_its_values() {
    let folder = folder(&[("a.weight", Dtype::F8_E4M3, &[1, 1], &[E4M3_ONE])]);
    let report = folder.json(&words(DECODE));
    assert!(report["notes"][0].as_str().unwrap().contains("no scales for \"a.weight\""));
    assert_eq!(folder.tensor("out.safetensors", "a.weight").1, bytes_of(&[1.0]));
}

#[test]
fn a_file_with_nothing_encoded_is_not_decoded() {
    let lone = folder(&[("up_blocks", Dtype::U8, &[1, 16], &[0; 16])]);
    assert!(lone.fail(&words(DECODE)).contains("is encoded in a known layout"));
}

#[test]
fn their_scales_are_copied_and_a_norms_scale_is_encoded() {
    let scale = bytes_of(&[0.0123]);
    let names = ["a.weight_scale", "a.scale", "b.weight_scale_inv", "c.input_scale"];
    let mut tensors = Vec::from_iter(names.map(|name| (name, Dtype::F32, &[1][..], &scale[..])));
    tensors.push(("a.weight", Dtype::I8, &[1], &[5]));
    tensors.push(("d.weight_scale", Dtype::F8_E8M0, &[1], &[3]));
    tensors.push(("norm.scale", Dtype::F32, &[1], &scale));
    let folder = folder(&tensors);
    let report = folder.json(&words("encode e2m1 in.safetensors -o out.safetensors"));
    assert_eq!(
        (&report["values"], &report["tensors"][0]["name"]),
        (&json!(1), &json!("norm.scale"))
    );
    for name in names {
        assert_eq!(folder.tensor("out.safetensors", name).1, scale);
        assert!(report["notes"][0].as_str().unwrap().contains(name));
    }
    folder.run(&words("encode bf16 in.safetensors --tensor c.input_scale -o out.bin"));
    assert_eq!(folder.read("out.bin"), half::bf16::from_f32(0.0123).to_le_bytes());
}

#[test]
fn a_scale_narrower_than_a_byte_is_copied_whole() {
    let folder = folder(&[("a_scale", Dtype::F4, &[4], &[0x12, 0x34])]);
    let report = folder.json(&words("encode e4m3 in.safetensors -o out.safetensors"));
    assert_eq!(report["notes"], json!(["no tensor was encoded"]));
    assert_eq!(folder.tensor("out.safetensors", "a_scale").1, [0x12, 0x34]);
}

#[test]
fn a_blocks_side_is_the_only_one_or_a_power_of_two() {
    let row = |length: usize, scales: &[f32]| {
        folder(&[
            ("w", Dtype::F8_E4M3, &[1, length], &vec![E4M3_ONE; length]),
            ("w_scale", Dtype::F32, &[1, scales.len()], &bytes_of(scales)),
        ])
    };
    for (length, side) in [(97_usize, 64), (12, 3)] {
        let scales = Vec::from_iter((0..length.div_ceil(side)).map(|block| block as f32));
        let folder = row(length, &scales);
        folder.run(&words(DECODE));
        let expected = Vec::from_iter((0..length).map(|index| scales[index / side]));
        assert_eq!(folder.tensor("out.safetensors", "w").1, bytes_of(&expected));
    }
    // Any side from 20 to 24 makes five, and 48 is as likely to make two as 64 is.
    for folder in [row(100, &[1.0; 5]), row(96, &[1.0; 2])] {
        assert!(folder.fail(&words(DECODE)).contains("in one clear way"));
    }
}

#[test]
fn a_convolution_may_have_a_scale_for_each_output_channel() {
    let folder = folder(&[
        ("w", Dtype::F8_E4M3, &[2, 3, 2, 2], &[E4M3_ONE; 24]),
        ("w_scale", Dtype::F32, &[2], &bytes_of(&[3.0, 5.0])),
    ]);
    folder.run(&words(DECODE));
    assert_eq!(folder.tensor("out.safetensors", "w").1, bytes_of(&[[3.0; 12], [5.0; 12]].concat()));
}

#[test]
fn tiles_stay_within_each_matrix_of_a_stack() {
    let encode = words("encode fp8_tile in.safetensors -o out.safetensors");
    let stack = |shape: [usize; 3]| {
        folder(&[("w", Dtype::F32, &shape, &bytes_of(&vec![1.0; shape.iter().product()]))])
    };
    assert!(stack([2, 130, 3]).fail(&encode).contains("not a multiple of 128"));
    for (shape, scales) in [([2, 256, 3], [2, 2, 1]), ([1, 130, 3], [1, 2, 1])] {
        let folder = stack(shape);
        folder.run(&encode);
        assert_eq!(folder.tensor("out.safetensors", "w_scale_inv").0, scales);
    }
}
