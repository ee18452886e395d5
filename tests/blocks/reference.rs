//! Every path equals the slow reference, at each level that the CPU has.

use fastrand::Rng;
use minifloat_tables::block::reference;
use picofloat::__private::Level;
use picofloat::block::{self, BlockFormat, Element, Quantizer, ScaleRule, Span};
use picofloat::{E2M1, Rounding, random_bits};
use picofloat_testkit::{ReferenceBlocks, custom_block_formats, edge_values, preset_block_formats};

use crate::{SHAPES, bits, dequantize, layout, quantize, view};

/// A matrix to quantise, and how.
#[derive(Clone, Copy)]
struct Case<'a> {
    format: BlockFormat,
    columns: usize,
    values: &'a [f32],
    tensor_scale: Option<f32>,
    /// A seed and a first index.
    stochastic: Option<(u64, u64)>,
}

impl Case<'_> {
    /// Quantises as `self` says, into dirty buffers, and names what differs from `judge`'s reference.
    fn compare(self, judge: Self) -> Result<(), (&'static str, Level)> {
        let layout = layout(self.format, self.values.len() / self.columns, self.columns);
        let mut quantizer = Quantizer::new(layout);
        if let Some(tensor_scale) = self.tensor_scale {
            quantizer = quantizer.with_tensor_scale(tensor_scale);
        }
        if let Some((seed, first)) = self.stochastic {
            quantizer = quantizer.with_stochastic(seed, first);
        }

        let Self { format, columns, values, tensor_scale, stochastic } = judge;
        let tensor_scale = tensor_scale.unwrap_or_else(|| reference::tensor_scale(format, values));
        let random = |index: usize| {
            stochastic.map(|(seed, first)| random_bits(seed, first.wrapping_add(index as u64)))
        };
        let expected = ReferenceBlocks::new(format, columns, values, tensor_scale, &random);
        let compare = || {
            let (mut scales, mut elements) =
                (vec![0xA5; layout.scale_bytes()], vec![0xFF; layout.element_bytes()]);
            let blocks = quantizer.quantize(self.values, &mut scales, &mut elements).unwrap();
            let checks = [
                ("tensor scale", blocks.tensor_scale().unwrap_or(1.0) == tensor_scale),
                ("scales", blocks.scales() == expected.scales),
                ("elements", blocks.elements() == expected.elements),
                ("values", bits(&dequantize(&blocks)) == bits(&expected.values)),
            ];
            checks.iter().find(|(_, passed)| !passed).map_or(Ok(()), |(name, _)| Err(*name))
        };
        Level::available().try_for_each(|level| level.force(compare).map_err(|name| (name, level)))
    }
}

fn check_edge_matrices(format: BlockFormat, shapes: &[(usize, usize)], rng: &mut Rng) {
    for &(rows, columns) in shapes {
        let run = match format.span() {
            Span::Run(run) => run,
            Span::Row => columns,
            _ => rows * columns,
        };
        let values = edge_values(rng, rows * columns, run);
        let plain = Case { format, columns, values: &values, tensor_scale: None, stochastic: None };
        // The largest run sets the tensor scale, and would leave most others at zero.
        let calibrated = block::tensor_scale(format, &[10.0 * rng.f32()]);
        let tensor_scale = format.has_tensor_scale().then_some(calibrated);
        let first = [0, u64::from(u32::MAX) - 20, u64::MAX - 20][rng.usize(..3)];
        let stochastic = Case { stochastic: Some((rng.u64(..), first)), tensor_scale, ..plain };
        let calibrated = tensor_scale.map(|_| Case { tensor_scale, ..plain });
        for case in [plain, stochastic].into_iter().chain(calibrated) {
            assert_eq!(case.compare(case), Ok(()), "{format:?}, {rows} by {columns}");
        }
    }
}

#[test]
fn presets_under_every_rule() {
    let mut rng = Rng::with_seed(5);
    for format in preset_block_formats() {
        check_edge_matrices(format, &SHAPES, &mut rng);
    }
}

#[test]
fn custom_formats_under_search_and_nvidia() {
    let mut rng = Rng::with_seed(17);
    let spans = [None, Some(Span::Run(16)), Some(Span::Run(32)), Some(Span::Run(4))];
    for (own, span) in custom_block_formats(400).into_iter().zip(spans.into_iter().cycle()) {
        let format =
            BlockFormat::new(own.element(), own.scale(), span.unwrap_or(own.span())).unwrap();
        for format in
            [ScaleRule::Search, ScaleRule::Nvidia].iter().flat_map(|&rule| format.with_rule(rule))
        {
            check_edge_matrices(format, &[(7, 19), (2, 257)], &mut rng);
        }
    }
}

#[test]
fn custom_elements_scales_and_spans() {
    let mut rng = Rng::with_seed(6);
    for format in custom_block_formats(400) {
        check_edge_matrices(format, &[(7, 19), (3, 64), (2, 257)], &mut rng);
    }
}

