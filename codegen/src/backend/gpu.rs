//! CUDA and HIP: one text, made of the sections that the chosen parts need.

mod kernels;

use super::c::Dialect;
use super::{Backend, native};
use crate::part::{Offer, Part};
use crate::print;
use crate::program::{Lowering, integers};
use crate::unit::Unit;
use crate::variant::Variant;

macro_rules! template {
    ($name:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/templates/gpu/", $name, ".cuh"))
    };
}
pub(super) use template;

pub const PARTS: Offer = Offer {
    default: &[Part::Packed, Part::Kernels],
    optional: &[Part::Halves, Part::Stochastic, Part::Scaled, Part::Logic, Part::Dot],
};

pub const BLOCK_PARTS: Offer =
    Offer { default: &[Part::Kernels], optional: &[Part::Halves, Part::Stochastic] };

pub const CUDA: Backend = Backend {
    name: "cuda",
    extension: "cuh",
    lowering: Lowering::Adds,
    comment: "//",
    parts: PARTS,
    block_parts: Some(BLOCK_PARTS),
    source: |unit| source(unit, "", native::nvidia::instructions),
    kernels: |unit| kernels::describe(unit, i32::MAX.cast_unsigned()),
};

pub const HIP: Backend = Backend {
    name: "hip",
    extension: "hip",
    source: |unit| {
        source(unit, include_str!("../../templates/includes.hip"), native::amd::instructions)
    },
    // HIP counts a launch's threads in 32 bits.
    kernels: |unit| kernels::describe(unit, u32::MAX / kernels::THREADS),
    ..CUDA
};

fn source(unit: &Unit, includes: &str, vendor: native::Vendor) -> String {
    let (has_blocks, has_elements) = (unit.block.is_some(), unit.block.is_none());
    let has_kernels = unit.has(Part::Kernels);
    let product_unit = integers::product_unit(unit.format);
    let section = |is_wanted: bool, template| is_wanted.then(|| fill(unit, template, &[]));
    let half_casts = |float: &str| {
        let is_wanted = has_elements && unit.has(Part::Halves);
        is_wanted.then(|| {
            fill(
                unit,
                template!("half_casts"),
                &[("float", float.into()), ("FLOAT", float.to_uppercase())],
            )
        })
    };
    let sections = [
        section(true, template!("base")),
        section(has_blocks || unit.has(Part::Scaled), template!("arithmetic")),
        section(unit.has(Part::Halves), template!("halves")),
        Some(functions(unit)),
        half_casts("f16"),
        half_casts("bf16"),
        section(has_elements, template!("codec")),
        has_blocks.then(|| {
            let finite = section(unit.format.nan_code().is_none(), template!("finite_decode"));
            fill(unit, template!("block_codec"), &[("finite_decode", finite.unwrap_or_default())])
        }),
        Some(native::codec(unit, vendor)),
        section(has_elements, template!("words")),
        section(unit.has(Part::Packed) && unit.bits() != unit.lane_bits(), template!("dense")),
        unit.has(Part::Dot).then(|| match product_unit {
            Some(value) => fill(unit, template!("dot_integers"), &[("unit", format!("{value:e}"))]),
            None => fill(unit, template!("dot_floats"), &[]),
        }),
        section(has_kernels, template!("memory")),
        section(has_kernels && has_blocks, template!("warp")),
        section(has_kernels && unit.has(Part::Stochastic), template!("draw")),
    ];
    let kernels = Variant::all(unit).into_iter().map(|variant| kernels::source(unit, variant));
    let sections = sections.into_iter().flatten().chain(kernels).collect::<Vec<_>>().join("\n");
    unit.fill(template!("file"), &[("includes", includes.into()), ("sections", sections)])
}

/// The printed program. `from_f32` and `to_f32` come later, since they may be native.
fn functions(unit: &Unit) -> String {
    let printed = unit.functions.iter().flat_map(|function| match function.signature.name {
        "from_f32" | "to_f32" => function.callees.iter().map(AsRef::as_ref).collect(),
        _ => vec![function],
    });
    print::functions(&dialect(unit), printed).join("\n\n") + "\n"
}

/// Fills a template that may also ask for `code`, the type of one.
pub fn fill(unit: &Unit, template: &str, values: &[(&str, String)]) -> String {
    unit.fill(template, &[values, &[("code", dialect(unit).type_name(unit.code_type()))]].concat())
}

fn dialect(unit: &Unit) -> Dialect {
    let prefix = unit.prefix.clone();
    Dialect { prefix, section: None, is_gpu: true, qualifiers: "PICOFLOAT_FUNCTION" }
}
