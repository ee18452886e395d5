//! A range of rows decodes as it does in the whole matrix.

use fastrand::Rng;
use picofloat::__private::Level;
use picofloat::block::{BlockError, BlockFormat, Buffer};
use picofloat_testkit::{ReferenceBlocks, custom_block_formats, edge_values};

use crate::{bits, layout, quantize, view};

#[test]
fn every_range_equals_the_reference() {
    let mut rng = Rng::with_seed(18);
    let presets = BlockFormat::PRESETS.iter().map(|preset| preset.1);
    for format in presets.chain(custom_block_formats(100)) {
        for (rows, columns) in [(9, 21), (5, 64)] {
            let values = edge_values(&mut rng, rows * columns, 16);
            let expected = ReferenceBlocks::new(format, columns, &values, 1.0, &|_| None);
            let blocks =
                view(layout(format, rows, columns), &expected.scales, &expected.elements, 1.0);
            for range in (0..=rows).flat_map(|end| (0..=end).map(move |start| start..end)) {
                let expected = &expected.values[range.start * columns..range.end * columns];
                Level::force_each(|| {
                    let mut decoded = vec![12345.0; expected.len()];
                    blocks.dequantize_rows(range.clone(), &mut decoded).unwrap();
                    assert_eq!(bits(&decoded), bits(expected), "{range:?} of {format:?}");
                });
            }
        }
    }
}

#[test]
fn a_wrong_range_or_length_writes_nothing() {
    let (blocks, mut values) = (quantize(BlockFormat::MXFP4, 2, &[1.0; 6]), [9.0_f32; 4]);
    for (range, error) in [
        (2..4, BlockError::Row { row: 3, rows: 3 }),
        (7..usize::MAX, BlockError::Row { row: 7, rows: 3 }),
        (0..1, BlockError::Length { buffer: Buffer::Values, needed: 2, actual: 4 }),
    ] {
        assert_eq!(blocks.dequantize_rows(range, &mut values), Err(error));
    }
    assert_eq!(values, [9.0; 4]);
}
