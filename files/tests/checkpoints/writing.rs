//! Folders that are written for a loader.

use std::fs;

use picofloat::block::{self, BlockFormat, Quantizer};
use picofloat_files::{EncodeOptions, EncodeReport, Layout, Result, encode, inspect};
use safetensors::Dtype::{self, *};
use serde_json::{Value, json};

use crate::cases::Case;
use crate::{INDEX, Scratch, Stored, Tensors, is_close, shard};

const DOWN: &str = "model.layers.0.mlp.down_proj";

fn model(config: Value, shapes: &[(&str, &[usize])]) -> (Scratch, Tensors) {
    let mut rng = fastrand::Rng::with_seed(1);
    let tensors = Tensors::from_iter(shapes.iter().zip(1..).map(|((name, shape), size)| {
        let values = (0..shape.iter().product()).map(|_| (rng.f32() - 0.5) * size as f32);
        (format!("{name}.weight"), Stored::floats(shape, &Vec::from_iter(values)))
    }));
    let scratch = Scratch::new();
    scratch.save_in_two_shards(&tensors);
    scratch.write("config.json", config.to_string());
    (scratch, tensors)
}

/// Its tensors grow in magnitude, in this order.
fn llama() -> (Scratch, Tensors) {
    let shapes: [(&str, &[usize]); 10] = [
        (DOWN, &[128, 256]),
        ("model.layers.0.self_attn.q_proj", &[128, 128]),
        ("model.layers.0.self_attn.v_proj", &[128, 128]),
        ("model.layers.0.self_attn.k_proj", &[128, 128]),
        ("model.layers.0.mlp.gate_proj", &[40, 128]),
        ("model.layers.0.mlp.up_proj", &[40, 128]),
        ("model.layers.0.self_attn.o_proj", &[128, 40]),
        ("model.layers.0.mlp.gate", &[4, 128]),
        ("model.embed_tokens", &[9, 128]),
        ("model.norm", &[128]),
    ];
    model(json!({ "model_type": "llama", "vocab_size": 9 }), &shapes)
}

fn run(scratch: &Scratch, format: &str, set: impl Fn(&mut EncodeOptions)) -> Result<EncodeReport> {
    let mut options = EncodeOptions::default();
    set(&mut options);
    encode(&scratch.source("model"), &format.parse().unwrap(), scratch.path("out"), &options)
}

fn reasons(report: &EncodeReport) -> Vec<(&str, &str)> {
    let left = report.left.iter().map(|one| (one.name.rsplit('.').nth(1).unwrap(), &*one.reason));
    let mut left = Vec::from_iter(left);
    left.sort();
    left
}

#[test]
fn each_layout_has_its_names_and_reads_back() {
    type Part = (&'static str, Dtype, &'static [usize]);
    use Layout::{CompressedTensors as Compressed, ModelOptimizer, Picofloat, Transformers};
    let (fp8, fp4): (Part, Part) = (("", F8_E4M3, &[128, 256]), ("", U8, &[128, 128]));
    let (mx, nv): (Part, Part) = (("_scale", U8, &[128, 8]), ("_scale", F8_E4M3, &[128, 16]));
    let (packed, scale_2): (Part, Part) = (("_packed", U8, &[128, 128]), ("_scale_2", F32, &[]));
    let cases: [(Layout, &str, &str, &[Part]); 14] = [
        (Compressed, "fp8_tensor", "float-quantized", &[fp8, ("_scale", F32, &[1])]),
        (Compressed, "fp8_row", "float-quantized", &[fp8, ("_scale", F32, &[128, 1])]),
        (Compressed, "fp8_tile", "float-quantized", &[fp8, ("_scale", F32, &[1, 2])]),
        (Compressed, "mxfp8", "mxfp8-quantized", &[fp8, mx]),
        (Compressed, "mxfp6_e2m3", "mxfp6-pack-quantized", &[("_packed", U8, &[128, 192]), mx]),
        (Compressed, "mxfp4", "mxfp4-pack-quantized", &[packed, mx]),
        (Compressed, "nvfp4", "nvfp4-pack-quantized", &[("_global_scale", F32, &[1]), packed, nv]),
        (Transformers, "fp8_tile", "fp8", &[fp8, ("_scale_inv", F32, &[1, 2])]),
        (ModelOptimizer, "fp8_row", "FP8_PER_CHANNEL_PER_TOKEN", &[fp8, ("_scale", F32, &[128])]),
        (ModelOptimizer, "fp8_tile", "FP8_PB_WO", &[fp8, ("_scale", F32, &[1, 1, 2, 1])]),
        (ModelOptimizer, "mxfp8", "MXFP8", &[fp8, mx]),
        (ModelOptimizer, "mxfp4", "W4A16_MXFP4", &[fp4, mx]),
        (ModelOptimizer, "nvfp4", "W4A16_NVFP4", &[fp4, nv, scale_2]),
        (Picofloat, "nvfp4", "nvfp4", &[("", F4, &[128, 256]), nv, scale_2]),
    ];
    for (layout, format, called, parts) in cases {
        let (scratch, plain) = llama();
        run(&scratch, format, |options| options.layout = Some(layout)).unwrap();
        let (stored, weight) = (scratch.load_all("out"), format!("{DOWN}.weight"));
        let own = stored.iter().filter_map(|(name, one)| {
            Some((name.strip_prefix(&weight)?, one.dtype, &one.shape[..]))
        });
        assert_eq!(Vec::from_iter(own), parts, "{layout:?} {format}");
        let entry = &scratch.json("out/config.json")["quantization_config"];
        assert_eq!(
            ["format", "quant_algo", "quant_method"].iter().find_map(|key| entry[key].as_str()),
            Some(called)
        );
        assert_eq!(inspect(&scratch.source("out")).unwrap().layouts, [layout.keyword()]);

        let (decoded, mut expected) = (scratch.decode("out").unwrap(), vec![0.0_f32; 128 * 256]);
        let blocks = block::Layout::new(BlockFormat::named(format).unwrap(), 128, 256).unwrap();
        let blocks = Quantizer::new(blocks).quantize_to_vec(&plain[&weight].values()).unwrap();
        blocks.dequantize(&mut expected).unwrap();
        assert!(is_close(
            &decoded[&weight].values(),
            &Vec::from_iter(expected.into_iter().map(f64::from))
        ));
        assert!(decoded.keys().eq(plain.keys()));
        assert_eq!(stored["model.norm.weight"], plain["model.norm.weight"]);
    }
}

