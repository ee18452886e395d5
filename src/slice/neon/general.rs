//! One stage of any format, policy and width: [`Codec`], in loops that the compiler vectorises.

use minifloat_tables::stream::Position;

use super::STAGE;
use crate::slice::{Float, Options, map};
use crate::{Codec, random_bits};

#[inline(never)]
pub(super) fn encode<F: Float>(
    codec: &Codec,
    values: &[F],
    stream: &mut [u8],
    width: u32,
    options: Options,
) {
    let singles = &mut [0.0; STAGE][..values.len()];
    map(values, singles, |value| options.divide(value.to_single()));
    write(codec, singles, stream, width, options);
}

#[inline(never)]
pub(super) fn decode<F: Float>(
    codec: &Codec,
    stream: &[u8],
    values: &mut [F],
    width: u32,
    options: Options,
) {
    let singles = &mut [0.0; STAGE][..values.len()];
    read(codec, stream, singles, width);
    map(singles, values, |single| F::from_single(options.multiply(single)));
}

#[inline(never)]
pub(super) fn values_of(codec: &Codec, codes: &[u32], values: &mut [f32]) {
    map(codes, values, |code| codec.decode(code));
}

fn write(codec: &Codec, values: &[f32], stream: &mut [u8], width: u32, options: Options) {
    let codes = &mut [0; STAGE][..values.len()];
    if let Some(seed) = options.seed {
        let codec = codec.for_stochastic();
        for (index, (code, value)) in codes.iter_mut().zip(values).enumerate() {
            let random = random_bits(seed, options.skip(index).first_index);
            let rounded = codec.round_stochastic(codec.lifted(value.to_bits()), random);
            *code = codec.code(value.to_bits(), rounded);
        }
    } else {
        map(values, codes, |value| codec.encode(value));
    }
    match width {
        8 => map(codes, stream, |code| code as u8),
        16 => map(codes, stream.as_chunks_mut().0, |code| (code as u16).to_le_bytes()),
        _ => (0..)
            .zip(codes)
            .for_each(|(at, code)| Position::of(at, width).write(stream, width, *code)),
    }
}

fn read(codec: &Codec, stream: &[u8], values: &mut [f32], width: u32) {
    let codes = &mut [0; STAGE][..values.len()];
    match width {
        8 => map(stream, codes, u32::from),
        16 => map(stream.as_chunks().0, codes, |bytes| u16::from_le_bytes(bytes).into()),
        _ => (0..)
            .zip(&mut *codes)
            .for_each(|(at, code)| *code = Position::of(at, width).read(stream, width)),
    }
    values_of(codec, codes, values);
}
