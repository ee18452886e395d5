//! Every producer's layouts.

use picofloat::block::Span;
use picofloat::{E2M1, E2M3, E3M2, E4M3, Format};
use safetensors::Dtype::{self, *};

use super::Name::{Sibling, Suffix};
use super::{Arrangement, Meaning, Name, Part, Producer, Row, Sidecar, TensorScale, Writer};
use super::{declared, entries};
use crate::config::MODEL_OPTIMIZER_FILE;

/// If two evident rows read a tensor alike, the earlier one names its layout.
pub static PRODUCERS: [&Producer; 10] = [
    &PICOFLOAT,
    &SCALED,
    &COMPRESSED_TENSORS,
    &TRANSFORMERS,
    &MODEL_OPTIMIZER,
    &QUARK,
    &MLX,
    &GPT_OSS,
    &COMFYUI,
    &MISTRAL,
];

/// Each file's manifest names its parts, so it has no rows.
pub static PICOFLOAT: Producer = Producer { methods: &["picofloat"], ..producer("picofloat", &[]) };

/// The names that most programs use, torchao and FBGEMM among them.
static SCALED: Producer =
    Producer { methods: &["fbgemm_fp8"], ..producer("weight and scale", &[evident(TYPED)]) };

pub static COMPRESSED_TENSORS: Producer = Producer {
    methods: &["compressed-tensors"],
    declared: declared::compressed_tensors,
    writer: Some(Writer {
        entry: entries::compressed_tensors,
        caveat: entries::compressed_tensors_caveat,
        sidecar: None,
        scale_shape: |span, down, across| match span {
            Span::Tensor => vec![1],
            _ => vec![down, across],
        },
        takes_short_tiles: true,
        takes_embeddings: true,
    }),
    ..producer(
        "compressed-tensors",
        &[
            TYPED,
            evident(named("_packed", mx(E2M1::FORMAT))),
            evident(named("_packed", mx(E2M3::FORMAT))),
            evident(named("_packed", nvfp4(Suffix("_global_scale"), Meaning::Divisor))),
        ],
    )
};

pub static TRANSFORMERS: Producer = Producer {
    methods: &["fp8", "mxfp8"],
    declared: declared::transformers,
    writer: Some(Writer {
        entry: entries::transformers,
        caveat: |_, _| None,
        sidecar: None,
        scale_shape: |_, down, across| vec![down, across],
        // Without a GPU, it takes a tile's size from the scales' shape, and not from the config.
        takes_short_tiles: false,
        takes_embeddings: false,
    }),
    ..producer(
        "transformers",
        &[
            // It multiplies, despite its name.
            evident(scaled_by(Suffix("_scale_inv"), TYPED)),
            evident(scaled_by(Sibling("scale"), TYPED)),
            scaled_by(Sibling("qscale_weight"), TYPED),
            TYPED,
            // DeepSeek-V4's experts.
            scaled_by(Sibling("scale"), stored_as(&[I8, U8], mx(E2M1::FORMAT))),
            scaled_by(Suffix("_scale_inv"), stored_as(&[I8, U8], mx(E2M1::FORMAT))),
        ],
    )
};

pub static MODEL_OPTIMIZER: Producer = Producer {
    methods: &["modelopt", "modelopt_fp4", "modelopt_fp8"],
    key: Some("quant_algo"),
    declared: declared::model_optimizer,
    writer: Some(Writer {
        entry: entries::model_optimizer,
        caveat: |_, _| None,
        sidecar: Some(Sidecar {
            name: MODEL_OPTIMIZER_FILE,
            contents: entries::model_optimizer_sidecar,
        }),
        scale_shape: |span, down, across| match span {
            Span::Tensor => vec![],
            Span::Row => vec![down],
            Span::Tile { .. } => vec![down, 1, across, 1],
            _ => vec![down, across],
        },
        takes_short_tiles: false,
        takes_embeddings: false,
    }),
    ..producer(
        "modelopt",
        &[TYPED, mx(E2M1::FORMAT), evident(NVFP4), Row { run: Some(32), ..NVFP4 }],
    )
};

static QUARK: Producer = Producer {
    methods: &["quark"],
    declared: declared::quark,
    ..producer(
        "quark",
        &[TYPED, packed(E2M1::FORMAT), packed(E2M3::FORMAT), packed(E3M2::FORMAT), NVFP4],
    )
};

