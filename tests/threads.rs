//! With the `rayon` feature, inputs that are large enough to be cut up still equal the references.

#![cfg(feature = "rayon")]

use fastrand::Rng;
use minifloat_tables::{GoldenTable, block, reference};
use picofloat::block::{BlockFormat, Element, Layout, Quantizer, Span};
use picofloat::packed::{self, PackError};
use picofloat::slice::{self, Options};
use picofloat::{Bits, Codec, E2M1, E2M3, E4M3, E5M2, Minifloat, SliceError, UF11, random_bits};
use picofloat_testkit::{FloatMode, ReferenceBlocks, edge_values};

/// Four pieces, and a short one that ends inside a byte.
const LEN: usize = (4 << 16) + 13;
const SEED: u64 = 7;
/// The index wraps in the second piece.
const FIRST: u64 = u64::MAX - 100_000;

fn random(index: usize) -> u32 {
    random_bits(SEED, FIRST.wrapping_add(index as u64))
}

fn bits(values: &[f32]) -> Vec<u32> {
    values.iter().map(|value| value.to_bits()).collect()
}

fn noise(len: usize) -> Vec<f32> {
    let mut rng = Rng::with_seed(1);
    (0..len).map(|_| 12.0 * rng.f32() - 6.0).collect()
}

/// Rounds stochastically from `first`, loose and in a stream of `W`, and judges as if from `FIRST`.
fn check_slices<W: Bits>(codec: Codec, first: u64) {
    let (format, policy, values) = (codec.format(), codec.policy(), noise(LEN));
    let options = Options::new().with_scale(2.0).with_stochastic(SEED, first);
    let code = |(at, x): (usize, &f32)| {
        reference::encode_stochastic(format, policy, (x / 2.0).to_bits(), random(at))
    };
    let expected: Vec<u32> = values.iter().enumerate().map(code).collect();
    let mut codes = vec![u32::MAX; LEN];
    codec.encode_slice_with(&values, &mut codes, options).unwrap();
    assert!(codes == expected, "the codes differ");

    let words = packed::packed_len(format, LEN).div_ceil(size_of::<W>());
    let [mut stream, mut wanted] =
        [u32::MAX, 0].map(|bits| vec![minifloat_tables::stream::truncate::<W>(bits); words]);
    codec.encode_packed(&values, &mut stream, options).unwrap();
    packed::pack_codes(format, &expected, &mut wanted).unwrap();
    assert!(stream == wanted);

    let [mut loose, mut dense] = [values.clone(), values];
    codec.decode_slice_with(&codes, &mut loose, options).unwrap();
    codec.decode_packed(&stream, &mut dense, options).unwrap();
    let value = |&code: &u32| (f32::from_bits(reference::decode(format, code)) * 2.0).to_bits();
    let expected: Vec<u32> = expected.iter().map(value).collect();
    assert!(bits(&loose) == expected && bits(&dense) == expected);
}

#[test]
fn pieces_keep_their_random_bits_and_their_place_in_the_stream() {
    check_slices::<u8>(E2M1::CODEC, FIRST);
    check_slices::<u16>(E2M3::CODEC, FIRST);
    check_slices::<u32>(UF11::CODEC, FIRST);
}

#[test]
#[should_panic = "the codes differ"]
fn the_harness_catches_an_index_that_is_one_out() {
    check_slices::<u8>(E2M1::CODEC, FIRST + 1);
}

#[test]
fn rounding_casts_and_maxima_reach_every_piece() {
    let table = GoldenTable::new(E4M3::FORMAT, E4M3::POLICY);
    let mut values = edge_values(&mut Rng::with_seed(2), LEN, 32);
    let expected: Vec<u32> = bits(&values).iter().map(|&x| table.decode(table.encode(x))).collect();
    slice::round::<E4M3>(&mut values);
    assert!(bits(&values) == expected);

    let input: Vec<E5M2> = (0..LEN).map(|at| E5M2::from_bits(random(at) as u8)).collect();
    let mut output = vec![E4M3::MAX; LEN];
    slice::cast(&input, &mut output).unwrap();
    let cast = |code: &E5M2| table.encode(reference::decode(E5M2::FORMAT, code.to_bits().into()));
    assert!(input.iter().map(cast).eq(output.iter().map(|code| code.to_bits().into())));

    for place in [0, LEN / 2, LEN - 1] {
        values.fill(1.0);
        values[place] = -3.0;
        assert_eq!(slice::max_magnitude(&values), 3.0);
        values[place] = f32::NAN;
        assert!(slice::max_magnitude(&values).is_nan());
    }
}

