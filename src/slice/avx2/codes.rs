//! A block's 32 codes, to and from the `N` bytes that they take in the stream.

use core::arch::x86_64::*;

use super::{BLOCK, load, order_halves, splat16, splat32, store};

// The values of `N`.
pub(super) const FP4: usize = BLOCK * 4 / 8;
pub(super) const FP6: usize = BLOCK * 6 / 8;
pub(super) const BYTES: usize = BLOCK;
pub(super) const HALVES: usize = BLOCK * 2;

/// A shuffle's index that gives 0.
const NONE: u8 = 0x80;

/// The bits of one code in a block of `bytes`.
pub(super) const fn width(bytes: usize) -> u32 {
    (8 * bytes / BLOCK) as u32
}

/// Writes codes in 16-bit lanes, each vector packed from two.
#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn write_halves<const N: usize>([first, second]: [__m256i; 2], block: &mut [u8; N]) {
    if N == HALVES {
        store([order_halves(first), order_halves(second)], block);
    } else {
        write_bytes(_mm256_packus_epi16(first, second), block);
    }
}

/// Writes codes in bytes, packed from four vectors. Packing keeps to each 128-bit half, so the low
/// half has the even runs of four codes, and the high half the odd runs.
#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn write_bytes<const N: usize>(codes: __m256i, block: &mut [u8; N]) {
    let in_order = || _mm256_permutevar8x32_epi32(codes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
    let pairs = |codes| _mm256_maddubs_epi16(codes, splat16(1 << (8 + width(N)) | 1));
    let halves = |both| (_mm256_castsi256_si128(both), _mm256_extracti128_si256::<1>(both));
    match N {
        FP4 => {
            let (even, odd) = halves(pairs(codes));
            let order = load(&[0_u8, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15]);
            store(_mm_shuffle_epi8(_mm_packus_epi16(even, odd), order), block);
        }
        FP6 => {
            let runs = _mm256_madd_epi16(pairs(in_order()), splat32(1 << (16 + 12) | 1));
            // Each half has 12 bytes. The high half's first four go last, to fill up the low half.
            let order = load(&[
                [0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, NONE, NONE, NONE, NONE],
                [5, 6, 8, 9, 10, 12, 13, 14, NONE, NONE, NONE, NONE, 0, 1, 2, 4],
            ]);
            let (low, high) = halves(_mm256_shuffle_epi8(runs, order));
            store(_mm_blend_epi32::<0b1000>(low, high), block);
            store(_mm_cvtsi128_si64(high), &mut block[16..]);
        }
        _ => store(in_order(), block),
    }
}

/// Reads codes into bytes, in the order that [`write_bytes`] takes, which unpacking undoes.
#[derive(Clone, Copy)]
pub(super) struct Reader {
    /// As a constant, it would be compiled to two shuffles.
    order: __m256i,
}

impl Reader {
    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn new() -> Self {
        Self { order: _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7) }
    }

    /// The bits above each code's width are arbitrary.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn read<const N: usize>(self, block: &[u8; N]) -> __m256i {
        let pick = |start: usize, indices: [[u8; 16]; 2]| {
            _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(load(&block[start..])), load(&indices))
        };
        match N {
            FP4 => {
                // The shift moves the high nibble of each byte to the next.
                let pairs = pick(
                    0,
                    [
                        [0, NONE, 1, NONE, 4, NONE, 5, NONE, 8, NONE, 9, NONE, 12, NONE, 13, NONE],
                        [
                            2, NONE, 3, NONE, 6, NONE, 7, NONE, 10, NONE, 11, NONE, 14, NONE, 15,
                            NONE,
                        ],
                    ],
                );
                _mm256_or_si256(pairs, _mm256_slli_epi16::<4>(pairs))
            }
            FP6 => {
                // Each 16-bit lane gets the two bytes that hold its pair of codes.
                let early = pick(
                    0,
                    [
                        [0, 1, 1, 2, 6, 7, 7, 8, 0, 0, 0, 0, 0, 0, 0, 0],
                        [3, 4, 4, 5, 9, 10, 10, 11, 0, 0, 0, 0, 0, 0, 0, 0],
                    ],
                );
                let late = pick(
                    8,
                    [
                        [0, 0, 0, 0, 0, 0, 0, 0, 4, 5, 5, 6, 10, 11, 11, 12],
                        [0, 0, 0, 0, 0, 0, 0, 0, 7, 8, 8, 9, 13, 14, 14, 15],
                    ],
                );
                let pairs = _mm256_blend_epi32::<0b1100_1100>(early, late);
                let at_top = _mm256_mullo_epi16(pairs, splat32(1 << 16 | 1 << 4));
                let (first, second) =
                    (_mm256_srli_epi16::<4>(at_top), _mm256_srli_epi16::<2>(at_top));
                _mm256_blendv_epi8(first, second, splat16(0xFF00))
            }
            _ => _mm256_permutevar8x32_epi32(load(block), self.order),
        }
    }
}
