//! Subnormals, in each floating-point mode that another library may have set.
//!
//! `cargo xtask ci flushed` also runs the other differential tests with subnormals flushed.

#![cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]

use std::hint::black_box;

use fastrand::Rng;
use minifloat_tables::block::reference as block_reference;
use minifloat_tables::{binary32, reference};
use picofloat::__private::Level;
use picofloat::block::{BlockFormat, Layout, Quantizer};
use picofloat::slice::{self, Options};
use picofloat::{Codec, E4M3, Format, Minifloat, Policy, Rounding, UE8M0, dot};
use picofloat_testkit::{FloatMode, GoldenTable, ReferenceBlocks, edge_values};

picofloat::minifloat! {
    /// Every value is a subnormal `f32`.
    Tiny < e:4, m:3, bias:144, finite >;
}

fn bits(values: &[f32]) -> Vec<u32> {
    values.iter().map(|value| value.to_bits()).collect()
}

fn every_mode() -> impl Iterator<Item = FloatMode> {
    FloatMode::FLUSHING.into_iter().chain(FloatMode::DIRECTED)
}

#[test]
fn each_mode_changes_plain_arithmetic() {
    let quotients = || [f32::MIN_POSITIVE, 1.0, -1.0].map(|x| black_box(black_box(x) / 3.0) * 7.0);
    for mode in every_mode() {
        assert_ne!(bits(&mode.run(quotients)), bits(&FloatMode::DEFAULT.run(quotients)));
    }
}

#[test]
fn a_block_of_zeros_is_stored_as_zeros() {
    for mode in every_mode() {
        for format in [BlockFormat::MXFP8_E4M3, BlockFormat::MXFP4] {
            let quantizer = Quantizer::new(Layout::new(format, 1, 64).unwrap());
            let blocks = mode.run(|| quantizer.quantize_to_vec(&[0.0_f32; 64])).unwrap();
            assert!(blocks.scales().iter().chain(blocks.elements()).all(|&byte| byte == 0));
        }
    }
}

#[test]
fn tiny_blocks_and_their_products_are_those_of_the_default_mode() {
    let (rows, columns, mut rng) = (40, 71, Rng::with_seed(1));
    let tiny = |x: f32| f32::from_bits(x.to_bits() & 0x8000_0000 | (x.abs().to_bits() >> 5));
    let values: Vec<f32> =
        edge_values(&mut rng, rows * columns, 16).into_iter().map(tiny).collect();
    let vector: Vec<f32> = (0..columns).map(|_| rng.f32() - 0.5).collect();
    for &(name, format) in BlockFormat::PRESETS {
        let reference = || {
            let tensor_scale = block_reference::tensor_scale(format, &values);
            let blocks = ReferenceBlocks::new(format, columns, &values, tensor_scale, &|_| None);
            (blocks.scales, blocks.elements, bits(&blocks.values))
        };
        let subject = || {
            let quantizer = Quantizer::new(Layout::new(format, rows, columns).unwrap());
            let blocks = quantizer.quantize_to_vec(&values).unwrap();
            let (mut decoded, mut product) = (values.clone(), vec![0.0; rows]);
            blocks.dequantize(&mut decoded).unwrap();
            blocks.matvec(&vector, &mut product).unwrap();
            product.push(blocks.dot(0, &vector).unwrap());
            let (scales, elements) = blocks.into_parts();
            ((scales, elements, bits(&decoded)), bits(&product))
        };
        let expected = (FloatMode::DEFAULT.run(reference), FloatMode::DEFAULT.run(subject).1);
        for mode in every_mode() {
            assert!(mode.run(subject) == expected, "{name} in {mode:X?}");
            assert!(mode.run(reference) == expected.0, "the reference of {name} in {mode:X?}");
        }
    }
}

#[test]
fn scaled_conversions_keep_subnormal_operands_and_results() {
    let values = edge_values(&mut Rng::with_seed(2), 2000, 4);
    let scales = [1, 0x40_0000, 0x12_3456, 0x3E99_999A, 0x7E80_0001].map(f32::from_bits);
    for (codec, scale) in
        [E4M3::CODEC, Tiny::CODEC].into_iter().flat_map(|c| scales.map(|s| (c, s)))
    {
        let (format, policy) = (codec.format(), codec.policy());
        let values: Vec<f32> = values.iter().copied().filter(|value| !value.is_nan()).collect();
        let by_the_cpu = |value: &f32| {
            let code = reference::encode(format, policy, (value / scale).to_bits());
            (code, (f32::from_bits(reference::decode(format, code)) * scale).to_bits())
        };
        let expected: Vec<_> = FloatMode::DEFAULT.run(|| values.iter().map(by_the_cpu).collect());
        for mode in FloatMode::FLUSHING {
            let scalar = |&value: &f32| {
                let code = codec.encode_scaled(value, scale);
                (code, codec.decode_scaled(code, scale).to_bits())
            };
            assert!(mode.run(|| values.iter().map(scalar).collect::<Vec<_>>()) == expected);
        }
        for (mode, len) in every_mode().flat_map(|mode| [(mode, 31), (mode, values.len())]) {
            Level::force_each(|| {
                let found = mode.run(|| there_and_back(codec, scale, &values[..len]));
                assert!(found == expected[..len], "{format} by {scale:e} in {mode:X?}");
            });
        }
    }
}