#[test]
fn a_wrong_size_is_refused_before_any_piece_is_written() {
    let (values, mut bytes) = (noise(LEN), vec![0xA5_u8; LEN - 1]);
    let error = SliceError::Length { input: LEN, output: LEN - 1 };
    assert_eq!(E4M3::CODEC.encode_slice(&values, &mut bytes), Err(error));
    let error = PackError::Length { needed: LEN, actual: LEN - 1 };
    assert_eq!(slice::encode_packed::<E4M3>(&values, &mut bytes, Options::new()), Err(error));
    assert!(bytes.iter().all(|&byte| byte == 0xA5));
}

/// Only the workers flush, so the calling thread's mode is no guide.
#[test]
fn workers_that_flush_subnormals_give_the_same_bits() {
    let flush = |_| _ = FloatMode::FLUSH.enter();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).start_handler(flush).build().unwrap();
    let (format, columns) = (BlockFormat::MXFP8_E4M3, 64);
    let mut values = edge_values(&mut Rng::with_seed(3), LEN.next_multiple_of(columns), 32);
    let expected = ReferenceBlocks::new(format, columns, &values, 1.0, &|_| None);
    let quantizer = Quantizer::new(Layout::new(format, values.len() / columns, columns).unwrap());
    let blocks = pool.install(|| quantizer.quantize_to_vec(&values)).unwrap();
    assert!(blocks.scales() == expected.scales && blocks.elements() == expected.elements);
    pool.install(|| blocks.dequantize(&mut values)).unwrap();
    assert!(bits(&values) == bits(&expected.values));

    let (smallest, options) = (f32::from_bits(1), Options::new().with_scale(f32::from_bits(1)));
    let mut codes = vec![E4M3::ZERO; LEN];
    pool.install(|| slice::encode_with(&vec![smallest; LEN], &mut codes, options)).unwrap();
    assert!(codes.iter().all(|&code| code == E4M3::ONE));
}

#[test]
fn matrices_are_cut_between_blocks() {
    let odd = BlockFormat::new(Element::Integer(5), BlockFormat::MXFP4.scale(), Span::Run(27));
    for (format, rows, columns) in [
        (BlockFormat::MXFP4, 801, 333),
        (BlockFormat::NVFP4, 2, LEN),
        (odd.unwrap(), 1, LEN),
        (BlockFormat::FP8_TILE, 450, 600),
        (BlockFormat::FP8_ROW, 1, LEN),
        (BlockFormat::FP8_TENSOR, 17, 1 << 16),
        (BlockFormat::FP8_TILE, 1030, 1020),
    ] {
        let (mut values, vector) = (noise(rows * columns), noise(columns));
        values.iter_mut().enumerate().for_each(|(at, x)| *x *= (1 + at / 50 % 9) as f32);
        // The tensor scale must come from the last piece.
        values[rows * columns - 1] = 99.0;
        let quantizer = Quantizer::new(Layout::new(format, rows, columns).unwrap());
        let blocks = quantizer.with_stochastic(SEED, FIRST).quantize_to_vec(&values).unwrap();
        let scale = block::reference::tensor_scale(format, &values);
        let expected =
            ReferenceBlocks::new(format, columns, &values, scale, &|at| Some(random(at)));
        assert!(blocks.scales() == expected.scales, "{format:?}");
        assert!(blocks.elements() == expected.elements, "{format:?}");

        blocks.dequantize(&mut values).unwrap();
        assert!(bits(&values) == bits(&expected.values), "{format:?}");

        // `dot` never takes threads, and is held to the reference elsewhere.
        let mut product = vec![f32::NAN; rows];
        blocks.matvec(&vector, &mut product).unwrap();
        assert!((0..rows).map(|row| blocks.dot(row, &vector).unwrap()).eq(product), "{format:?}");
    }
}
