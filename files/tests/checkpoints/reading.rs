//! Each layout is read rightly, or refused.

use picofloat_files::{DecodeOptions, decode, inspect};
use safetensors::Dtype::*;
use serde_json::json;

use crate::cases::{self, Case, WEIGHT, quark_weight};
use crate::{Scratch, Stored, Tensors, is_close};

#[track_caller]
pub fn assert_right(case: &Case, decoded: &Tensors) {
    assert_eq!(Vec::from_iter(decoded.keys()), [WEIGHT], "{}", case.name);
    assert_eq!(decoded[WEIGHT].shape, case.shape, "{}", case.name);
    assert!(is_close(&decoded[WEIGHT].values(), &case.values), "{}", case.name);
}

#[test]
fn every_layout_as_a_folder_and_as_a_file() {
    for case in cases::all() {
        let scratch = case.save();
        for path in ["model", "model/model.safetensors"] {
            let decoded = scratch.decode(path).unwrap_or_else(|why| panic!("{}: {why}", case.name));
            assert_right(&case, &decoded);
        }
        assert_eq!(inspect(&scratch.source("model")).unwrap().layouts, [case.layout]);
    }
}

#[test]
fn a_flipped_bit_is_seen() {
    let mut case = Case::named("comfyui nvfp4");
    case.tensors.get_mut(WEIGHT).unwrap().bytes[40_000] ^= 1;
    assert!(!is_close(&case.save().decode("model").unwrap()[WEIGHT].values(), &case.values));
}

#[test]
fn without_its_config_a_layout_is_right_or_refused() {
    let mut refused = Vec::new();
    for case in cases::all() {
        match (Case { config: json!({}), ..case.clone() }).save().decode("model") {
            Ok(decoded) => assert_right(&case, &decoded),
            Err(error) => {
                assert!(error.to_string().contains("config.json"), "{error}");
                refused.push(case.name);
            }
        }
    }
    let ambiguous = [
        "compressed-tensors tile",
        "transformers tile",
        "transformers 96",
        "transformers ue8m0",
        "transformers fp4",
        "modelopt tile",
        "modelopt mxfp4",
        "quark mxfp4",
        "quark e2m3",
        "quark e3m2",
    ];
    assert_eq!(refused, ambiguous);
}

#[test]
fn no_layout_is_read_without_one_of_its_scales() {
    for case in cases::all() {
        // With these gone, nothing is left to show that there were scales.
        if ["mistral tensor", "comfyui older", "mlx experts"].contains(&case.name) {
            continue;
        }
        for name in case.tensors.keys().filter(|name| name.contains("scale")) {
            let damaged = case.clone().without(&name["layer.".len()..]).save();
            assert!(damaged.decode("model").is_err(), "{} without {name}", case.name);
        }
    }
}

#[test]
fn a_folder_decodes_to_a_plain_model() {
    let mut case = Case::named("modelopt nvfp4").with("input_scale", Stored::floats(&[], &[0.5]));
    case.config["torch_dtype"] = "bfloat16".into();
    let entry = case.config["quantization_config"].take();
    let scratch = case.save();
    scratch.write("hf_quant_config.json", json!({ "quantization": entry }).to_string());
    scratch.write("tokenizer.json", "{}");
    assert_eq!(inspect(&scratch.source("model")).unwrap().layouts, ["modelopt"]);
    decode(&scratch.source("model"), scratch.path("plain"), &DecodeOptions::default()).unwrap();
    assert_eq!(scratch.names("plain"), ["config.json", "model.safetensors", "tokenizer.json"]);
    assert_eq!(scratch.json("plain/config.json"), json!({ "torch_dtype": "float32" }));
    assert_right(&case, &scratch.load_all("plain"));
}

