//! Whole steps of codes, one to a byte, to and from the start of a stream.

use core::arch::aarch64::*;

use minifloat_tables::stream::Position;

use super::{STEP, load, store};

const FP4: usize = STEP * 4 / 8;
const FP6: usize = STEP * 6 / 8;

#[inline]
#[target_feature(enable = "neon")]
pub(super) fn pack(codes: &[u8], width: u32, stream: &mut [u8]) {
    let pairs = codes.as_chunks::<STEP>().0.iter().map(|codes| vreinterpretq_u16_u8(load(codes)));
    match width {
        4 => {
            for (pairs, bytes) in pairs.zip(stream.as_chunks_mut::<FP4>().0) {
                store(vmovn_u16(vsraq_n_u16::<4>(pairs, pairs)), bytes);
            }
        }
        6 => {
            let order = load(&[0_u8, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0]);
            for (pairs, bytes) in pairs.zip(stream.as_chunks_mut::<FP6>().0) {
                let pairs = vreinterpretq_u32_u16(vsliq_n_u16::<6>(pairs, vshrq_n_u16::<8>(pairs)));
                let fours =
                    vreinterpretq_u8_u32(vsliq_n_u32::<12>(pairs, vshrq_n_u32::<16>(pairs)));
                *bytes = load(&[vqtbl1q_u8(fours, order)]);
            }
        }
        8 => stream[..codes.len()].copy_from_slice(codes),
        _ => {
            for (index, &code) in codes.iter().enumerate() {
                Position::of(index, width).write(stream, width, code.into());
            }
        }
    }
}

/// The bits above each code's width are arbitrary.
#[inline]
#[target_feature(enable = "neon")]
pub(super) fn unpack(stream: &[u8], width: u32, codes: &mut [u8]) {
    let steps = codes.as_chunks_mut::<STEP>().0;
    match width {
        4 => {
            for (bytes, codes) in stream.as_chunks::<FP4>().0.iter().zip(steps) {
                let pairs = vmovl_u8(load(bytes));
                store(vreinterpretq_u8_u16(vorrq_u16(pairs, vshlq_n_u16::<4>(pairs))), codes);
            }
        }
        6 => {
            let order = load(&[0_u8, 1, 2, 0, 3, 4, 5, 0, 6, 7, 12, 0, 13, 14, 15, 0]);
            for (bytes, codes) in stream.as_chunks::<FP6>().0.iter().zip(steps) {
                let overlapping = vcombine_u8(load(bytes), load(&bytes[FP6 - 8..]));
                let fours = vreinterpretq_u32_u8(vqtbl1q_u8(overlapping, order));
                let pairs =
                    vreinterpretq_u16_u32(vsliq_n_u32::<16>(fours, vshrq_n_u32::<12>(fours)));
                store(
                    vreinterpretq_u8_u16(vsliq_n_u16::<8>(pairs, vshrq_n_u16::<6>(pairs))),
                    codes,
                );
            }
        }
        8 => codes.copy_from_slice(&stream[..codes.len()]),
        _ => {
            for (index, code) in codes.iter_mut().enumerate() {
                *code = Position::of(index, width).read(stream, width) as u8;
            }
        }
    }
}
