//! Long rows of finite values equal the reference, at each level that the CPU has.
//!
//! A step that holds NaN or infinity takes a branch of its own, as most do in the other tests.

use fastrand::Rng;
use half::{bf16, f16};
use minifloat_tables::binary32;
use picofloat::__private::Level;
use picofloat::block::{self, BlockFormat, Quantizer, Span};
use picofloat::random_bits;
use picofloat::slice::Float;
use picofloat_testkit::{ReferenceBlocks, custom_block_formats, edge_values, preset_block_formats};

use crate::{bits, layout};

/// Two rows, each of a whole run, a short one, a partial step and half a byte.
const COLUMNS: usize = 4096 + 11 * 32 + 21;

fn finite_edges(rng: &mut Rng, largest: f32) -> Vec<f32> {
    let row = |_| edge_values(rng, COLUMNS, 32);
    let finite = |value: f32| if value.abs() <= largest { value } else { 1.0 };
    (0..2).flat_map(row).map(finite).collect()
}

fn check<F: Float>(format: BlockFormat, values: &[f32], narrow: fn(f32) -> F, widen: fn(F) -> f32) {
    check_rows(format, COLUMNS, values, narrow, widen);
}

fn check_rows<F: Float>(
    format: BlockFormat,
    columns: usize,
    values: &[f32],
    narrow: fn(f32) -> F,
    widen: fn(F) -> f32,
) {
    let widened = |values: &[F]| values.iter().copied().map(widen).collect::<Vec<_>>();
    let narrowed = |values: &[f32]| values.iter().copied().map(narrow).collect::<Vec<_>>();
    let (input, tensor_scale) = (narrowed(values), block::tensor_scale(format, &[20.0]));
    for seed in [None, Some(7)] {
        let mut quantizer = Quantizer::new(layout(format, values.len() / columns, columns));
        if format.has_tensor_scale() {
            quantizer = quantizer.with_tensor_scale(tensor_scale);
        }
        let quantizer = seed.map_or(quantizer, |seed| quantizer.with_stochastic(seed, 0));
        let random = |index: usize| seed.map(|seed| random_bits(seed, index as u64));
        let expected =
            ReferenceBlocks::new(format, columns, &widened(&input), tensor_scale, &random);
        let rounded = bits(&widened(&narrowed(&expected.values)));
        Level::force_each(|| {
            let case = (Level::current(), format, seed);
            let blocks = quantizer.quantize_to_vec(&input).unwrap();
            assert!(blocks.scales() == expected.scales, "scales of {case:?}");
            assert!(blocks.elements() == expected.elements, "elements of {case:?}");

            let mut decoded = input.clone();
            blocks.dequantize(&mut decoded).unwrap();
            assert!(bits(&widened(&decoded)) == rounded, "values of {case:?}");
        });
    }
}

/// Custom elements and scales, in blocks of the widths that the kernels take.
fn custom_formats(count: usize) -> impl Iterator<Item = BlockFormat> {
    let spans = [16, 32, 64, 96, 8192].map(Span::Run).into_iter().chain([Span::Row]).cycle();
    let formats = custom_block_formats(count).into_iter().zip(spans);
    formats.map(|(format, span)| BlockFormat::new(format.element(), format.scale(), span).unwrap())
}

#[test]
fn presets_from_and_to_every_float() {
    let mut rng = Rng::with_seed(12);
    for format in preset_block_formats() {
        check(format, &finite_edges(&mut rng, f32::MAX), |x| x, |x| x);
        check(format, &finite_edges(&mut rng, 1e4), binary32::widen, binary32::narrow);
        check(format, &finite_edges(&mut rng, f16::MAX.into()), f16::from_f32, f16::to_f32);
        check(format, &finite_edges(&mut rng, bf16::MAX.into()), bf16::from_f32, bf16::to_f32);
    }
}

#[test]
fn custom_elements_and_scales() {
    let mut rng = Rng::with_seed(13);
    for format in custom_formats(200) {
        check(format, &finite_edges(&mut rng, 1e4), |x| x, |x| x);
    }
}

/// Such rows are joined. The last joined row is short, and may be less than a step.
#[test]
fn short_rows_of_whole_blocks() {
    let mut rng = Rng::with_seed(16);
    for &(_, format) in BlockFormat::PRESETS {
        for (rows, columns) in [(15, 576), (33, 128), (257, 16), (1030, 4), (3, 8), (1, 8224)] {
            let values = &finite_edges(&mut rng, 1e4)[..rows * columns];
            check_rows(format, columns, values, |x| x, |x| x);
        }
    }
}

#[test]
fn one_special_value_changes_no_other_block() {
    let mut rng = Rng::with_seed(14);
    for &(_, format) in BlockFormat::PRESETS {
        for special in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
            let mut values = finite_edges(&mut rng, 1e4);
            values[rng.usize(..COLUMNS)] = special;
            check(format, &values, |x| x, |x| x);
        }
    }
}