static MLX: Producer = Producer {
    key: Some("bits"),
    declared: declared::mlx,
    ..producer(
        "mlx",
        &[
            mlx(mx(E2M1::FORMAT)),
            mlx(mx(E4M3::FORMAT)),
            mlx(Row {
                tensor_scale: Some(TensorScale {
                    name: Sibling("global_scale"),
                    meaning: Meaning::Amax,
                    is_optional: true,
                }),
                ..NVFP4
            }),
        ],
    )
};

static GPT_OSS: Producer = Producer {
    methods: &["mxfp4"],
    ..producer("gpt-oss", &[gpt_oss("_blocks", "_scales"), gpt_oss(".blocks", ".scales")])
};

/// It has no config: each layer has a marker.
pub static COMFYUI: Producer = producer(
    "comfyui",
    &[
        Row { scales: Part { name: Suffix("_scale"), dtypes: FLOATS }, ..TYPED },
        evident(scaled_by(Sibling("scale_weight"), TYPED)),
        swizzled(&[F8_E8M0, U8], Row { run: Some(32), ..TYPED }),
        swizzled(&[F8_E4M3, U8], NVFP4),
    ],
);

static MISTRAL: Producer = Producer {
    key: Some("qformat_weight"),
    ..producer("mistral", &[evident(scaled_by(Sibling("qscale_weight"), TYPED))])
};

const FLOATS: &[Dtype] = &[F32, BF16, F16, F64];
const SMALL_FLOATS: &[Dtype] =
    &[F8_E4M3, F8_E5M2, F8_E4M3FNUZ, F8_E5M2FNUZ, F8_E8M0, F6_E2M3, F6_E3M2, F4];

/// `X.weight` in a dtype that names its format, and `X.weight_scale`.
const TYPED: Row = Row {
    packs: None,
    elements: Part { name: Suffix(""), dtypes: SMALL_FLOATS },
    scales: Part { name: Suffix("_scale"), dtypes: &[F32, BF16, F16, F64, U8, F8_E8M0] },
    tensor_scale: None,
    run: None,
    arrangement: Arrangement::Rows,
    is_evident: false,
};

const NVFP4: Row = nvfp4(Suffix("_scale_2"), Meaning::Multiplier);

/// One whose config says nothing that its rows do not, and which is only read.
const fn producer(name: &'static str, rows: &'static [Row]) -> Producer {
    Producer { name, methods: &[], key: None, declared: declared::anything, rows, writer: None }
}

const fn packed(format: Format) -> Row {
    stored_as(&[U8], Row { packs: Some(format), ..TYPED })
}

const fn mx(format: Format) -> Row {
    Row { run: Some(32), ..scales_as(&[U8, F8_E8M0], packed(format)) }
}

const fn nvfp4(name: Name, meaning: Meaning) -> Row {
    let row = stored_as(&[U8, F4], scales_as(&[F8_E4M3], packed(E2M1::FORMAT)));
    let tensor_scale = Some(TensorScale { name, meaning, is_optional: false });
    Row { tensor_scale, run: Some(16), ..row }
}

const fn mlx(row: Row) -> Row {
    evident(scaled_by(Sibling("scales"), scales_as(&[U8], stored_as(&[U32], row))))
}

const fn gpt_oss(elements: &'static str, scales: &'static str) -> Row {
    let row = named(elements, scaled_by(Suffix(scales), mx(E2M1::FORMAT)));
    evident(Row { arrangement: Arrangement::BlockAxis, ..row })
}

const fn swizzled(scales: &'static [Dtype], row: Row) -> Row {
    Row { arrangement: Arrangement::Swizzled, ..scales_as(scales, row) }
}

const fn named(suffix: &'static str, row: Row) -> Row {
    Row { elements: Part { name: Suffix(suffix), ..row.elements }, ..row }
}

const fn stored_as(dtypes: &'static [Dtype], row: Row) -> Row {
    Row { elements: Part { dtypes, ..row.elements }, ..row }
}

const fn scaled_by(name: Name, row: Row) -> Row {
    Row { scales: Part { name, ..row.scales }, ..row }
}

const fn scales_as(dtypes: &'static [Dtype], row: Row) -> Row {
    Row { scales: Part { dtypes, ..row.scales }, ..row }
}

const fn evident(row: Row) -> Row {
    Row { is_evident: true, ..row }
}
