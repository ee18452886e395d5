//! What other implementations got wrong, and what the manual promises of special blocks.

use picofloat::block::{BlockFormat, Blocks, Quantizer, ScaleRule};

use crate::{bits, dequantize, layout, quantize, view};

const MXFP4: BlockFormat = BlockFormat::MXFP4;

fn block(format: BlockFormat, values: &[f32]) -> (u8, Vec<f32>) {
    let blocks = quantize(format, values.len(), values);
    (blocks.scales()[0], dequantize(&blocks))
}

/// <https://github.com/microsoft/microxcaling/issues/4>
#[test]
fn floor_clips_the_maximum_and_rceil_does_not() {
    let (floor, values) = (BlockFormat::MXFP8_E4M3, [960.0, 957.0]);
    assert_eq!(block(floor, &values), (0x80, vec![896.0; 2]));
    assert_eq!(block(floor.with_rule(ScaleRule::Rceil).unwrap(), &values), (0x81, vec![960.0; 2]));
}

/// <https://github.com/NVIDIA/TransformerEngine/pull/3262>
#[test]
fn both_ends_of_the_scale_decode_and_divide() {
    let ones = Blocks::new(layout(MXFP4, 2, 1), [0x00, 0xFF], [0x02, 0x02]).unwrap();
    assert_eq!(bits(&dequantize(&ones)), [0x0040_0000, 0x7FC0_0000]);
    let largest_scale = 2_f32.powi(127);
    assert_eq!(block(BlockFormat::MXINT8, &[largest_scale]), (0xFE, vec![largest_scale]));
}

/// <https://github.com/local-inference-lab/b12x/pull/388>
#[test]
fn a_subnormal_nvfp4_scale_has_no_hidden_bit() {
    let ones = view(layout(BlockFormat::NVFP4, 2, 1), &[0x01, 0x07], &[0x02, 0x02], 1.0);
    assert_eq!(dequantize(&ones), [1.0 / 512.0, 7.0 / 512.0]);
}

/// <https://github.com/pytorch/ao/issues/2939>. The float4 crate gives this block a scale of 8.
#[test]
fn the_first_element_is_the_low_nibble() {
    assert_eq!(quantize(MXFP4, 2, &[1.0, 6.0]).into_parts(), (vec![127], vec![0x72]));
}

/// <https://github.com/safetensors/safetensors/issues/839>
#[test]
fn an_odd_row_is_padded_and_shares_no_block() {
    let blocks = quantize(MXFP4, 3, &[1.0, 6.0, -6.0, 64.0, 96.0, 8.0]);
    assert_eq!(blocks.into_parts(), (vec![127, 131], vec![0x72, 0x0F, 0x76, 0x01]));
    assert_eq!(layout(MXFP4, 2, 8).element_bytes(), 2 * 4);
}

#[test]
fn where_ggml_departs_from_ocp() {
    let (scale, values) = block(MXFP4, &[6.0, 0.75, 1.75, 3.5, -0.0]);
    assert_eq!((scale, bits(&values)), (127, bits(&[6.0, 1.0, 2.0, 4.0, -0.0])));
    assert_eq!(block(MXFP4, &[f32::MIN_POSITIVE]), (0x00, vec![f32::MIN_POSITIVE]));
    assert_eq!(block(MXFP4, &[8_f32.next_down()]), (127, vec![6.0]));
}

#[test]
fn mxint8_is_twos_complement() {
    let blocks = quantize(BlockFormat::MXINT8, 5, &[1.999, -1.999, -1.0, -1.0 / 64.0, -0.0]);
    assert_eq!(blocks.elements(), [0x7F, 0x80, 0xC0, 0xFF, 0x00]);
    assert_eq!(bits(&dequantize(&blocks)), bits(&[1.984375, -2.0, -1.0, -1.0 / 64.0, 0.0]));
}

#[test]
fn a_nan_takes_its_block_and_no_other() {
    let mut values = vec![1.0; 2 * 256];
    values[3] = -f32::NAN;
    let poisoned = [32, 32, 32, 32, 32, 32, 16, 2 * 256, 256, 2 * 128];
    for (&(name, format), poisoned) in BlockFormat::PRESETS.iter().zip(poisoned) {
        let blocks = quantize(format, 256, &values);
        let decoded = dequantize(&blocks);
        assert!(decoded[3].is_nan(), "{name}");
        let intact = decoded.iter().filter(|&&value| (value - 1.0).abs() < 1e-6).count();
        assert_eq!(intact, values.len() - poisoned, "{name}");
        assert!(blocks.dot(0, &[0.0; 256]).unwrap().is_nan(), "{name}");
    }
}

#[test]
fn zeros_stay_zeros_under_the_smallest_scale() {
    for &(name, format) in BlockFormat::PRESETS {
        assert_eq!(bits(&dequantize(&quantize(format, 40, &[0.0; 80]))), [0; 80], "{name}");
    }
    assert_eq!(quantize(MXFP4, 1, &[0.0]).scales(), [0x00]);
    assert_eq!(quantize(BlockFormat::FP8_ROW, 1, &[0.0]).scales(), f32::MIN_POSITIVE.to_le_bytes());
    let nvfp4 = quantize(BlockFormat::NVFP4, 1, &[0.0]);
    assert_eq!((nvfp4.scales(), nvfp4.tensor_scale()), (&[0x08][..], Some(2_f32.powi(-120))));
}

#[test]
fn infinity_takes_the_largest_element() {
    let values = [f32::INFINITY, 1.0];
    let overflowed = vec![f32::INFINITY, 0.0];
    assert_eq!(block(MXFP4, &values), (253, overflowed.clone()));
    assert_eq!(
        block(MXFP4.with_rule(ScaleRule::Rceil).unwrap(), &values),
        (254, overflowed.clone())
    );
    assert_eq!(block(BlockFormat::FP8_ROW, &values).1, overflowed);
    assert_eq!(block(BlockFormat::MXINT8, &values), (254, vec![1.984375 * 2_f32.powi(127), 0.0]));
    assert_eq!(block(BlockFormat::NVFP4, &[f32::INFINITY, 2688.0]), (0x7E, vec![2688.0; 2]));
}

#[test]
fn stochastic_elements_are_right_on_average() {
    let mut values = [0.6_f32; 32].repeat(1000);
    values.iter_mut().step_by(32).for_each(|largest| *largest = 6.0);
    let quantizer = Quantizer::new(layout(MXFP4, 1000, 32)).with_stochastic(1, 0);
    let decoded = dequantize(&quantizer.quantize_to_vec(&values).unwrap());
    // One in five goes up to 1, with a standard deviation of 70.
    let count = |value| decoded.iter().filter(|&&found| found == value).count();
    assert!(count(1.0).abs_diff(31_000 / 5) < 300);
    assert_eq!(count(0.5) + count(1.0), 31_000);
}

#[test]
fn nothing_allocates() {
    let layout = layout(BlockFormat::NVFP4, 2, 64);
    let (mut values, mut scales, mut elements) = ([1.0_f32; 128], [0; 8], [0; 64]);
    let counted = allocation_counter::measure(|| {
        let blocks = Quantizer::new(layout).quantize(&values, &mut scales, &mut elements).unwrap();
        blocks.dequantize(&mut values).unwrap();
        blocks.matvec(&values[..64], &mut [0.0; 2]).unwrap();
        picofloat::block::ggml::write(&blocks, &mut [0; 72]).unwrap();
        picofloat::block::swizzle::write(&blocks, &mut [0; 512]).unwrap();
    });
    assert_eq!(counted.count_total, 0);
}
