//! What the rules `search` and `nvidia` are for, judged without the reference.

use fastrand::Rng;
use picofloat::block::{BlockFormat, Quantizer, ScaleRule, ggml};

use crate::{dequantize, layout, quantize};

fn under(format: BlockFormat, rule: ScaleRule) -> BlockFormat {
    format.with_rule(rule).unwrap()
}

/// Near enough to normal.
fn weights() -> Vec<f32> {
    let mut rng = Rng::with_seed(19);
    (0..1 << 14).map(|_| (0..12).map(|_| rng.f32()).sum::<f32>() - 6.0).collect()
}

fn squared_errors(format: BlockFormat, values: &[f32]) -> Vec<f64> {
    let decoded = dequantize(&quantize(format, 64, values));
    values.iter().zip(decoded).map(|(&value, stored)| f64::from(value - stored).powi(2)).collect()
}

#[test]
fn no_other_rule_beats_the_search_in_any_mx_block() {
    let of_blocks = |format| -> Vec<f64> {
        squared_errors(format, &weights()).chunks(32).map(|block| block.iter().sum()).collect()
    };
    for format in [BlockFormat::MXFP4, BlockFormat::MXFP6_E2M3, BlockFormat::MXINT8] {
        let searched = of_blocks(under(format, ScaleRule::Search));
        for rule in [ScaleRule::Floor, ScaleRule::Ceil, ScaleRule::Even, ScaleRule::Rceil] {
            let plain = of_blocks(under(format, rule));
            assert!(searched.iter().zip(plain).all(|(&ours, theirs)| ours <= 1.00001 * theirs));
        }
    }
}

#[test]
fn the_search_cuts_the_error_of_nvfp4_by_an_eighth() {
    let error = |format| squared_errors(format, &weights()).iter().sum::<f64>().sqrt();
    let searched = under(BlockFormat::NVFP4, ScaleRule::Search);
    assert!(error(searched) < 0.875 * error(BlockFormat::NVFP4));
    assert_eq!(quantize(searched, 1, &[3072.0]).tensor_scale(), Some(2.0));
}

/// <https://github.com/NVIDIA/Model-Optimizer/pull/2243>
#[test]
fn nvidias_rule_uses_subnormal_scales() {
    let values = [6.0, 3.0, 1.0, 0.0, 0.0, 0.0].map(|value: f32| value / 512.0);
    let quantizer = Quantizer::new(layout(under(BlockFormat::NVFP4, ScaleRule::Nvidia), 2, 3));
    let blocks = quantizer.with_tensor_scale(1.0).quantize_to_vec(&values).unwrap();
    assert_eq!((blocks.scales(), &dequantize(&blocks)[..]), (&[0x01, 0x38][..], &values[..]));
}

#[test]
fn ggml_takes_the_bytes_of_any_rule() {
    for (format, bytes) in [(BlockFormat::NVFP4, 36), (BlockFormat::MXFP4, 34)] {
        assert_eq!(ggml::bytes(layout(under(format, ScaleRule::Search), 1, 64)), Ok(bytes));
    }
}
