//! A small checkpoint in each layout. Codes and scales are drawn at random, and the values follow
//! from the reference and the layout's definition.

use std::collections::HashMap;

use minifloat_tables::reference;
use picofloat::{E2M1, E2M3, E3M2, E4M3, E5M2, Format, UE8M0};
use safetensors::Dtype::{self, *};
use serde_json::{Value, json};

use crate::{Scratch, Stored, Tensors};

pub const WEIGHT: &str = "layer.weight";

#[derive(Clone)]
pub struct Case {
    pub name: &'static str,
    /// As `inspect` calls it.
    pub layout: &'static str,
    pub tensors: Tensors,
    pub config: Value,
    pub metadata: Option<HashMap<String, String>>,
    pub shape: Vec<usize>,
    pub values: Vec<f64>,
}

impl Case {
    pub fn named(name: &str) -> Self {
        all().into_iter().find(|case| case.name == name).unwrap()
    }

    pub fn save(&self) -> Scratch {
        let scratch = Scratch::new();
        scratch.save("model.safetensors", &self.tensors, self.metadata.clone());
        scratch.write("config.json", self.config.to_string());
        scratch
    }

    pub fn with(mut self, part: &str, stored: Stored) -> Self {
        self.tensors.insert(format!("layer.{part}"), stored);
        self
    }

    pub fn without(mut self, part: &str) -> Self {
        self.tensors.remove(&format!("layer.{part}")).unwrap();
        self
    }

    pub fn under(self, entry: Value) -> Self {
        Self { config: json!({ "quantization_config": entry }), ..self }
    }

    /// With a tensor that multiplies each matrix by one of these factors.
    fn times(mut self, part: &str, stored: Stored, factors: &[f64]) -> Self {
        let each = self.values.len() / factors.len();
        self.values
            .iter_mut()
            .enumerate()
            .for_each(|(index, value)| *value *= factors[index / each]);
        self.with(part, stored)
    }

    fn with_scale_2(self) -> Self {
        self.times("weight_scale_2", Stored::floats(&[], &[3.1e-4]), &[3.1e-4_f32.into()])
    }

    fn marked(self, format: &str) -> Self {
        let marker = json!({ "format": format }).to_string();
        self.with("comfy_quant", Stored::new(U8, &[marker.len()], marker))
    }

    fn reshaped(mut self, part: &str, shape: &[usize]) -> Self {
        self.tensors.get_mut(&format!("layer.{part}")).unwrap().shape = shape.into();
        self
    }

    fn stacked(mut self, matrices: usize) -> Self {
        let shapes = self.tensors.values_mut().map(|stored| &mut stored.shape);
        for shape in shapes.chain([&mut self.shape]) {
            *shape = vec![matrices, shape[0] / matrices, shape[1]];
        }
        self
    }

    /// In cuBLAS's order: tiles of 128 rows by 4 columns, padded with zeros.
    fn swizzled(mut self) -> Self {
        let Stored { shape, bytes, .. } = self.tensors.get_mut("layer.weight_scale").unwrap();
        let (across, padded) =
            (shape[1], [shape[0].next_multiple_of(128), shape[1].next_multiple_of(4)]);
        let mut swizzled = vec![0; padded[0] * padded[1]];
        for (index, &scale) in bytes.iter().enumerate() {
            let (r, c) = (index / across, index % across);
            let tile = r / 128 * (padded[1] / 4) + c / 4;
            swizzled[tile * 512 + r % 32 * 16 + r % 128 / 32 * 4 + c % 4] = scale;
        }
        (*shape, *bytes) = (padded.into(), swizzled);
        self
    }

    fn high_nibble_first(mut self) -> Self {
        let bytes = &mut self.tensors.get_mut(WEIGHT).unwrap().bytes;
        bytes.iter_mut().for_each(|pair| *pair = *pair % 16 * 16 + *pair / 16);
        self
    }
}

/// A matrix of random codes, and the scales of its blocks.
#[derive(Clone, Copy)]
pub struct Blocks {
    pub element: Format,
    /// Or else `f32`.
    pub scale: Option<Format>,
    pub shape: [usize; 2],
    pub block: [usize; 2],
}