#[test]
fn what_is_left_is_explained_and_listed() {
    let (scratch, _) = llama();
    let report = run(&scratch, "mxfp4", |_| {}).unwrap();
    let expected = [
        ("embed_tokens", "embeddings"),
        ("gate", "routers"),
        ("norm", "norms, biases and other vectors"),
        ("o_proj", "not whole blocks of 1x32"),
    ];
    assert_eq!(reasons(&report), expected);
    let ignored = json!(["lm_head", "model.layers.0.mlp.gate", "model.layers.0.self_attn.o_proj"]);
    let mut ignore = scratch.json("out/config.json")["quantization_config"]["ignore"].take();
    ignore.as_array_mut().unwrap().sort_by_key(Value::to_string);
    assert_eq!(ignore, ignored);
}

#[test]
fn keep_and_include_override_the_choice() {
    let (scratch, _) = llama();
    scratch.write("config.json", r#"{"tie_word_embeddings": false}"#);
    let report = run(&scratch, "fp8_row", |options| {
        (options.keep, options.include) = (vec!["q_proj".into()], vec!["embed".into()]);
    });
    let report = report.unwrap();
    assert_eq!(
        reasons(&report)[1..],
        [("norm", "norms, biases and other vectors"), ("q_proj", "named by `--keep`")]
    );
    let group = &scratch.json("out/config.json")["quantization_config"]["config_groups"]["group_0"];
    assert_eq!(group["targets"], json!(["Linear", "model.embed_tokens"]));
    assert!(report.notes[0].contains("vLLM fuses \"model.layers.0.self_attn.q_proj.weight\""));
}

#[test]
fn fused_layers_share_the_scale_of_their_largest_value_across_shards() {
    let (scratch, plain) = llama();
    run(&scratch, "nvfp4", |_| {}).unwrap();
    let stored = scratch.load_all("out");
    for (layer, largest) in [
        ("self_attn.q", "self_attn.k"),
        ("self_attn.k", "self_attn.k"),
        ("self_attn.v", "self_attn.k"),
        ("mlp.gate", "mlp.up"),
        ("mlp.down", "mlp.down"),
    ] {
        let values = plain[&format!("model.layers.0.{largest}_proj.weight")].values();
        let amax = values.iter().map(|value| value.abs()).fold(0.0, f32::max);
        let scale = stored[&format!("model.layers.0.{layer}_proj.weight_global_scale")].values();
        assert!(is_close(&scale, &[2688.0 / f64::from(amax)]), "{layer}");
    }
}

#[test]
fn tiles_take_the_layout_that_can_hold_them() {
    let (scratch, _) = model(
        json!({}),
        &[("a.q_proj", &[128, 128]), ("a.k_proj", &[64, 128]), ("a.o_proj", &[128, 128])],
    );
    let report = run(&scratch, "fp8_tile", |_| {}).unwrap();
    let left = [
        ("k_proj", "not whole blocks of 128x128"),
        ("q_proj", "fused with a layer that is not whole blocks"),
    ];
    assert_eq!((report.layout, &reasons(&report)[..]), (Some("transformers"), &left[..]));

    let (scratch, _) = model(json!({}), &[("a", &[192, 128]), ("b", &[128, 192])]);
    let report = run(&scratch, "fp8_tile", |_| {}).unwrap();
    assert_eq!((report.layout, report.tensors.len()), (Some("compressed-tensors"), 2));
}

#[test]
fn a_vision_tower_is_left_under_any_prefix() {
    let shapes: [(_, &[usize]); 2] =
        [("vision_tower.0.mlp.fc", &[8, 32]), ("text.0.mlp.fc", &[8, 32])];
    let (scratch, _) = model(json!({ "vision_config": {} }), &shapes);
    run(&scratch, "mxfp4", |_| {}).unwrap();
    let ignored = json!(["vision_tower.0.mlp.fc", "lm_head", r"re:.*\.vision_tower\.0\.mlp\.fc$"]);
    assert_eq!(scratch.json("out/config.json")["quantization_config"]["ignore"], ignored);
}

#[test]
fn the_index_the_config_and_the_small_files_come_along() {
    let (scratch, _) = llama();
    let kept = r#""eps": 1.00e-05,
  "limit": [0, Infinity],"#;
    scratch.write("config.json", format!("\u{FEFF}{{ {kept} \"z\": \"NaN\" }}"));
    fs::create_dir_all(scratch.path("model/1_Pooling")).unwrap();
    for name in ["tokenizer.model", "1_Pooling/config.json", "pytorch_model.bin", ".gitattributes"]
    {
        scratch.write(name, name);
    }
    let report = run(&scratch, "nvfp4", |_| {}).unwrap();
    assert_eq!(
        scratch.names("out"),
        ["1_Pooling", "config.json", &shard(1), &shard(2), INDEX, "tokenizer.model"]
    );
    assert!(report.notes[0].contains("did not copy \"pytorch_model.bin\""));
    let text = |name| fs::read_to_string(scratch.path("out").join(name)).unwrap();
    assert_eq!(text("1_Pooling/config.json"), "1_Pooling/config.json");
    assert!(text("config.json").contains(kept) && text("config.json").contains("\"NaN\""));

    let (index, mut total) = (scratch.json(&format!("out/{INDEX}")), 0);
    let mut places = json!({});
    for name in [shard(1), shard(2)] {
        for (tensor, stored) in crate::load(&scratch.path("out").join(&name)) {
            (places[tensor], total) = (name.as_str().into(), total + stored.bytes.len());
        }
    }
    assert_eq!(
        index,
        json!({ "metadata": { "kept": 1, "total_size": total }, "weight_map": places })
    );
}

#[test]
fn a_quantised_model_converts_and_what_is_left_becomes_floats() {
    let mut case =
        Case::named("transformers tile").with("input_scale", Stored::floats(&[], &[1.0]));
    for (name, stored) in case.tensors.clone() {
        case.tensors.insert(name.replace("layer", "lm_head"), stored);
    }
    let scratch = case.save();
    run(&scratch, "mxfp4", |_| {}).unwrap();
    let stored = scratch.load_all("out");
    assert!(stored.keys().eq(["layer.weight_packed", "layer.weight_scale", "lm_head.weight"]));
    assert!(is_close(&stored["lm_head.weight"].values(), &case.values));
}

#[test]
fn a_request_that_fails_leaves_no_folder() {
    let refuse = |scratch: &Scratch, format, set: &dyn Fn(&mut EncodeOptions), cause: &str| {
        let (before, error) = (scratch.names(""), run(scratch, format, set).unwrap_err());
        assert!(error.to_string().contains(cause), "{cause}: {error}");
        assert_eq!(scratch.names(""), before);
    };
    let (scratch, _) = llama();
    refuse(&scratch, "e4m3", &|_| {}, "give `--layout` with picofloat");
    refuse(
        &scratch,
        "fp8_tensor",
        &|o| o.layout = Some(Layout::ModelOptimizer),
        "compressed-tensors or",
    );
    refuse(&scratch, "nvfp4", &|o| o.keep = vec!["proj".into()], "no layer would be quantised");
    refuse(&scratch, "nvfp4", &|o| o.include = vec!["norm".into()], "cannot quantise \"model.norm");
    refuse(&scratch, "nvfp4", &|o| o.include = vec!["head".into()], "matches no tensor");
    refuse(&scratch, "mxfp8", &|o| o.include = vec!["embed".into()], "the output head shares");

    // This fault is found only while the shard is being written.
    let mut negative = Case::named("modelopt nvfp4");
    negative.tensors.get_mut("layer.weight_scale").unwrap().bytes[0] = 0xB8;
    refuse(&negative.save(), "mxfp4", &|_| {}, "scale is negative");

    fs::create_dir(scratch.path("out")).unwrap();
    run(&scratch, "nvfp4", |_| {}).unwrap();
    refuse(&scratch, "mxfp4", &|_| {}, "is not an empty folder");
    fs::remove_file(scratch.path("model/config.json")).unwrap();
    refuse(&scratch, "nvfp4", &|_| {}, "has no config.json");
}
