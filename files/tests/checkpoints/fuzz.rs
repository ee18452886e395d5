//! Damaged checkpoints may be read or refused, but must not panic, hang or leave a file behind.

use std::fs;

use fastrand::Rng;
use picofloat_files::{EncodeOptions, encode, inspect};
use safetensors::Dtype::*;
use serde_json::{Value, json};

use crate::{INDEX, Scratch, Stored, cases, gguf};

/// `PICOFLOAT_FUZZ_ROUNDS` asks for a longer run.
fn seeds() -> impl Iterator<Item = Rng> {
    let rounds = std::env::var("PICOFLOAT_FUZZ_ROUNDS").map_or(1000, |text| text.parse().unwrap());
    (0..rounds).map(Rng::with_seed)
}

/// Whether it could be decoded.
fn try_jobs(scratch: &Scratch, name: &str) -> bool {
    let (source, output) = (scratch.source(name), scratch.path("out"));
    let is_listed = inspect(&source).is_ok();
    if encode(&source, &"nvfp4".parse().unwrap(), &output, &EncodeOptions::default()).is_ok() {
        assert!(inspect(&scratch.source("out")).is_ok());
        fs::remove_dir_all(output).unwrap();
    }
    let is_decoded = scratch.decode(name).is_ok();
    assert!(is_listed || !is_decoded);
    assert_eq!(scratch.names(""), ["model"]);
    is_decoded
}

/// A fuzzer that only ever gets one answer reaches little.
fn assert_both_answers(answers: impl Iterator<Item = bool>) {
    let (read, refused): (Vec<_>, Vec<_>) = answers.partition(|&is_read| is_read);
    assert!(read.len().min(refused.len()) * 20 > read.len().max(refused.len()));
}

fn damage_bytes(bytes: &mut Vec<u8>, rng: &mut Rng) {
    let at = rng.usize(..bytes.len().clamp(1, 400));
    let number = [0, 1, 9, 40, 1 << 31, 1 << 56, u64::MAX][rng.usize(..7)].to_le_bytes();
    let (end, new) = match rng.u8(..4) {
        0 => (at + 8, &number[..]),
        1 => (at + 1, &[][..]),
        _ => (at + 1, &[rng.u8(..) >> rng.u8(..8)][..]),
    };
    bytes.splice(at..end.min(bytes.len()), new.iter().copied());
}

fn damage_json(value: &mut Value, rng: &mut Rng) {
    let inner = match value {
        Value::Object(object) => rng.choice(object.values_mut()),
        Value::Array(array) => rng.choice(array),
        _ => None,
    };
    if let Some(inner) = inner.filter(|_| rng.u8(..8) > 0) {
        return damage_json(inner, rng);
    }
    let others = json!([null, 0, 1, 3, 16, -1, 1.5, u64::MAX, "", "block", "fp8", [], [1, 1], {}]);
    *value = rng.choice(others.as_array().unwrap()).unwrap().clone();
}

fn damage_tensor(stored: &mut Stored, rng: &mut Rng) {
    match (rng.u8(..4), rng.usize(..=stored.shape.len())) {
        (0, _) => stored.dtype = rng.choice([U8, I8, U32, F8_E4M3, F8_E8M0, BF16, F32]).unwrap(),
        (1, axis) => stored.shape.insert(axis, rng.usize(..3)),
        (_, axis) if axis == stored.shape.len() => drop(stored.shape.pop()),
        (_, axis) => stored.shape[axis] = rng.choice([0, 1, 2, 3, 6, 12, 97, 128]).unwrap(),
    }
    stored.bytes.resize(stored.shape.iter().product::<usize>() * stored.dtype.bitsize() / 8, 1);
}

#[test]
fn gguf_headers() {
    let (scratch, sample) = (Scratch::new(), gguf::sample());
    assert_both_answers(seeds().map(|mut rng| {
        let mut bytes = sample.clone();
        (0..rng.u8(1..4)).for_each(|_| damage_bytes(&mut bytes, &mut rng));
        scratch.write("a.gguf", bytes);
        try_jobs(&scratch, "model/a.gguf")
    }));
}

#[test]
fn shapes_dtypes_configs_and_indexes() {
    let cases = cases::all();
    assert_both_answers(seeds().map(|mut rng| {
        let (mut case, scratch) = (rng.choice(&cases).unwrap().clone(), Scratch::new());
        for _ in 0..rng.u8(..4) {
            match rng.u8(..3) {
                0 => damage_json(&mut case.config, &mut rng),
                _ => damage_tensor(rng.choice(case.tensors.values_mut()).unwrap(), &mut rng),
            }
        }
        scratch.write("config.json", case.config.to_string());
        scratch.save_in_two_shards(&case.tensors);
        if let Some(name) = [INDEX, "config.json", &crate::shard(1)].get(rng.usize(..9)) {
            let mut bytes = fs::read(scratch.path("model").join(name)).unwrap();
            damage_bytes(&mut bytes, &mut rng);
            scratch.write(name, bytes);
        }
        try_jobs(&scratch, "model")
    }));
}
