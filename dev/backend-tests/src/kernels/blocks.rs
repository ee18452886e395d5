//! The jobs of a block format's kernels.

use fastrand::Rng;
use minifloat_tables::block::{BlockFormat, Element, Span, reference};
use picofloat_testkit::{ReferenceBlocks, edge_values};

use super::job::{Argument, Expected, Job, Operation, pack};

/// Enough blocks to meet every scale.
const BLOCKS: usize = 1024;

pub fn fill(
    job: &mut Job,
    format: BlockFormat,
    operation: Operation,
    length: Option<usize>,
    rng: &mut Rng,
) {
    let Span::Run(run) = format.span() else { panic!("generated blocks are runs") };
    if operation.has("matvec") {
        // Short rows come in numbers, so that a launch strides over them.
        let (rows, columns) = length.map_or((0, 64), |n| (if n < 200 { 19 } else { 3 }, n));
        return matvec(job, format, rows, columns, rng);
    }
    let count = length.unwrap_or(BLOCKS * run);
    let mut values = edge_values(rng, count, run);
    // One huge value would send every block of NVFP4 to zero.
    if format.has_tensor_scale() && count.is_multiple_of(2) {
        let is_tame = |value: f32| !value.is_finite() || value.abs() < 1e3;
        values.iter_mut().filter(|value| !is_tame(**value)).for_each(|value| *value = 0.5);
    }
    let floats: Vec<u32> = values.iter().map(|&value| operation.narrow(value)).collect();
    let values: Vec<f32> = floats.iter().map(|&bits| operation.widen(bits)).collect();
    let tensor_scale = reference::tensor_scale(format, &values);
    job.count("count", count);
    add_tensor_scale(job, format, tensor_scale);

    if operation.has("dequantize") {
        let scales: Vec<u8> =
            (0..count.div_ceil(run)).map(|block| (block * 7 + count) as u8).collect();
        let codes: Vec<u32> = (0..count).map(|_| rng.u32(..1 << format.element_bits())).collect();
        let values = codes.iter().enumerate().map(|(index, &code)| {
            let scale = scales[index / run].into();
            operation.narrow(reference::decode(format, tensor_scale, scale, code))
        });
        job.output("values", Expected::Bytes(pack(values, operation.float_bits())));
        job.input("scales", scales);
        return job.input("elements", pack(codes, format.element_bits()));
    }
    job.input("values", pack(floats, operation.float_bits()));
    if operation.has("tensor") {
        job.output("tensor_scale", Expected::Bytes(tensor_scale.to_le_bytes().into()));
        job.arguments.insert("tensor_scale", Argument::Output(vec![0; 4]));
        return;
    }
    let random = job.random(operation, rng);
    let blocks = quantize(format, count, &values, tensor_scale, &random);
    job.output("scales", Expected::Bytes(blocks.scales));
    job.output("elements", Expected::Bytes(blocks.elements));
}

/// Ordinary values, so that nothing underflows, and one NaN.
fn matvec(job: &mut Job, format: BlockFormat, rows: usize, columns: usize, rng: &mut Rng) {
    let mut draw = |count| (0..count).map(|_| rng.f32() * 8.0 - 4.0).collect::<Vec<f32>>();
    let (mut matrix, mut vector) = (draw(rows * columns), draw(columns));
    // The vector meets the elements before their scale, and some formats' are far from 1.
    if let Element::Float(element, _) = format.element() {
        vector.iter_mut().for_each(|value| *value *= 2_f32.powi(-element.max_exponent() / 2));
    }
    if let Some(last_of_second_row) = matrix.iter_mut().take(2 * columns).next_back() {
        *last_of_second_row = f32::NAN;
    }
    let tensor_scale = reference::tensor_scale(format, &matrix);
    let blocks = quantize(format, columns, &matrix, tensor_scale, &|_| None);
    let product = (0..rows).map(|row| {
        let values = &blocks.values[row * columns..][..columns];
        let terms = || values.iter().zip(&vector).map(|(&a, &b)| f64::from(a) * f64::from(b));
        let roundings = (columns + 4) as f64 * f64::from(f32::EPSILON) / 2.0;
        (terms().sum(), roundings * terms().map(f64::abs).sum::<f64>())
    });
    job.output("product", Expected::Near(product.collect()));
    job.count("rows", rows);
    job.value("columns", columns as u64);
    job.input("vector", pack(vector.iter().map(|value| value.to_bits()), 32));
    job.input("scales", blocks.scales);
    job.input("elements", blocks.elements);
    add_tensor_scale(job, format, tensor_scale);
}

fn add_tensor_scale(job: &mut Job, format: BlockFormat, tensor_scale: f32) {
    if format.has_tensor_scale() {
        job.input("tensor_scale", tensor_scale.to_le_bytes().into());
    }
}

fn quantize(
    format: BlockFormat,
    columns: usize,
    values: &[f32],
    tensor_scale: f32,
    random: &dyn Fn(usize) -> Option<u32>,
) -> ReferenceBlocks {
    if values.is_empty() {
        return ReferenceBlocks { scales: Vec::new(), elements: Vec::new(), values: Vec::new() };
    }
    ReferenceBlocks::new(format, columns, values, tensor_scale, random)
}
