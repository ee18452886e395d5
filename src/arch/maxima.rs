//! The largest magnitude in each of many narrow blocks.

use minifloat_tables::binary32::SIGN;

use super::vector::MAX_LANES;
use super::{Cpu, Kernel, Kind, Vector};

/// The widths of the blocks that [`write`] takes.
pub const NARROW_WIDTHS: [usize; 2] = [16, 32];

/// Writes the bits of the largest magnitude in each block of `values`, and returns those. `maxima`
/// has room for whole vectors of them.
pub fn write<'a>(
    cpu: Cpu,
    kind: Kind,
    width: usize,
    values: &[u8],
    maxima: &'a mut [u32],
) -> &'a mut [u32] {
    let count = values.len() / (width * kind.bytes());
    let padded = &mut maxima[..count.next_multiple_of(MAX_LANES)];
    match (width, kind) {
        (16, Kind::F32) => cpu.run(Maxima::<_, 16> { kind: || Kind::F32, values, maxima: padded }),
        (16, _) => cpu.run(Maxima::<_, 16> { kind: || kind, values, maxima: padded }),
        (_, Kind::F32) => cpu.run(Maxima::<_, 32> { kind: || Kind::F32, values, maxima: padded }),
        _ => cpu.run(Maxima::<_, 32> { kind: || kind, values, maxima: padded }),
    }
    &mut maxima[..count]
}

struct Maxima<'a, K, const WIDTH: usize> {
    /// A function, so that it can be a constant.
    kind: K,
    values: &'a [u8],
    maxima: &'a mut [u32],
}

impl<K: Fn() -> Kind, const WIDTH: usize> Kernel for Maxima<'_, K, WIDTH> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let kind = (self.kind)();
        let four_blocks = 4 * WIDTH * kind.bytes();
        let mut padded = None;
        let groups = self.values.chunks(V::LANES / 4 * four_blocks);
        for (mut values, place) in groups.zip(self.maxima.chunks_exact_mut(V::LANES)) {
            if values.len() < V::LANES / 4 * four_blocks {
                let last = padded.insert([0; MAX_LANES * 32 * size_of::<f64>()]);
                last[..values.len()].copy_from_slice(values);
                values = last;
            }
            // Each fold halves the lanes that a block takes up, until it has one.
            let mut fours = [V::zero(); 4];
            for (index, four) in fours[..V::LANES / 4].iter_mut().enumerate() {
                *four = Self::of_four(kind, &values[index * four_blocks..][..four_blocks]);
            }
            let [a, b, c, d] = fours;
            let maxima = match V::LANES {
                4 => a,
                8 => fold(a, b),
                _ => fold(fold(a, b), fold(c, d)),
            };
            maxima.store(place);
        }
    }
}

impl<K, const WIDTH: usize> Maxima<'_, K, WIDTH> {
    /// Each of four blocks gets a quarter of the lanes.
    #[inline(always)]
    fn of_four<V: Vector>(kind: Kind, values: &[u8]) -> V {
        let mut blocks = [V::zero(); 4];
        for step in 0..4 * WIDTH / V::BYTES {
            let vectors: [V; 4] = kind.read(&values[step * V::BYTES * kind.bytes()..]);
            each!(4, |i| {
                let block = &mut blocks[(4 * step + i) * V::LANES / WIDTH];
                *block = block.max::<32>(vectors[i] & V::splat::<32>(!SIGN));
            });
        }
        fold(fold(blocks[0], blocks[1]), fold(blocks[2], blocks[3]))
    }
}

/// The larger of each two neighbours.
#[inline(always)]
fn fold<V: Vector>(a: V, b: V) -> V {
    let [even, odd] = a.unzip(b);
    even.max::<32>(odd)
}
