//! ggml's blocks and cuBLAS's swizzle, against the index formulas that define them.

use fastrand::Rng;
use picofloat::block::{BlockError, BlockFormat, Blocks, ScaleRule, ggml, swizzle};

use crate::{dequantize, layout, quantize, view};

#[test]
fn ggml_pairs_each_element_with_one_half_a_block_on() {
    let mut rng = Rng::with_seed(39);
    let rceil = BlockFormat::MXFP4.with_rule(ScaleRule::Rceil).unwrap();
    for (format, run, group) in [(rceil, 32, 1), (BlockFormat::NVFP4, 16, 4)] {
        let layout = layout(format, 3, 128);
        let scales: Vec<u8> = (0..layout.scale_bytes()).map(|_| rng.u8(..0x7F)).collect();
        let codes: Vec<u8> = (0..3 * 128).map(|_| rng.u8(..16)).collect();
        let elements: Vec<u8> = codes.chunks(2).map(|pair| pair[0] | pair[1] << 4).collect();
        let mut expected = Vec::new();
        for (scales, codes) in scales.chunks(group).zip(codes.chunks(group * run)) {
            expected.extend(scales);
            for codes in codes.chunks(run) {
                expected.extend((0..run / 2).map(|j| codes[j] | codes[j + run / 2] << 4));
            }
        }

        let mut written = vec![0xAA; ggml::bytes(layout).unwrap()];
        ggml::write(&view(layout, &scales, &elements, 1.0), &mut written).unwrap();
        assert_eq!(written, expected);
        let mut read = (vec![0xAA; scales.len()], vec![0xAA; elements.len()]);
        ggml::read(layout, &expected, &mut read.0, &mut read.1).unwrap();
        assert_eq!(read, (scales, elements));
    }
}

#[test]
fn no_nan_crosses_to_or_from_ggml() {
    let mut values = [1.0; 64];
    values[40] = f32::NAN;
    for (format, block) in [(BlockFormat::MXFP4, 1), (BlockFormat::NVFP4, 2)] {
        let blocks = quantize(format, 64, &values);
        let mut written = vec![7; ggml::bytes(blocks.layout()).unwrap()];
        assert_eq!(ggml::write(&blocks, &mut written), Err(BlockError::GgmlNan { block }));
        assert!(written.iter().all(|&byte| byte == 7));
    }

    // What ggml writes for a block whose maximum is 2^-126.
    let (layout, mut theirs) = (layout(BlockFormat::MXFP4, 1, 32), [0; 17]);
    theirs[0] = 0xFF;
    let (mut scales, mut elements) = ([7], [7; 16]);
    ggml::read(layout, &theirs, &mut scales, &mut elements).unwrap();
    assert_eq!(dequantize(&view(layout, &scales, &elements, 1.0)), [0.0; 32]);

    theirs[16] = 0x10;
    let refused = ggml::read(layout, &theirs, &mut scales, &mut elements);
    assert_eq!((refused, elements), (Err(BlockError::GgmlNan { block: 0 }), [0; 16]));
}

#[test]
fn swizzled_scales_are_tiles_of_interleaved_rows() {
    let mut rng = Rng::with_seed(128);
    for (rows, columns) in [(1, 1), (128, 4), (129, 5), (300, 9)] {
        let layout = layout(BlockFormat::MXFP4, rows, 32 * columns - 1);
        let scales: Vec<u8> = (0..rows * columns).map(|_| rng.u8(1..)).collect();
        // The other way round from the library: for each byte, whose scale it is.
        let tiles_across = columns.div_ceil(4);
        let scale_at = |byte: usize| {
            let (tile, line, quarter) = (byte / 512, byte % 512 / 16, byte % 16 / 4);
            let row = tile / tiles_across * 128 + quarter * 32 + line;
            let column = tile % tiles_across * 4 + byte % 4;
            if row < rows && column < columns { scales[row * columns + column] } else { 0 }
        };
        let expected: Vec<u8> =
            (0..rows.div_ceil(128) * tiles_across * 512).map(scale_at).collect();

        let blocks = Blocks::new(layout, scales.clone(), vec![0; layout.element_bytes()]).unwrap();
        let mut written = vec![0xAA; swizzle::bytes(layout).unwrap()];
        swizzle::write(&blocks, &mut written).unwrap();
        assert_eq!(written, expected);
        let mut read = vec![0; scales.len()];
        swizzle::read(layout, &expected, &mut read).unwrap();
        assert_eq!(read, scales);
    }
}
