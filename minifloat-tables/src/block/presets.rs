//! The block formats that have a name.

use super::{BlockFormat, Element, Scale, ScaleRule, Span};
use crate::{Format, FormatBuilder, Policy, Specials};

const E4M3: FormatBuilder = Format::builder(4, 3).specials(Specials::FnNan);
const UE8M0: FormatBuilder = Format::builder(8, 0).unsigned().specials(Specials::FnNan).no_zero();

impl BlockFormat {
    /// OCP's MXFP8 with E4M3 elements.
    pub const MXFP8_E4M3: Self = mx(float(E4M3));
    /// OCP's MXFP8 with E5M2 elements.
    pub const MXFP8_E5M2: Self = mx(float(Format::builder(5, 2)));
    /// OCP's MXFP6 with E2M3 elements.
    pub const MXFP6_E2M3: Self = mx(finite(2, 3));
    /// OCP's MXFP6 with E3M2 elements.
    pub const MXFP6_E3M2: Self = mx(finite(3, 2));
    /// OCP's MXFP4: 32 E2M1 elements to a UE8M0 scale.
    pub const MXFP4: Self = mx(finite(2, 1));
    /// OCP's MXINT8.
    pub const MXINT8: Self = mx(Element::Integer(8));
    /// NVIDIA's NVFP4: 16 E2M1 elements to a UE4M3 scale, and a tensor scale.
    pub const NVFP4: Self =
        preset(finite(2, 1), Scale::TwoLevel(format(E4M3.unsigned())), Span::Run(16));
    /// E4M3 with one `f32` scale.
    pub const FP8_TENSOR: Self = preset(float(E4M3), Scale::F32, Span::Tensor);
    /// E4M3 with an `f32` scale for each row.
    pub const FP8_ROW: Self = preset(float(E4M3), Scale::F32, Span::Row);
    /// E4M3 with an `f32` scale for each 128 by 128 tile, as in DeepSeek-V3.
    pub const FP8_TILE: Self =
        preset(float(E4M3), Scale::F32, Span::Tile { rows: 128, columns: 128 });

    /// Every preset, with its name.
    pub const PRESETS: &[(&str, Self)] = &[
        ("mxfp8_e4m3", Self::MXFP8_E4M3),
        ("mxfp8_e5m2", Self::MXFP8_E5M2),
        ("mxfp6_e2m3", Self::MXFP6_E2M3),
        ("mxfp6_e3m2", Self::MXFP6_E3M2),
        ("mxfp4", Self::MXFP4),
        ("mxint8", Self::MXINT8),
        ("nvfp4", Self::NVFP4),
        ("fp8_tensor", Self::FP8_TENSOR),
        ("fp8_row", Self::FP8_ROW),
        ("fp8_tile", Self::FP8_TILE),
    ];

    /// The preset of this name, in any letter case. `mxfp8` is short for `mxfp8_e4m3`.
    pub fn named(name: &str) -> Option<Self> {
        let mut presets = Self::PRESETS.iter().chain(&[("mxfp8", Self::MXFP8_E4M3)]);
        presets.find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, format)| format)
    }
}

const fn mx(element: Element) -> BlockFormat {
    preset(element, Scale::PowerOfTwo(format(UE8M0), ScaleRule::Floor), Span::Run(32))
}

const fn preset(element: Element, scale: Scale, span: Span) -> BlockFormat {
    let Ok(format) = BlockFormat::new(element, scale, span) else { panic!("an illegal preset") };
    format
}

const fn finite(exponent_bits: u32, mantissa_bits: u32) -> Element {
    float(Format::builder(exponent_bits, mantissa_bits).specials(Specials::Finite))
}

const fn float(options: FormatBuilder) -> Element {
    Element::Float(format(options), Policy::default_for(format(options)))
}

const fn format(options: FormatBuilder) -> Format {
    let Ok(format) = options.build() else { panic!("an illegal format in a preset") };
    format
}
