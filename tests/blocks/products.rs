//! Products of a matrix and a vector, at each level that the CPU has.

use fastrand::Rng;
use picofloat::__private::Level;
use picofloat::block::{BlockFormat, Blocks, Element, Scale, Span};
use picofloat::{E4M3, Format, Policy};
use picofloat_testkit::{ReferenceBlocks, custom_block_formats, preset_block_formats};

use crate::{SHAPES, layout, quantize, view};

/// Rows of more than a run, and more rows than share a buffer of factors.
const LARGE_SHAPES: [(usize, usize); 2] = [(5, 4096 + 11 * 32 + 24), (70, 520)];

/// The presets, then 4-bit and other elements under each kind of scale and span.
fn formats() -> Vec<BlockFormat> {
    let with_nans = Format::builder(2, 1).build().unwrap();
    let with_nans = Element::Float(with_nans, Policy::default_for(with_nans));
    let elements = [Element::Integer(4), Element::Integer(3), Element::Integer(12), with_nans];
    let scales = [Scale::F32, BlockFormat::MXFP4.scale(), BlockFormat::NVFP4.scale()];
    let spans = [8, 16, 48, 128, 8192].map(Span::Run);
    let spans = [&spans[..], &[Span::Row, Span::Tile { rows: 3, columns: 64 }]].concat();
    let mixes = (0..elements.len() * spans.len()).map(|at| {
        BlockFormat::new(elements[at % 4], scales[at % 3], spans[at % spans.len()]).unwrap()
    });
    BlockFormat::PRESETS.iter().map(|preset| preset.1).chain(mixes).collect()
}

/// The blocks, and the values that the reference gives them.
fn matrix(format: BlockFormat, columns: usize, values: &[f32]) -> (Blocks<Vec<u8>>, Vec<f32>) {
    let blocks = quantize(format, columns, values);
    let tensor_scale = blocks.tensor_scale().unwrap_or(1.0);
    (blocks, ReferenceBlocks::new(format, columns, values, tensor_scale, &|_| None).values)
}

/// `matvec`, which must give what `dot` gives for each row.
fn multiply(blocks: &Blocks<impl AsRef<[u8]>>, vector: &[f32]) -> Vec<f32> {
    let layout = blocks.layout();
    let mut product = vec![f32::NAN; layout.shape().0];
    blocks.matvec(vector, &mut product).unwrap();
    for (row, sum) in product.iter().enumerate().step_by(1 + product.len() / 8) {
        let alone = blocks.dot(row, vector).unwrap();
        assert!(alone == *sum || alone.is_nan() && sum.is_nan(), "row {row} of {layout:?}");
    }
    product
}

fn check_bound(format: BlockFormat, (rows, columns): (usize, usize), rng: &mut Rng) {
    let mut noise = |count| -> Vec<f32> {
        (0..count).map(|i| (rng.f32() - 0.5) * (1 + i / 16 % 5) as f32).collect()
    };
    let ((blocks, weights), vector) =
        (matrix(format, columns, &noise(rows * columns)), noise(columns));
    for level in Level::available() {
        let product = level.force(|| multiply(&blocks, &vector));
        for (row, weights) in weights.chunks(columns).enumerate() {
            let terms = weights.iter().zip(&vector).map(|(&w, &x)| f64::from(w) * f64::from(x));
            let (exact, size): (f64, f64) = (terms.clone().sum(), terms.map(f64::abs).sum());
            let error = (f64::from(product[row]) - exact).abs();
            let bound = (columns + 2) as f64 * size / f64::from(1 << 24);
            assert!(error <= bound, "{level:?}, {format:?}, row {row} of {rows} by {columns}");
        }
    }
}

#[test]
fn products_are_within_their_bound() {
    let mut rng = Rng::with_seed(8);
    for format in preset_block_formats() {
        SHAPES.into_iter().for_each(|shape| check_bound(format, shape, &mut rng));
    }
    for format in formats() {
        LARGE_SHAPES.into_iter().for_each(|shape| check_bound(format, shape, &mut rng));
    }
}

/// Any order gives the same sum here, so one misplaced element or scale shows.
#[test]
fn products_of_small_integers_are_exact() {
    let mut rng = Rng::with_seed(9);
    for format in [BlockFormat::MXFP4, BlockFormat::MXFP6_E3M2, BlockFormat::MXINT8] {
        for (rows, columns) in SHAPES.into_iter().chain(LARGE_SHAPES) {
            let weight = |i: usize| f32::from(rng.i8(-4..=4) << (i % columns / 32 % 3));
            let values: Vec<f32> = (0..rows * columns).map(weight).collect();
            let vector: Vec<f32> = (0..columns).map(|_| rng.i8(..).into()).collect();
            let dot = |row: &[f32]| row.iter().zip(&vector).map(|(w, x)| w * x).sum();
            let expected: Vec<f32> = values.chunks(columns).map(dot).collect();
            let blocks = quantize(format, columns, &values);
            Level::force_each(|| assert_eq!(multiply(&blocks, &vector), expected));
        }
    }
}

/// With a single 1 in the vector, any order of summing gives that column's values.
#[test]
fn a_product_picks_out_each_column() {
    let (mut rng, (rows, columns)) = (Rng::with_seed(15), LARGE_SHAPES[0]);
    for format in formats().into_iter().chain(custom_block_formats(40)) {
        let noise = |i: usize| (rng.f32() - 0.5) * (i % 83) as f32;
        let values: Vec<f32> = (0..rows * columns).map(noise).collect();
        let (blocks, weights) = matrix(format, columns, &values);
        if !weights.iter().all(|weight| weight.is_finite()) {
            continue;
        }
        for column in (0..columns).rev().step_by(267) {
            let (mut vector, mut product) = (vec![0.0; columns], vec![f32::NAN; rows]);
            vector[column] = 1.0;
            let expected: Vec<f32> = weights[column..].iter().copied().step_by(columns).collect();
            Level::force_each(|| {
                blocks.matvec(&vector, &mut product).unwrap();
                assert_eq!(product, expected, "{format:?}, column {column}");
            });
        }
    }
}

/// A kernel reads past the end of a row, into the next one's scales.
#[test]
fn a_nan_scale_reaches_only_its_own_rows() {
    for format in formats() {
        for columns in [7, 40, 136, 333] {
            let mut values = vec![1.0; 6 * columns];
            values[3 * columns] = f32::NAN;
            let (blocks, weights) = matrix(format, columns, &values);
            let has_nan = |row: &[f32]| row.iter().any(|weight| weight.is_nan());
            Level::force_each(|| {
                let found = multiply(&blocks, &vec![1.0; columns]).into_iter().map(f32::is_nan);
                assert!(found.eq(weights.chunks(columns).map(has_nan)), "{format:?}");
            });
        }
    }
}

#[test]
fn a_nan_element_reaches_only_its_own_row() {
    let [one, nan] = [E4M3::ONE, E4M3::NAN].map(E4M3::to_bits);
    let elements = [one, one, one, nan, one, one];
    let blocks = view(layout(BlockFormat::MXFP8_E4M3, 2, 3), &[127; 2], &elements, 1.0);
    Level::force_each(|| {
        assert!(matches!(multiply(&blocks, &[1.0; 3])[..], [3.0, sum] if sum.is_nan()))
    });
}
