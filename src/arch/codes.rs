//! A step's codes, between vectors and the stream, where each takes `width` bits.
//!
//! Codes in lanes of 8 or 16 bits are in the order that narrowing leaves them, and that widening
//! needs. They fill the first one or two of four vectors.

use minifloat_tables::stream::Position;

use super::Vector;
use super::vector::{MAX_BYTES, as_bytes_mut, read, write};

/// The bytes after a step's own that reading or writing it may touch.
#[inline(always)]
pub const fn overrun(width: u32) -> usize {
    if width < 8 && width != 4 { 16 } else { 0 }
}

/// Narrows lanes to `BITS`, saturating as signed or as unsigned integers.
#[inline(always)]
pub fn narrow<V: Vector, const BITS: u32>([a, b, c, d]: [V; 4], is_signed: bool) -> [V; 4] {
    let (first, second) = if BITS == 16 && !is_signed {
        (a.narrow_unsigned::<32>(b), c.narrow_unsigned::<32>(d))
    } else {
        (a.narrow_signed::<32>(b), c.narrow_signed::<32>(d))
    };
    match BITS {
        8 if is_signed => [first.narrow_signed::<16>(second); 4],
        8 => [first.narrow_unsigned::<16>(second); 4],
        16 => [first, second, first, second],
        _ => [a, b, c, d],
    }
}

/// Puts each pair of bytes at the top of a 32-bit lane, in order.
#[inline(always)]
pub fn widen_to_top<V: Vector>(low: V, high: V) -> [V; 4] {
    let [first, second] = low.zip::<8>(high);
    let ([a, b], [c, d]) = (V::zero().zip::<16>(first), V::zero().zip::<16>(second));
    [a, b, c, d]
}

/// Writes codes from lanes of `BITS`. They have no bits above their width.
#[inline(always)]
pub fn write_lanes<V: Vector, const BITS: u32>(codes: [V; 4], width: u32, stream: &mut [u8]) {
    match (BITS, width) {
        (8, 8) => codes[0].in_order::<8>().store(stream),
        (8, 4) => codes[0].store_nibbles(stream),
        (8, _) => write_packed(codes[0].in_order::<8>(), width, stream),
        (16, _) => write(each!(2, |i| codes[i].in_order::<16>()), stream),
        (_, 32) => write(codes, stream),
        _ => {
            let mut lanes = [0; MAX_BYTES];
            write(codes, &mut lanes);
            write_fields(&lanes[..V::BYTES], width, stream);
        }
    }
}

/// Reads codes of any width into 32-bit lanes. The bits above their width are arbitrary.
#[inline(always)]
pub fn read_lanes<V: Vector>(stream: &[u8], width: u32) -> [V; 4] {
    let [first, second]: [V; 2] = match width {
        ..=8 => read_bytes::<V>(stream, width).zip::<8>(V::zero()),
        16 => each!(2, |i| V::load(&stream[i * V::BYTES..]).spread::<16>()),
        32 => return read(stream),
        _ => {
            let mut lanes = [0; MAX_BYTES];
            read_fields(stream, width, &mut lanes[..V::BYTES]);
            return read(&lanes);
        }
    };
    let ([a, b], [c, d]) = (first.zip::<16>(V::zero()), second.zip::<16>(V::zero()));
    [a, b, c, d]
}

/// Reads codes of up to 8 bits into bytes. The bits above their width are arbitrary.
#[inline(always)]
pub fn read_bytes<V: Vector>(stream: &[u8], width: u32) -> V {
    let codes = if width == 8 {
        V::load(stream)
    } else if width == 4 {
        let mut pairs = [V::zero()];
        as_bytes_mut(&mut pairs)[..V::BYTES / 2].copy_from_slice(&stream[..V::BYTES / 2]);
        let pairs = pairs[0].spread::<16>();
        pairs.zip::<8>(pairs.shr::<16>(4))[0]
    } else {
        let Packing { sources, shifts, .. } = &PACKINGS[width as usize % 8];
        let bytes = V::load_quads(stream, 2 * width as usize);
        let [even, odd] =
            each!(2, |i| bytes.shuffle(V::repeat(&sources[i])).mul::<16>(V::repeat(&shifts[i])));
        even.shr::<16>(8) | odd & V::splat::<16>(0xFF00)
    };
    codes.spread::<8>()
}

#[inline(always)]
fn write_packed<V: Vector>(codes: V, width: u32, stream: &mut [u8]) {
    let Packing { nibble_shifts, targets, .. } = &PACKINGS[width as usize % 8];
    let gap = V::splat::<16>(256 - (1 << width));
    let pairs = codes.sub::<16>(codes.shr::<16>(8).mul::<16>(gap));
    let fours = pairs.dot_words(V::splat::<32>(1 << (16 + 2 * width) | 1));
    let fours = if width % 2 == 1 { fours.mul::<32>(V::repeat(nibble_shifts)) } else { fours };
    let [even, odd] = each!(2, |i| V::repeat(&targets[i]));
    // Only with an odd width do two fours share a byte.
    let bytes = if width % 2 == 1 {
        fours.shuffle(even) | fours.shuffle(odd)
    } else {
        fours.shuffle(even.min::<8>(odd))
    };
    bytes.store_quads(stream, 2 * width as usize);
}

/// How 16 codes of under 8 bits move within a quad. Each pair is for the even and the odd ones.
#[derive(Clone, Copy)]
struct Packing {
    /// The two bytes that hold each code.
    sources: [[u8; 16]; 2],
    /// The factors that move it to the start of the second.
    shifts: [[u8; 16]; 2],
    /// 16 for each four codes that start in the middle of a byte, and otherwise 1.
    nibble_shifts: [u8; 16],
    /// Which byte of the fours goes to each byte of the stream.
    targets: [[u8; 16]; 2],
}

static PACKINGS: [Packing; 8] = {
    const NO_BYTE: u8 = 0x80;
    let blank = Packing {
        sources: [[0; 16]; 2],
        shifts: [[0; 16]; 2],
        nibble_shifts: [0; 16],
        targets: [[NO_BYTE; 16]; 2],
    };
    let (mut packings, mut at) = ([blank; 8], 0);
    while at < 8 * 16 {
        let (width, index) = (at / 16, at % 16);
        let packing = &mut packings[width];

        let (bit, parity, word) = (index * width, index % 2, index - index % 2);
        packing.sources[parity][word] = (bit / 8) as u8;
        packing.sources[parity][word + 1] = (bit / 8 + 1) as u8;
        [packing.shifts[parity][word], packing.shifts[parity][word + 1]] =
            (256_u16 >> (bit % 8)).to_le_bytes();

        let (four, byte) = (index / 4, index % 4);
        let bit = 4 * four * width;
        packing.nibble_shifts[4 * four] = 1 << (bit % 8);
        if 8 * byte < bit % 8 + 4 * width {
            packing.targets[four % 2][bit / 8 + byte] = index as u8;
        }
        at += 1;
    }
    packings
};

#[inline(never)]
fn write_fields(codes: &[u32], width: u32, stream: &mut [u8]) {
    for (index, &code) in codes.iter().enumerate() {
        Position::of(index, width).write(stream, width, code);
    }
}

#[inline(never)]
fn read_fields(stream: &[u8], width: u32, codes: &mut [u32]) {
    for (index, code) in codes.iter_mut().enumerate() {
        *code = Position::of(index, width).read(stream, width);
    }
}