pub const MXFP4: Blocks =
    Blocks { element: E2M1::FORMAT, scale: Some(UE8M0::FORMAT), shape: [6, 192], block: [1, 32] };
pub const NVFP4: Blocks = Blocks { scale: Some(E4M3::FORMAT), block: [1, 16], ..MXFP4 };
const MXFP8: Blocks = Blocks { element: E4M3::FORMAT, ..MXFP4 };
const MXFP6: Blocks = Blocks { element: E2M3::FORMAT, ..MXFP4 };
const FP8: Blocks = Blocks { scale: None, block: [6, 192], ..MXFP8 };
const FP8_ROW: Blocks = Blocks { block: [1, 192], ..FP8 };
/// Tiles of 96 would have as many scales, so only a config shows their size.
const FP8_TILE: Blocks = Blocks { shape: [192, 192], block: [128, 128], ..FP8 };

pub fn value_of(format: Format, code: u8) -> f64 {
    f32::from_bits(reference::decode(format, code.into())).into()
}

impl Blocks {
    /// The codes, the scales' bytes and the values.
    pub fn draw(self) -> (Vec<u8>, Vec<u8>, Vec<f64>) {
        let ([rows, columns], [height, width]) = (self.shape, self.block);
        let (mut rng, across) = (fastrand::Rng::with_seed(7), columns.div_ceil(width));
        let drawn = std::iter::repeat_with(|| rng.u8(..) & self.element.code_mask() as u8);
        let finite = drawn.filter(|&code| value_of(self.element, code).is_finite());
        let codes = Vec::from_iter(finite.take(rows * columns));
        let (mut bytes, mut scales) = (Vec::new(), Vec::new());
        for _ in 0..rows.div_ceil(height) * across {
            let (code, float) = (rng.u8(1..0x7F), rng.f32());
            match self.scale {
                Some(UE8M0::FORMAT) => bytes.push(code / 8 + 120),
                Some(_) => bytes.push(code),
                None => bytes.extend(float.to_le_bytes()),
            }
            scales.push(self.scale.map_or(float.into(), |of| value_of(of, bytes[bytes.len() - 1])));
        }
        let value = |(index, &code): (usize, &u8)| {
            let block = index / columns / height * across + index % columns / width;
            value_of(self.element, code) * scales[block]
        };
        let values = codes.iter().enumerate().map(value).collect();
        (codes, bytes, values)
    }

    /// With the first code in the lowest bits.
    fn stored(self, name: &'static str, elements: (&str, Dtype), scales: (&str, Dtype)) -> Case {
        let ((codes, scale_bytes, values), bits) = (self.draw(), self.element.bits() as usize);
        let mut bytes = vec![0; codes.len() * bits / 8];
        for bit in 0..codes.len() * bits {
            bytes[bit / 8] |= (codes[bit / bits] >> (bit % bits) & 1) << (bit % 8);
        }
        let ([rows, columns], [height, width]) = (self.shape, self.block);
        let (layout, _) = name.split_once(' ').unwrap();
        let (tensors, config, shape) = (Tensors::new(), json!({}), self.shape.into());
        let packed = [rows, columns * bits / elements.1.bitsize()];
        let blocks = [rows.div_ceil(height), columns.div_ceil(width)];
        Case { name, layout, tensors, config, metadata: None, shape, values }
            .with(elements.0, Stored::new(elements.1, &packed, bytes))
            .with(scales.0, Stored::new(scales.1, &blocks, scale_bytes))
    }

    /// As `weight` and `weight_scale`.
    fn usual(self, name: &'static str, elements: Dtype, scales: Dtype) -> Case {
        self.stored(name, ("weight", elements), ("weight_scale", scales))
    }
}

pub fn all() -> Vec<Case> {
    [compressed_tensors(), transformers(), model_optimizer(), quark(), mlx(), comfyui(), others()]
        .concat()
}

