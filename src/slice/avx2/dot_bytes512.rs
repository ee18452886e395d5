//! The dot product on AVX-512, for the formats of [`dot_bytes`](super::dot_bytes).
//!
//! Intel's cores multiply bytes several times as fast as they do bf16s.

use core::arch::x86_64::*;

use super::dot::scaled;
use super::dot_bytes::{steps, suits};
use super::dot512::{STEP, load_padded};
use super::{as_bytes, load};
use crate::codec::step_exponent;
use crate::slice::as_bits;
use crate::{Codec, Minifloat};

/// The codes that are summed as integers, before the sum goes to `f32`.
const INTEGER_RUN: usize = 8 * STEP;

/// The dot product, if the CPU has the instructions and both formats suit them.
#[inline]
pub(super) fn dot<A: Minifloat, B: Minifloat>(a: &[A], b: &[B]) -> Option<f32> {
    let suits = const { suits(&A::CODEC) && suits(&B::CODEC) }
        && cpu_has!("avx512bw", "avx512vbmi", "avx512vnni");
    // SAFETY: the CPU has the instructions.
    suits.then(|| unsafe { kernel::<A, B>(as_bytes(as_bits(a)), as_bytes(as_bits(b))) })
}

#[target_feature(enable = "avx512bw,avx512vbmi,avx512vnni")]
fn kernel<A: Minifloat, B: Minifloat>(a: &[u8], b: &[u8]) -> f32 {
    // The multiplication takes one side unsigned, so that is lifted by 128, and the excess taken off.
    let lift = _mm512_set1_epi8(i8::MIN);
    let a_table = _mm512_xor_si512(load(const { &table(&A::CODEC) }), lift);
    let b_table = load(const { &table(&B::CODEC) });
    let add = |[sum, excess]: [__m512i; 2], a, b| {
        let (a, b) = (_mm512_permutexvar_epi8(a, a_table), _mm512_permutexvar_epi8(b, b_table));
        [_mm512_dpbusd_epi32(sum, a, b), _mm512_dpbusd_epi32(excess, lift, b)]
    };
    let settle = |[sum, excess]: [__m512i; 2]| _mm512_cvtepi32_ps(_mm512_sub_epi32(sum, excess));
    let zeros = [_mm512_setzero_si512(); 2];

    let ((a_turns, a_rest), (b_turns, b_rest)) =
        (a.as_chunks::<INTEGER_RUN>(), b.as_chunks::<INTEGER_RUN>());
    let mut sums = zeros;
    for (a, b) in a_rest.chunks(STEP).zip(b_rest.chunks(STEP)) {
        sums = add(sums, load_padded(a), load_padded(b));
    }
    let mut total = settle(sums);
    for (a, b) in a_turns.iter().zip(b_turns) {
        sums = zeros;
        for start in (0..INTEGER_RUN).step_by(STEP) {
            sums = add(sums, load(&a[start..]), load(&b[start..]));
        }
        total = _mm512_add_ps(total, settle(sums));
    }
    scaled(_mm512_reduce_add_ps(total), step_exponent(A::FORMAT) + step_exponent(B::FORMAT))
}

/// The steps of each code, as signed bytes.
const fn table(codec: &Codec) -> [u8; STEP] {
    let (mut table, mut code) = ([0; STEP], 0);
    while code < STEP {
        table[code] = steps(codec, code as u32) as u8;
        code += 1;
    }
    table
}