#[test]
fn what_is_not_known_for_sure_is_refused() {
    let (named, one) = (Case::named, || Stored::floats(&[1], &[1.0]));
    let bare = || named("mistral tensor").without("qscale_weight");
    let mut both_fp6 = named("quark e2m3");
    both_fp6.config["quantization_config"]["layer_quant_config"]["other"]["weight"] =
        quark_weight("fp6_e3m2", 32);
    let mut negative = named("modelopt nvfp4");
    negative.tensors.get_mut("layer.weight_scale").unwrap().bytes[3] = 0xB8;
    let mut unmarked = named("comfyui nvfp4");
    let marker = unmarked.tensors.remove("layer.comfy_quant").unwrap();
    unmarked.tensors.insert("other.comfy_quant".into(), marker);
    let marker = |text: &str| Stored::new(U8, &[text.len()], text);
    let tiles = |size| json!({ "quant_method": "fp8", "weight_block_size": size });
    for (case, cause) in [
        (bare().with("qscale_act", one()), "\"layer.qscale_act\" shows that it has scales"),
        (bare().with("weight_q_scale", one()), "with \"layer.weight_q_scale\""),
        (bare().under(tiles(json!(null))), "its transformers config shows that it has scales"),
        (named("comfyui tensor").without("weight_scale"), "marker shows that it has scales"),
        (
            named("transformers tile").under(tiles(json!([64, 64]))),
            "do not fit a tensor of [192, 192]",
        ),
        (
            named("transformers tile").under(tiles(json!([0, 128]))),
            "`weight_block_size` of [0,128]",
        ),
        (
            named("transformers fp4").under(tiles(json!([128, 128]))),
            "it is I8, with \"layer.scale\"",
        ),
        (
            named("modelopt row").with("weight_zero_point", one()),
            "also has \"layer.weight_zero_point\"",
        ),
        (named("mistral tensor").with("weight_scale", one()), "fit several formats"),
        (both_fp6, "fit several formats"),
        (negative, "scale is negative"),
        (unmarked, "in no layout"),
        (
            named("comfyui nvfp4").with("comfy_quant", marker("{")),
            "\"layer.comfy_quant\" is damaged",
        ),
        (
            named("comfyui mxfp8").with("comfy_quant", marker(r#"{"format":"x"}"#)),
            "ComfyUI's \"x\"",
        ),
    ] {
        case.save().assert_refused("model", cause);
    }
}

#[test]
fn other_schemes_are_named() {
    let integers = json!({ "a": { "weights": { "type": "int", "num_bits": 4 } } });
    let mut rotated = Case::named("compressed-tensors mxfp4").config["quantization_config"].take();
    rotated["transform_config"]["config_groups"]["v"] = json!({});
    for (entry, scheme) in [
        (json!({ "quant_method": "gptq" }), "GPTQ"),
        (json!({ "quant_method": "awq" }), "AWQ"),
        (json!({ "quant_method": "bitsandbytes" }), "bitsandbytes"),
        (json!({ "quant_algo": "NVFP4_AWQ" }), "Model Optimizer's \"NVFP4_AWQ\""),
        (json!({ "bits": 4, "group_size": 64 }), "MLX's affine integers"),
        (json!({ "quant_method": "compressed-tensors", "config_groups": integers }), "\"integer\""),
        (rotated, "rotate the weights"),
    ] {
        let scratch = Case::named("compressed-tensors mxfp4").under(entry).save();
        scratch.assert_refused("model", scheme);
        let report = inspect(&scratch.source("model")).unwrap();
        assert!(report.tensors[0].unreadable.as_ref().unwrap().contains(scheme));
    }
    for (codes, other, scheme) in [
        ("qweight", "g_idx", "GPTQ"),
        ("qweight", "scales", "GPTQ or AWQ"),
        ("weight", "weight.absmax", "bitsandbytes"),
        ("weight", "SCB", "bitsandbytes"),
    ] {
        let tensors =
            [(codes, Stored::new(U8, &[1, 1], [0])), (other, Stored::floats(&[1], &[1.0]))];
        let scratch = Scratch::new();
        scratch.save(
            "a.safetensors",
            &tensors.map(|(part, t)| (format!("a.{part}"), t)).into(),
            None,
        );
        scratch.assert_refused("model/a.safetensors", &format!("quantised by {scheme},"));
    }
}

#[test]
fn a_model_that_was_only_cast_to_fp8_is_its_values() {
    let names = ["a.weight", "a.bias", "a.norm.scale", "b.weight", "b.biases_seen.weight"];
    let tensors =
        Tensors::from(names.map(|name| (name.into(), Stored::new(F8_E4M3, &[1, 1], [0x40]))));
    let scratch = Scratch::new();
    scratch.save("model.safetensors", &tensors, None);
    let decoded = scratch.decode("model").unwrap();
    assert!(names.iter().all(|name| decoded[*name].values() == [2.0]));
}

#[test]
fn another_programs_config_does_not_stop_a_lone_file() {
    let case = Case::named("mistral tensor");
    let scratch = case.save();
    scratch.write("config.json", "// Settings\n[1]");
    assert_right(&case, &scratch.decode("model/model.safetensors").unwrap());
    scratch.assert_refused("model", "config.json is damaged");
}