fn compressed_tensors() -> Vec<Case> {
    let entry = |bits: u32, strategy: &str, size: Value| {
        let weights = json!({
            "type": "float", "num_bits": bits, "strategy": strategy,
            "group_size": size.as_u64(), "block_structure": size.as_array(),
        });
        json!({ "quant_method": "compressed-tensors", "config_groups": { "a": { "weights": weights } } })
    };
    let packed = |blocks: Blocks, name, scales| {
        blocks.stored(name, ("weight_packed", U8), ("weight_scale", scales))
    };
    vec![
        FP8.usual("compressed-tensors tensor", F8_E4M3, F32)
            .reshaped("weight_scale", &[1])
            .under(entry(8, "tensor", json!(null))),
        FP8_ROW.usual("compressed-tensors row", F8_E4M3, F32).under(entry(
            8,
            "channel",
            json!(null),
        )),
        FP8_TILE.usual("compressed-tensors tile", F8_E4M3, F32).under(entry(
            8,
            "block",
            json!([128, 128]),
        )),
        MXFP8.usual("compressed-tensors mxfp8", F8_E4M3, U8).under(entry(8, "group", json!(32))),
        packed(MXFP6, "compressed-tensors mxfp6", U8).under(entry(6, "group", json!(32))),
        packed(MXFP4, "compressed-tensors mxfp4", U8).under(entry(4, "group", json!(32))),
        packed(NVFP4, "compressed-tensors nvfp4", F8_E4M3)
            .times("weight_global_scale", Stored::floats(&[1], &[3584.0]), &[1.0 / 3584.0])
            .under(entry(4, "tensor_group", json!(16))),
    ]
}

fn transformers() -> Vec<Case> {
    let tiles = |side: usize| json!({ "quant_method": "fp8", "weight_block_size": [side, side] });
    let inverse = |blocks: Blocks, name, scales| {
        blocks.stored(name, ("weight", F8_E4M3), ("weight_scale_inv", scales))
    };
    let experts = MXFP4.stored("transformers fp4", ("weight", I8), ("scale", F8_E8M0));
    let ue8m0 = Blocks { scale: MXFP8.scale, ..FP8_TILE };
    vec![
        inverse(FP8_TILE, "transformers tile", F32).under(tiles(128)),
        inverse(Blocks { block: [96, 96], ..FP8_TILE }, "transformers 96", F32).under(tiles(96)),
        inverse(MXFP8, "transformers mxfp8", U8).under(json!({ "quant_method": "mxfp8" })),
        FP8.usual("transformers tensor", F8_E4M3, F32).under(json!({ "quant_method": "fp8" })),
        FP8.usual("transformers embedding", F8_E4M3, F32).under(
            json!({ "quant_method": "fp8", "weight_block_size": [2, 2], "modules_to_convert": ["layer"] }),
        ),
        Case {
            config: json!({ "text_config": { "quantization_config": tiles(128) } }),
            ..ue8m0.stored("transformers ue8m0", ("weight", F8_E4M3), ("scale", F8_E8M0))
        },
        Case {
            config: json!({ "expert_dtype": "fp4", "quantization_config": tiles(128) }),
            ..experts
        },
    ]
}

fn model_optimizer() -> Vec<Case> {
    let entry = |name: &str, size: Option<u32>| json!({ "quant_method": "modelopt", "quant_algo": name, "group_size": size });
    let layers = json!({ "layer": { "quant_algo": "NVFP4" }, "other": { "quant_algo": "FP8" } });
    let nvfp4 = |name| NVFP4.usual(name, U8, F8_E4M3).with_scale_2();
    vec![
        FP8.usual("modelopt tensor", F8_E4M3, F32)
            .reshaped("weight_scale", &[])
            .under(entry("FP8", None)),
        FP8_ROW
            .usual("modelopt row", F8_E4M3, F32)
            .reshaped("weight_scale", &[6])
            .under(entry("FP8_PER_CHANNEL_PER_TOKEN", None)),
        FP8_TILE
            .usual("modelopt tile", F8_E4M3, F32)
            .reshaped("weight_scale", &[2, 1, 2, 1])
            .under(entry("FP8_PB_WO", Some(128))),
        MXFP8.usual("modelopt mxfp8", F8_E4M3, U8).under(entry("MXFP8", Some(32))),
        MXFP4.usual("modelopt mxfp4", U8, U8).under(entry("MXFP4", Some(32))),
        nvfp4("modelopt nvfp4").under(entry("NVFP4", Some(16))),
        nvfp4("modelopt mixed")
            .under(json!({ "quant_algo": "MIXED_PRECISION", "quantized_layers": layers })),
    ]
}