/// A rule can only change its answer beside a mantissa of ones and then zeros.
#[test]
fn every_scale_at_every_edge_of_every_rule() {
    let mantissas = (0..=8).map(|ones| 0x7F_FFFF_u32 << (23 - ones) & 0x7F_FFFF);
    let normals = mantissas.flat_map(|mantissa| (1..=255).map(move |field| field << 23 | mantissa));
    let subnormals = (0..23).flat_map(|shift| [1, 3, 7, 15, 31].map(|ones| ones << shift));
    let around = normals.chain(subnormals).flat_map(|bits: u32| [bits - 1, bits, bits + 1]);
    let maxima: Vec<f32> = around.map(f32::from_bits).collect();
    for format in [preset_block_formats(), custom_block_formats(40)].concat() {
        let tensor_scale = format.has_tensor_scale().then(|| block::tensor_scale(format, &[1.0]));
        let case = Case { format, columns: 1, values: &maxima, tensor_scale, stochastic: None };
        assert_eq!(case.compare(case), Ok(()), "{format:?}");
    }
}

#[test]
fn every_code_under_every_scale_decodes() {
    let one_byte_scales =
        BlockFormat::PRESETS.iter().filter(|preset| preset.1.bytes_per_scale() == 1);
    for &(name, format) in one_byte_scales {
        let (width, tensor_scale) = (format.element_bits() as usize, 0.3);
        let code = |index: usize| index % 256 % (1 << width);
        let bit = |at: usize| (code(at / width) >> (at % width) & 1) << (at % 8);
        let layout = layout(format, 256, 256);
        let elements: Vec<u8> = (0..layout.element_bytes())
            .map(|byte| (8 * byte..8 * byte + 8).map(bit).sum::<usize>() as u8)
            .collect();
        let scales: Vec<u8> = (0..=255).flat_map(|row| vec![row; layout.scale_shape().1]).collect();
        let blocks = view(layout, &scales, &elements, tensor_scale);
        let tensor_scale = blocks.tensor_scale().unwrap_or(1.0);
        let expected =
            |i: usize| reference::decode(format, tensor_scale, i as u32 / 256, code(i) as u32);
        let expected: Vec<f32> = (0..256 * 256).map(expected).collect();
        Level::force_each(|| assert!(bits(&dequantize(&blocks)) == bits(&expected), "{name}"));
    }
}

#[test]
fn planted_faults_are_caught() {
    let (format, values) = (BlockFormat::MXFP4, edge_values(&mut Rng::with_seed(7), 4096, 32));
    let sound = Case { format, columns: 64, values: &values, tensor_scale: None, stochastic: None };
    assert_eq!(sound.compare(sound), Ok(()));

    let ties_away = Element::Float(E2M1::FORMAT, E2M1::POLICY.with_rounding(Rounding::NearestAway));
    let ties_away = BlockFormat::new(ties_away, format.scale(), format.span()).unwrap();
    assert_eq!(
        Case { format: ties_away, ..sound }.compare(sound),
        Err(("elements", Level::Portable))
    );

    let under = |rule| Case { format: format.with_rule(rule).unwrap(), ..sound };
    assert_eq!(
        under(ScaleRule::Even).compare(under(ScaleRule::Rceil)),
        Err(("scales", Level::Portable))
    );

    assert_eq!(under(ScaleRule::Search).compare(sound), Err(("scales", Level::Portable)));

    let starting_at = |first| Case { stochastic: Some((1, first)), ..sound };
    assert_eq!(starting_at(1).compare(starting_at(0)), Err(("elements", Level::Portable)));
}

#[test]
fn pieces_give_the_bytes_of_the_whole() {
    let (format, values) = (BlockFormat::NVFP4, edge_values(&mut Rng::with_seed(10), 6 * 48, 16));
    let whole = Quantizer::new(layout(format, 6, 48)).with_stochastic(3, 0);
    let whole = whole.quantize_to_vec(&values).unwrap();

    let pieces = || values.chunks(2 * 48);
    let tensor_scale = pieces().map(|piece| block::tensor_scale(format, piece)).fold(0.0, f32::max);
    let quantizer = Quantizer::new(layout(format, 2, 48)).with_tensor_scale(tensor_scale);
    let parts = pieces().zip((0..).step_by(2 * 48)).map(|(piece, first)| {
        quantizer.with_stochastic(3, first).quantize_to_vec(piece).unwrap().into_parts()
    });
    let (scales, elements): (Vec<_>, Vec<_>) = parts.unzip();
    assert_eq!((scales.concat(), elements.concat()), whole.into_parts());
}

#[test]
fn halves_go_through_f32() {
    use half::{bf16, f16};
    use picofloat::slice::Float;

    fn check<F: Float>(narrow: fn(f32) -> F, widen: fn(F) -> f32) {
        let values = edge_values(&mut Rng::with_seed(11), 20 * 80, 16);
        let mut halves: Vec<F> = values.into_iter().map(narrow).collect();
        let widened = |halves: &[F]| halves.iter().copied().map(widen).collect::<Vec<_>>();
        for &(name, format) in BlockFormat::PRESETS {
            let expected = quantize(format, 80, &widened(&halves));
            let blocks = Quantizer::new(expected.layout()).quantize_to_vec(&halves).unwrap();
            assert_eq!(blocks.clone().into_parts(), expected.clone().into_parts(), "{name}");

            let mut decoded = halves.clone();
            blocks.dequantize(&mut decoded).unwrap();
            let rounded: Vec<F> = dequantize(&expected).into_iter().map(narrow).collect();
            assert_eq!(bits(&widened(&decoded)), bits(&widened(&rounded)), "{name}");
            halves.rotate_left(16);
        }
    }
    check(f16::from_f32, f16::to_f32);
    check(bf16::from_f32, bf16::to_f32);
}
