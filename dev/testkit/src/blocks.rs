//! Seeded block formats and matrices, and what the reference makes of a whole matrix.

use fastrand::Rng;
use minifloat_tables::block::{BlockFormat, Element, Scale, ScaleRule, Span, reference};
use minifloat_tables::{Format, Specials};

use crate::custom_specs;

/// Every preset, under every rule that it can take.
pub fn preset_block_formats() -> Vec<BlockFormat> {
    let under_rules = |&(_, preset): &(_, BlockFormat)| {
        let ruled = ScaleRule::ALL.iter().filter_map(move |&rule| preset.with_rule(rule).ok());
        [preset].into_iter().chain(ruled.filter(move |&other| other != preset))
    };
    BlockFormat::PRESETS.iter().flat_map(under_rules).collect()
}

/// The first `count` of one fixed sample of custom elements, scales and spans.
pub fn custom_block_formats(count: usize) -> Vec<BlockFormat> {
    let mut rng = Rng::with_seed(0xB10C);
    let specs = custom_specs(count);
    let formats = specs.iter().map(|spec| {
        let element = match rng.u8(..6) {
            0 => Element::Integer(rng.u32(2..=16)),
            _ => Element::Float(spec.format, spec.policy),
        };
        let span = match rng.u8(..8) {
            0 => Span::Row,
            1 => Span::Tensor,
            2 => Span::Tile { rows: rng.usize(1..5), columns: rng.usize(1..20) },
            3 => Span::Run(16 << rng.u8(..4)),
            _ => Span::Run(rng.usize(1..40)),
        };
        let kind = rng.usize(..7);
        loop {
            let exponent_bits = rng.u32(2..=8);
            let small_float = specs[rng.usize(..count)].format;
            let power = Format::builder(exponent_bits, 0).specials(Specials::FnNan).unsigned();
            let bias = rng.i32(-20..20) + (1 << (exponent_bits - 1));
            let scale = match (kind, power.no_zero().bias(bias).build()) {
                (0..4, Ok(power)) => Scale::PowerOfTwo(power, ScaleRule::ALL[kind]),
                (0..4, Err(_)) => continue,
                (4, _) => Scale::F32,
                _ => Scale::TwoLevel(small_float),
            };
            if let Ok(format) = BlockFormat::new(element, scale, span) {
                return format;
            }
        }
    });
    formats.collect()
}

/// `count` values in runs of `run`. A run is ordinary data, or has what quantisers get wrong: ties,
/// a maximum at the edge of a rule, subnormals, zeros of both signs, huge values, infinity, NaN.
pub fn edge_values(rng: &mut Rng, count: usize, run: usize) -> Vec<f32> {
    let mut values = Vec::with_capacity(count + run);
    while values.len() < count {
        let field: u32 = match rng.u8(..8) {
            0 => rng.u32(..20),
            1 => rng.u32(250..255),
            2 => rng.u32(..255),
            _ => rng.u32(118..132),
        };
        let (kind, kept_bits, spread) = (rng.u8(..16), rng.u32(..10), 1 << rng.u32(..6));
        // Each rule changes its mind at a mantissa of some ones and then zeros.
        let ones = near_short(rng, field << 23 | 0x7F_FFFF, kept_bits);
        let top = if kind % 3 == 0 { rng.u32(..1 << 23) >> kept_bits | field << 23 } else { ones };
        let start = values.len();
        values.extend((0..run).map(|_| {
            let below = top.saturating_sub(rng.u32(..spread << 23));
            let magnitude = match kind {
                0 | 8 => 0,
                1..6 => below,
                _ => near_short(rng, below, kept_bits).min(top),
            };
            f32::from_bits(magnitude | rng.u32(..2) << 31)
        }));
        let largest = match kind {
            0 => 0,
            1 | 6 => f32::INFINITY.to_bits(),
            7 => f32::INFINITY.to_bits() + rng.u32(1..1 << 23),
            8 => top >> rng.u32(..32),
            _ => top,
        };
        values[start + rng.usize(..run)] = f32::from_bits(largest | rng.u32(..2) << 31);
    }
    values.truncate(count);
    values
}

/// `bits` cut to a short mantissa, or one of that value's two neighbours.
fn near_short(rng: &mut Rng, bits: u32, kept_bits: u32) -> u32 {
    (bits & u32::MAX << (23 - kept_bits)).saturating_add_signed(rng.i32(-1..=1))
}

/// A matrix as the block reference quantises it, laid out bit by bit.
#[derive(Clone, Debug)]
pub struct ReferenceBlocks {
    /// The scales' bytes.
    pub scales: Vec<u8>,
    /// The elements' bytes.
    pub elements: Vec<u8>,
    /// What they decode to.
    pub values: Vec<f32>,
}

impl ReferenceBlocks {
    /// Quantises `values`, which are not empty. `random` takes an element's row-major index.
    pub fn new(
        format: BlockFormat,
        columns: usize,
        values: &[f32],
        tensor_scale: f32,
        random: &dyn Fn(usize) -> Option<u32>,
    ) -> Self {
        let (height, width) = match format.span() {
            Span::Run(width) => (1, width),
            Span::Row => (1, columns),
            Span::Tile { rows, columns } => (rows, columns),
            _ => (values.len(), columns),
        };
        let block_of =
            |i: usize| i / columns / height * columns.div_ceil(width) + i % columns / width;
        let mut blocks = vec![Vec::new(); block_of(values.len() - 1) + 1];
        values.iter().enumerate().for_each(|(i, &value)| blocks[block_of(i)].push(value));
        let scales: Vec<u32> =
            blocks.iter().map(|block| reference::scale(format, tensor_scale, block)).collect();

        let (mut bits, mut decoded) = (Vec::new(), Vec::new());
        for (i, &value) in values.iter().enumerate() {
            let scale = scales[block_of(i)];
            let code = reference::encode(format, tensor_scale, scale, value, random(i));
            decoded.push(reference::decode(format, tensor_scale, scale, code));
            bits.extend((0..format.element_bits()).map(|bit| (code >> bit & 1) as u8));
            if (i + 1) % columns == 0 {
                bits.resize(bits.len().next_multiple_of(8), 0);
            }
        }
        let bytes = |scale: &u32| scale.to_le_bytes().into_iter().take(format.bytes_per_scale());
        Self {
            scales: scales.iter().flat_map(bytes).collect(),
            elements: bits.chunks(8).map(|b| b.iter().rfold(0, |byte, b| byte << 1 | b)).collect(),
            values: decoded,
        }
    }
}
