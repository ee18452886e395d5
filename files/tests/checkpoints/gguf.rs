//! GGUF files, written here from the format's description.

use picofloat_files::{DecodeOptions, decode, inspect};

use crate::cases::{Blocks, MXFP4, NVFP4};
use crate::{Scratch, Stored, is_close};

/// A name, a type's number, a shape and the data.
type Tensor = (&'static str, u32, Vec<u64>, Vec<u8>);

const ALIGNMENT: usize = 64;
const FILE: &str = "model/a.gguf";

fn text(text: &str) -> Vec<u8> {
    [&(text.len() as u64).to_le_bytes(), text.as_bytes()].concat()
}

fn file(tensors: &[Tensor], splits: u16) -> Vec<u8> {
    let (word, long) = (|n: u32| n.to_le_bytes().to_vec(), |n: u64| n.to_le_bytes().to_vec());
    let mut header = vec![b"GGUF".to_vec(), word(3), long(tensors.len() as u64), long(4)];
    header.extend([text("tokens"), word(9), word(8), long(2), text("a"), text("bc")]);
    header.extend([text("nested"), word(9), word(9), long(1), word(10), long(1), long(5)]);
    header.extend([text("general.alignment"), word(4), word(ALIGNMENT as u32)]);
    header.extend([text("split.count"), word(2), splits.to_le_bytes().into()]);
    let mut data = Vec::new();
    for (name, kind, shape, bytes) in tensors {
        data.resize(data.len().next_multiple_of(ALIGNMENT), 0);
        header.extend([text(name), word(shape.len() as u32)]);
        header.extend(shape.iter().rev().map(|&side| long(side)));
        header.extend([word(*kind), long(data.len() as u64)]);
        data.extend(bytes);
    }
    let mut header = header.concat();
    header.resize(header.len().next_multiple_of(ALIGNMENT), 0);
    [header, data].concat()
}

/// Each block has so many scales, and then the codes under each, with the first half low.
fn ggml_blocks(blocks: Blocks, scales_each: usize) -> (Vec<u8>, Vec<f64>) {
    let ((codes, scales, values), run) = (blocks.draw(), blocks.block[1]);
    let mut bytes = Vec::new();
    for (scales, codes) in scales.chunks(scales_each).zip(codes.chunks(scales_each * run)) {
        bytes.extend(scales);
        for (low, high) in codes.chunks(run).map(|codes| codes.split_at(run / 2)) {
            bytes.extend(low.iter().zip(high).map(|(low, high)| low | high << 4));
        }
    }
    (bytes, values)
}

fn tensors() -> Vec<Tensor> {
    vec![
        ("norm.weight", 30, vec![2], vec![0x80, 0x3F, 0x00, 0xC0]),
        ("mx.weight", 39, vec![6, 192], ggml_blocks(MXFP4, 1).0),
        ("nv.weight", 40, vec![2, 3, 192], ggml_blocks(NVFP4, 4).0),
        ("nv.scale", 0, vec![2], Stored::floats(&[2], &[0.5, 3.0]).bytes),
    ]
}

pub fn sample() -> Vec<u8> {
    file(&tensors(), 1)
}

#[test]
fn floats_mxfp4_and_nvfp4_whole_or_split() {
    let scratch = Scratch::new();
    scratch.write("a.gguf", sample());
    scratch.write("b-00001-of-00002.gguf", file(&tensors()[..3], 2));
    scratch.assert_refused("model/b-00001-of-00002.gguf", "in b-00002-of-00002.gguf");
    scratch.write("b-00002-of-00002.gguf", file(&tensors()[3..], 2));
    let nvfp4 = NVFP4.draw().2.into_iter().enumerate();
    let nvfp4 = Vec::from_iter(nvfp4.map(|(index, value)| value * [0.5, 3.0][index / 576]));
    for name in [FILE, "model/b-00001-of-00002.gguf"] {
        let decoded = scratch.decode(name).unwrap();
        assert_eq!((decoded.len(), &decoded["nv.weight"].shape[..]), (3, &[2, 3, 192][..]));
        assert_eq!(decoded["norm.weight"].values(), [1.0, -2.0]);
        assert!(is_close(&decoded["mx.weight"].values(), &MXFP4.draw().2));
        assert!(is_close(&decoded["nv.weight"].values(), &nvfp4));
    }
}

#[test]
fn integer_blocks_are_named_and_stop_only_a_job_that_takes_them() {
    let scratch = Scratch::new();
    scratch.write("a.gguf", file(&[tensors(), vec![("q", 8, vec![32], vec![0; 34])]].concat(), 1));
    scratch.assert_refused(FILE, "in tensor \"q\": it is in ggml's Q8_0");
    let mut source = scratch.source(FILE);
    let formats = inspect(&source).unwrap().tensors.into_iter().map(|one| (one.format, one.bytes));
    let expected = [("bf16", 4), ("mxfp4", 612), ("nvfp4", 656), ("q8_0", 34)];
    assert_eq!(Vec::from_iter(formats), expected.map(|(name, bytes)| (name.into(), bytes)));
    source.tensors.push("mx.weight".into());
    decode(&source, scratch.path("mx.npy"), &DecodeOptions::default()).unwrap();
}

#[test]
fn damage_is_named() {
    let (scratch, whole) = (Scratch::new(), sample());
    for length in (0..whole.len()).rev().step_by(7) {
        scratch.write("a.gguf", &whole[..length]);
        scratch.assert_refused(FILE, "truncated");
    }
    let with = |tensor| file(&[tensors(), vec![tensor]].concat(), 1);
    for (bytes, cause) in [
        (b"GGML".into(), "not a GGUF file"),
        (b"GGUF\0\0\0\x03".into(), "big-endian"),
        (b"GGUF\x01\0\0\0".into(), "version 1"),
        (file(&tensors(), 2), "one of 2 splits"),
        (with(("mx.weight", 0, vec![0], vec![])), "two tensors named"),
        (with(("mx.scale", 0, vec![1], vec![0; 4])), "is not an NVFP4 scale"),
        (with(("short", 39, vec![16], vec![0; 17])), "not whole MXFP4 blocks"),
    ] {
        scratch.write("a.gguf", bytes);
        scratch.assert_refused(FILE, cause);
    }
}
