//! The kernels of CUDA and HIP. Their signatures are printed from the data that hosts are given.

use crate::kernel::ParameterKind::{Accumulator, Input, Output, Value};
use crate::kernel::{Kernel, Parameter};
use crate::template::{GPU_KERNELS, only_if};
use crate::unit::Unit;
use crate::variant::{Float, Operation, VALUES_PER_REDUCING_THREAD, Variant};

pub const THREADS: u32 = 256;
const VALUES_PER_THREAD: u32 = 16;
const THREADS_PER_ROW: u32 = 32;
const LINE_WIDTH: usize = 112;

pub fn describe(unit: &Unit, max_groups: u32) -> Vec<Kernel> {
    let kernel = |variant: Variant| Kernel {
        name: variant.entry_point(unit),
        operation: variant.name(),
        parameters: parameters(unit, variant),
        threads: THREADS,
        items_per_group: match variant.operation {
            Operation::Matvec => THREADS / THREADS_PER_ROW,
            Operation::TensorScale => THREADS * VALUES_PER_REDUCING_THREAD,
            _ => THREADS * VALUES_PER_THREAD,
        },
        max_groups,
    };
    Variant::all(unit).into_iter().map(kernel).collect()
}

fn parameters(unit: &Unit, variant: Variant) -> Vec<Parameter> {
    let code = match variant.stride(unit) {
        16 => "u16",
        32 => "u32",
        _ => "u8",
    };
    let (float, count) = (variant.float.name(), ("count", Value, "u64"));
    let blocks = |kind| [("scales", kind, "u8"), ("elements", kind, "u8")];
    let mut list = match variant.operation {
        Operation::Encode => vec![("values", Input, float), ("codes", Output, code), count],
        Operation::Decode => vec![("codes", Input, code), ("values", Output, float), count],
        Operation::TensorScale => {
            vec![("values", Input, float), ("tensor_scale", Accumulator, "f32"), count]
        }
        Operation::Quantize => {
            [&[("values", Input, float)][..], &blocks(Output), &[count]].concat()
        }
        Operation::Dequantize => [blocks(Input), [("values", Output, float), count]].concat(),
        Operation::Matvec => {
            let vectors = [("vector", Input, "f32"), ("product", Output, "f32")];
            [blocks(Input), vectors, [("rows", Value, "u64"), ("columns", Value, "u64")]].concat()
        }
    };
    if unit.has_tensor_scale() && variant.operation != Operation::TensorScale {
        list.push(("tensor_scale", Input, "f32"));
    }
    if variant.is_scaled {
        list.push(("scale", Value, "f32"));
    }
    if variant.is_stochastic {
        list.extend([("seed", Value, "u64"), ("first_index", Value, "u64")]);
    }
    list.into_iter().map(|(name, kind, element)| Parameter::new(name, kind, element)).collect()
}

pub fn source(unit: &Unit, variant: Variant) -> String {
    let body = GPU_KERNELS.get(variant.operation.name());
    let read_tensor_scale =
        "    const unsigned tensor_scale_bits = picofloat_bits(*tensor_scale);\n";
    let values = [
        ("group", group(unit, variant)),
        ("float_bits", variant.float.bits().to_string()),
        ("stride", variant.stride(unit).to_string()),
        ("first", only_if(variant.is_stochastic, " first")),
        ("floats", widened(unit, variant)),
        ("encoded", encoded(unit, variant)),
        ("narrowed", narrowed(unit, variant)),
        ("read_tensor_scale", only_if(unit.has_tensor_scale(), read_tensor_scale)),
        ("tensor_argument", only_if(unit.has_tensor_scale(), ", tensor_scale_bits")),
    ];
    let values = [
        ("doc", variant.doc()),
        ("name", variant.entry_point(unit)),
        ("parameters", declarations(&parameters(unit, variant))),
        ("body", unit.fill(body, &values)),
    ];
    unit.fill(GPU_KERNELS.get("kernel"), &values)
}

fn declarations(parameters: &[Parameter]) -> String {
    let mut lines = vec![String::new()];
    for Parameter { name, kind, element_type, .. } in parameters {
        let ty = match *element_type {
            "u8" => "unsigned char",
            "u16" => "unsigned short",
            "u32" => "unsigned",
            "u64" => "unsigned long long",
            "f16" => "picofloat_f16",
            "bf16" => "picofloat_bf16",
            _ => "float",
        };
        let declaration = match kind {
            Input => format!("const {ty}* __restrict__ {name}"),
            Output | Accumulator => format!("{ty}* __restrict__ {name}"),
            Value => format!("{ty} {name}"),
        };
        match lines.last_mut() {
            Some(line) if line.is_empty() => *line = declaration,
            Some(line) if line.len() + declaration.len() < LINE_WIDTH => {
                *line += &format!(", {declaration}");
            }
            _ => lines.push(declaration),
        }
    }
    lines.join(",\n    ")
}

/// How many values a thread converts at a time, as a constant expression.
fn group(unit: &Unit, variant: Variant) -> String {
    let stride = variant.stride(unit);
    let whole_bytes = 8 >> stride.trailing_zeros().min(3);
    let least = match variant.operation {
        // A scale is work that more values should share. Yet more would spread a warp's floats.
        Operation::Quantize | Operation::Matvec => 8,
        _ => variant.float.per_access().max(whole_bytes),
    };
    if variant.is_packed || unit.block.is_some() {
        format!("{}_impl_codec::GROUP<{least}>", unit.prefix)
    } else {
        least.to_string()
    }
}

/// From `lanes` of the kernel's floats to the `f32` bits that are rounded.
fn widened(unit: &Unit, variant: Variant) -> String {
    let prefix = &unit.prefix;
    let mut value = match variant.float {
        Float::F32 => "bits".into(),
        Float::F16 => format!("{prefix}_impl_from_f16((unsigned short)bits)"),
        Float::Bf16 => "bits << 16".into(),
    };
    if variant.is_scaled {
        value = format!("{prefix}_impl_divide({value}, picofloat_bits(scale))");
    }
    map("lanes", 32, "", &value)
}

/// From `floats` to codes.
fn encoded(unit: &Unit, variant: Variant) -> String {
    let (prefix, stride) = (&unit.prefix, variant.stride(unit));
    let reciprocal = if unit.block.is_some() { ", reciprocal" } else { "" };
    if variant.is_stochastic {
        let random = format!("{prefix}_impl_draw(seed, first_index + first + lane)");
        let code = format!("{prefix}_encode_stochastic(bits{reciprocal}, {random})");
        map("floats", stride, " lane", &code)
    } else if unit.block.is_some() {
        format!("{prefix}_impl_codec::encode(floats, reciprocal)")
    } else {
        format!("{prefix}_impl_codec::encode<{stride}>(floats)")
    }
}

/// From decoded `floats` to the kernel's.
fn narrowed(unit: &Unit, variant: Variant) -> String {
    let (prefix, mut value) = (&unit.prefix, "bits".to_owned());
    if variant.is_scaled {
        value = format!("{prefix}_impl_multiply({value}, picofloat_bits(scale))");
    }
    if variant.float != Float::F32 {
        value = format!("{prefix}_impl_to_{}({value})", variant.float.name());
    }
    map("floats", variant.float.bits(), "", &value)
}

/// `value`, an expression in `bits`, for each of `lanes`.
fn map(lanes: &str, width: u32, index: &str, value: &str) -> String {
    if value == "bits" {
        return lanes.into();
    }
    format!(
        "picofloat_map<{width}>({lanes}, [=](unsigned bits, unsigned{index}) {{\n\
         {:16}return {value};\n{:12}}})",
        "", ""
    )
}
