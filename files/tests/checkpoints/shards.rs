//! Shards and their index.

use std::fs;

use picofloat_files::{DecodeOptions, decode};

use crate::cases::{self, Case};
use crate::reading::assert_right;
use crate::{INDEX, Scratch, Stored, shard};

fn sharded(case: &Case) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("config.json", case.config.to_string());
    scratch.save_in_two_shards(&case.tensors);
    scratch
}

#[test]
fn a_weight_finds_its_scales_in_another_shard() {
    for case in cases::all().into_iter().filter(|case| case.metadata.is_none()) {
        let scratch = sharded(&case);
        assert_right(&case, &scratch.decode("model").unwrap());
        let is_elements =
            |name: &String| name.starts_with(cases::WEIGHT) && !name.contains("scale");
        let place = case.tensors.keys().position(is_elements).unwrap();
        assert_right(&case, &scratch.decode(&format!("model/{}", shard(place % 2 + 1))).unwrap());
    }
}

#[test]
fn each_fault_gets_its_own_error() {
    let case = Case::named("transformers tile");
    let second = format!("model/{}", shard(2));
    let edit_index = |scratch: &Scratch, to: &str| {
        let index = fs::read_to_string(scratch.path("model").join(INDEX)).unwrap();
        scratch.write(INDEX, index.replace(&shard(2), to));
    };
    type Damage<'a> = &'a dyn Fn(&Scratch);
    let faults: [(Damage, &str); 9] = [
        (&|s| fs::remove_file(s.path(&second)).unwrap(), "shards that are missing: \"model-00002"),
        (
            &|s| s.write(&shard(2), &fs::read(s.path(&second)).unwrap()[..90]),
            "00002.safetensors: it is truncated",
        ),
        (&|s| s.save(&shard(2), &[].into(), None), "it lacks \"layer.weight_scale_inv\""),
        (&|s| s.save(&shard(2), &case.tensors, None), "it also has \"layer.weight\""),
        (&|s| edit_index(s, "../outside.safetensors"), "outside the folder"),
        (&|s| edit_index(s, s.path("outside.safetensors").to_str().unwrap()), "outside the folder"),
        (&|s| s.write(INDEX, "{"), "index.json is damaged"),
        (&|s| s.write(INDEX, r#"{"weight_map":{}}"#), "lists no tensor"),
        (
            &|s| fs::remove_file(s.path("model").join(INDEX)).unwrap(),
            "but no model.safetensors.index.json",
        ),
    ];
    for (damage, cause) in faults {
        let scratch = sharded(&case);
        fs::copy(scratch.path(&second), scratch.path("outside.safetensors")).unwrap();
        damage(&scratch);
        scratch.assert_refused("model", cause);
    }
    Scratch::new().assert_refused("model", "no .safetensors file");
}

#[test]
fn a_shard_alone_is_refused_if_its_scales_are_elsewhere() {
    let (mut case, first) = (Case::named("mistral tensor"), format!("model/{}", shard(1)));
    // So that the weight is dealt to the first shard.
    case.tensors.insert("a".into(), Stored::floats(&[1], &[1.0]));
    let scratch = sharded(&case);
    fs::remove_file(scratch.path("model").join(shard(2))).unwrap();
    scratch.assert_refused(&first, "puts \"layer.qscale_weight\" in another shard");

    fs::remove_file(scratch.path("model").join(INDEX)).unwrap();
    case.tensors.insert("last.weight".into(), case.tensors[cases::WEIGHT].clone());
    scratch.save(&shard(1), &case.tensors, None);
    scratch.assert_refused(&first, "the rest of this shard shows that it has scales");
}

#[test]
fn no_shard_of_the_input_is_written_over() {
    let scratch = sharded(&Case::named("transformers tile"));
    let output = scratch.path("model").join(shard(2));
    let error = decode(&scratch.source("model"), output, &DecodeOptions::default()).unwrap_err();
    assert!(error.to_string().contains("it is the input"));
}
