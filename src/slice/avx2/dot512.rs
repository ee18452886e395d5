//! The dot product on AVX-512, for formats of up to 8 bits whose values are all normal bf16s.
//!
//! Permutes look 64 codes up in tables that are made at compile time, NaNs and infinities included,
//! and one instruction multiplies 32 pairs of bf16s and adds them in `f32`.

use core::arch::x86_64::*;

use super::{PlainData, as_bytes, load};
use crate::codec::step_exponent;
use crate::slice::as_bits;
use crate::{Codec, Format, Minifloat};

/// The codes in a vector, and the bf16s that a permute of words can reach.
pub(super) const STEP: usize = 64;
/// The entries that a permute of bytes can reach.
const TABLE_SIZE: usize = 2 * STEP;

/// The dot product, if the CPU has the instructions and both formats suit them.
#[inline]
pub(super) fn dot<A: Minifloat, B: Minifloat>(a: &[A], b: &[B]) -> Option<f32> {
    let suits =
        const { suit(A::FORMAT, B::FORMAT) } && cpu_has!("avx512bw", "avx512vbmi", "avx512bf16");
    // SAFETY: the CPU has the instructions.
    suits.then(|| unsafe { kernel::<A, B>(as_bytes(as_bits(a)), as_bytes(as_bits(b))) })
}

/// The instruction flushes subnormals, so no value, product or sum may be one. Zeros pad the end.
const fn suit(a: Format, b: Format) -> bool {
    const LEAST: i32 = f32::MIN_EXP - 1;
    const fn fits(format: Format) -> bool {
        (format.magnitude_mask() as usize) < TABLE_SIZE
            && format.has_zero()
            && step_exponent(format) >= LEAST
    }
    fits(a) && fits(b) && step_exponent(a) + step_exponent(b) >= LEAST
}

#[target_feature(enable = "avx512bw,avx512vbmi,avx512bf16")]
fn kernel<A: Minifloat, B: Minifloat>(a: &[u8], b: &[u8]) -> f32 {
    let in_words = const { (A::FORMAT.code_mask() | B::FORMAT.code_mask()) < STEP as u32 };
    let mut least = _mm512_setzero_si512();
    let mut add = |[first, second]: [__m512; 2], a, b| {
        let (a, b) = if in_words {
            (by_words::<A>(a), by_words::<B>(b))
        } else {
            (by_bytes::<A>(a, &mut least), by_bytes::<B>(b, &mut least))
        };
        let ([a_first, a_second], [b_first, b_second]) = (load(&a), load(&b));
        [_mm512_dpbf16_ps(first, a_first, b_first), _mm512_dpbf16_ps(second, a_second, b_second)]
    };

    // Several sums, since each addition waits for the last one to the same sum.
    let mut sums = [[_mm512_setzero_ps(); 2]; 4];
    let ((a_turns, a_rest), (b_turns, b_rest)) =
        (a.as_chunks::<{ 4 * STEP }>(), b.as_chunks::<{ 4 * STEP }>());
    for (a, b) in a_turns.iter().zip(b_turns) {
        for (index, sum) in sums.iter_mut().enumerate() {
            *sum = add(*sum, load(&a[index * STEP..]), load(&b[index * STEP..]));
        }
    }
    for (a, b) in a_rest.chunks(STEP).zip(b_rest.chunks(STEP)) {
        sums[0] = add(sums[0], load_padded(a), load_padded(b));
    }

    if _mm512_cmpeq_epi8_mask(least, _mm512_set1_epi8(i8::MIN)) != 0 {
        return f32::NAN;
    }
    let both = |[first, second]: [__m512; 2]| _mm512_add_ps(first, second);
    let [w, x, y, z] = sums;
    _mm512_reduce_add_ps(both([both([both(w), both(x)]), both([both(y), both(z)])]))
}

/// The bf16s of the even codes and of the odd ones, for a format of up to 6 bits.
#[inline]
#[target_feature(enable = "avx512bw")]
fn by_words<T: Minifloat>(codes: __m512i) -> [__m512i; 2] {
    let [first, second] = load(const { &Tables::new(&T::CODEC).words });
    let look_up = |codes| _mm512_permutex2var_epi16(first, codes, second);
    [look_up(codes), look_up(_mm512_srli_epi16::<8>(codes))]
}

/// The bf16s, out of order. The sign of an 8-bit format is beyond the tables' reach, so a NaN in
/// the place of -0 is only noted: it is the `least` code there is, as a signed byte.
#[inline]
#[target_feature(enable = "avx512bw,avx512vbmi")]
fn by_bytes<T: Minifloat>(codes: __m512i, least: &mut __m512i) -> [__m512i; 2] {
    const FIRST_OR_BOTH_OTHERS: i32 = 0xF8;
    let tables = const { &Tables::new(&T::CODEC) };
    let look_up = |[first, second]: [__m512i; 2]| _mm512_permutex2var_epi8(first, codes, second);
    let (low, mut high) = (look_up(load(&tables.low_bytes)), look_up(load(&tables.high_bytes)));
    if const { T::FORMAT.bits() == 8 } {
        high = _mm512_ternarylogic_epi32::<FIRST_OR_BOTH_OTHERS>(
            high,
            codes,
            _mm512_set1_epi8(i8::MIN),
        );
        if const { !T::FORMAT.has_negative_zero() } {
            *least = _mm512_min_epi8(*least, codes);
        }
    }
    [_mm512_unpacklo_epi8(low, high), _mm512_unpackhi_epi8(low, high)]
}

/// Up to a vector of codes, and then zeros.
#[inline]
#[target_feature(enable = "avx512bw")]
pub(super) fn load_padded(codes: &[u8]) -> __m512i {
    let present = !u64::MAX.unbounded_shl(codes.len().min(STEP) as u32);
    // SAFETY: the mask selects only bytes of the slice, and no others are touched.
    unsafe { _mm512_maskz_loadu_epi8(present, codes.as_ptr().cast()) }
}

/// The bf16 of each code, whole and in halves.
#[repr(align(64))]
struct Tables {
    words: [[u8; 2]; TABLE_SIZE],
    low_bytes: [u8; TABLE_SIZE],
    high_bytes: [u8; TABLE_SIZE],
}

impl Tables {
    const fn new(codec: &Codec) -> Self {
        let mut tables = Self { words: [[0; 2]; _], low_bytes: [0; _], high_bytes: [0; _] };
        let mut code = 0;
        while code < TABLE_SIZE {
            let [_, _, low, high] = codec.decode(code as u32).to_le_bytes();
            tables.words[code] = [low, high];
            (tables.low_bytes[code], tables.high_bytes[code]) = (low, high);
            code += 1;
        }
        tables
    }
}

impl PlainData for __m512i {}
impl PlainData for __m512bh {}