pub fn quark_weight(dtype: &str, size: usize) -> Value {
    json!({ "dtype": dtype, "qscheme": "per_group", "group_size": size, "ch_axis": -1 })
}

fn quark() -> Vec<Case> {
    let entry = |weight: Value| json!({ "quant_method": "quark", "global_quant_config": { "weight": weight } });
    let mut overridden = entry(quark_weight("fp4", 32));
    overridden["layer_quant_config"]["*"]["weight"] =
        json!({ "dtype": "fp8_e5m2", "qscheme": "per_channel", "ch_axis": 0 });
    let stages = json!([quark_weight("fp4", 16), { "dtype": "fp8_e4m3", "qscheme": "per_tensor" }]);
    vec![
        MXFP4.usual("quark mxfp4", U8, U8).under(entry(quark_weight("fp4", 32))),
        MXFP6.usual("quark e2m3", U8, U8).under(entry(quark_weight("fp6_e2m3", 32))),
        Blocks { element: E3M2::FORMAT, ..MXFP6 }
            .usual("quark e3m2", U8, U8)
            .under(entry(quark_weight("fp6_e3m2", 32))),
        Blocks { element: E5M2::FORMAT, ..FP8_ROW }
            .usual("quark row", F8_E5M2, F32)
            .under(overridden),
        NVFP4.usual("quark nvfp4", U8, F8_E4M3).with_scale_2().under(entry(stages)),
    ]
}

fn mlx() -> Vec<Case> {
    let case = |blocks: Blocks, name, mode: &str| Case {
        config: json!({ "quantization": { "group_size": blocks.block[1], "bits": blocks.element.bits(), "mode": mode } }),
        ..blocks.stored(name, ("weight", U32), ("scales", U8))
    };
    let amax = Stored::floats(&[2], &[1344.0, 8064.0]);
    vec![
        case(MXFP4, "mlx mxfp4", "mxfp4"),
        case(MXFP8, "mlx mxfp8", "mxfp8"),
        case(NVFP4, "mlx nvfp4", "nvfp4"),
        case(NVFP4, "mlx experts", "nvfp4").stacked(2).times("global_scale", amax, &[0.5, 3.0]),
    ]
}

fn comfyui() -> Vec<Case> {
    let nvfp4 = |name, shape| {
        Blocks { shape, ..NVFP4 }
            .usual(name, U8, F8_E4M3)
            .with_scale_2()
            .swizzled()
            .high_nibble_first()
    };
    let layers = json!({ "layers": { "layer": { "format": "nvfp4" } } }).to_string();
    let metadata = Some([("_quantization_metadata".into(), layers)].into());
    vec![
        // Its shapes are Model Optimizer's, and it is several chunks long.
        nvfp4("comfyui nvfp4", [384, 320]).marked("nvfp4"),
        Case { metadata, ..nvfp4("comfyui padded", [48, 96]) },
        MXFP8.usual("comfyui mxfp8", F8_E4M3, U8).swizzled().marked("mxfp8"),
        FP8.usual("comfyui tensor", F8_E4M3, F32).marked("float8_e4m3fn"),
        FP8.stored("comfyui older", ("weight", F8_E4M3), ("scale_weight", F32))
            .with("scaled_fp8", Stored::new(F8_E4M3, &[0], [])),
    ]
}

fn others() -> Vec<Case> {
    vec![
        MXFP4
            .stored("gpt-oss mxfp4", ("weight_blocks", U8), ("weight_scales", U8))
            .reshaped("weight_blocks", &[6, 6, 16])
            .under(json!({ "quant_method": "mxfp4" })),
        FP8.stored("mistral tensor", ("weight", F8_E4M3), ("qscale_weight", F32))
            .reshaped("qscale_weight", &[]),
    ]
}