/// With no scale, only the rounding direction is put right, unless the format reaches the subnormals.
#[test]
fn plain_conversions_are_those_of_the_golden_table() {
    let biases =
        [7, 121, 122, 123, 124, 125].map(|bias| Format::builder(4, 3).bias(bias).build().unwrap());
    for (format, rounding) in
        biases.into_iter().flat_map(|by| Rounding::ALL.iter().map(move |&to| (by, to)))
    {
        let policy = Policy::default_for(format).with_rounding(rounding);
        let (codec, table) = (Codec::new(format, policy), GoldenTable::new(format, policy));
        let edges = table.rows().iter().flat_map(|row| [row.first, row.last]);
        let values: Vec<f32> =
            [1, 0x40_0000, 0x807F_FFFF].into_iter().chain(edges).map(f32::from_bits).collect();
        let expected: Vec<u8> =
            values.iter().map(|value| table.encode(value.to_bits()) as u8).collect();
        for (mode, len) in every_mode().flat_map(|mode| [(mode, 40), (mode, 500)]) {
            Level::force_each(|| {
                let mut codes = vec![0_u8; len];
                mode.run(|| codec.encode_slice(&values[..len], &mut codes)).unwrap();
                assert!(codes == expected[..len], "{format}, {rounding} in {mode:X?}");
            });
        }
    }
}

fn there_and_back(codec: Codec, scale: f32, values: &[f32]) -> Vec<(u32, u32)> {
    let (mut codes, mut decoded) = (vec![0_u8; values.len()], values.to_vec());
    let options = Options::new().with_scale(scale);
    codec.encode_slice_with(values, &mut codes, options).unwrap();
    codec.decode_slice_with(&codes, &mut decoded, options).unwrap();
    codes.into_iter().map(u32::from).zip(bits(&decoded)).collect()
}

#[test]
fn subnormal_values_survive_f64_text_and_sums() {
    let (codes, ones) = (Vec::from_iter(Tiny::values()), [E4M3::ONE; 256]);
    let table = FloatMode::DEFAULT.run(|| GoldenTable::new(Tiny::FORMAT, Tiny::POLICY));
    assert!(FloatMode::FLUSH.run(|| GoldenTable::new(Tiny::FORMAT, Tiny::POLICY)) == table);
    let value = |code: &Tiny| f32::from_bits(table.decode(code.to_bits().into()));
    let exact: Vec<f64> =
        FloatMode::DEFAULT.run(|| codes.iter().map(|x| value(x).into()).collect());
    let positive_sum = FloatMode::DEFAULT.run(|| exact[128..].iter().sum::<f64>() as f32);
    for mode in every_mode() {
        let mut widened = exact.clone();
        mode.run(|| slice::decode(&codes, &mut widened)).unwrap();
        for ((&code, exact), widened) in codes.iter().zip(&exact).zip(widened) {
            let found = [mode.run(|| code.to_f64()), widened];
            assert_eq!(found.map(f64::to_bits), [exact.to_bits(); 2], "{code:X} in {mode:X?}");
            let texts = mode.run(|| [format!("{code}"), format!("{code:e}"), format!("{code:?}")]);
            for text in texts {
                assert_eq!(mode.run(|| text.parse().map(Tiny::to_bits)), Ok(code.to_bits()));
            }
        }
        let (a, b) = (&codes[128..], &ones[128..]);
        let sums = mode.run(|| [dot::exact(a, b).unwrap(), dot::fast(a, b).unwrap()]);
        assert_eq!(bits(&sums), [positive_sum.to_bits(); 2]);
        assert_eq!(mode.run(|| black_box(UE8M0::MIN).to_f64()), 2_f64.powi(-127));
    }
}

/// The references stand on these, in place of the CPU's casts.
#[test]
fn the_references_casts_are_those_of_the_default_mode() {
    let mut rng = Rng::with_seed(3);
    for value in edge_values(&mut rng, 4000, 4).into_iter().filter(|value| !value.is_nan()) {
        let (wide, next) =
            FloatMode::DEFAULT.run(|| (f64::from(value), f64::from(value.next_up())));
        assert_eq!(FloatMode::FLUSH.run(|| binary32::widen(value)).to_bits(), wide.to_bits());
        let tie = FloatMode::DEFAULT.run(|| wide.midpoint(next));
        for wide in [wide, tie, tie.next_down(), tie.next_up(), wide * 1e10] {
            let expected = FloatMode::DEFAULT.run(|| wide as f32).to_bits();
            assert!(
                every_mode().all(|mode| mode.run(|| binary32::narrow(wide)).to_bits() == expected)
            );
        }
    }
}

#[test]
fn a_panic_in_the_users_code_leaves_their_mode_alone() {
    struct Unconvertible;
    impl From<Unconvertible> for f64 {
        fn from(_: Unconvertible) -> Self {
            std::panic::resume_unwind(Box::new(()))
        }
    }
    let tabulate = || picofloat::Lut::<E4M3, E4M3>::rounded(|_| Unconvertible);
    assert!(FloatMode::FLUSH.run(|| std::panic::catch_unwind(tabulate)).is_err());
}
