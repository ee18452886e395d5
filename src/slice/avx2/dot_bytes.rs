//! The dot product of formats whose values are signed bytes' worth of their smallest step.
//!
//! Shuffles look the bytes up, and two instructions multiply 32 pairs and add them in fours.

use core::arch::x86_64::*;

use minifloat_tables::reference::power_of_two;

use super::dot::{blocks, total};
use super::{BLOCK, load, splat, splat16};
use crate::codec::step_exponent;
use crate::{Codec, Minifloat, Specials};

/// The entries that a shuffle can reach.
const TABLE_SIZE: usize = 16;

pub(super) const fn suits(codec: &Codec) -> bool {
    let format = codec.format();
    matches!(format.specials(), Specials::Finite)
        && format.has_zero()
        && (format.max_code() as usize) < 2 * TABLE_SIZE
        && steps(codec, format.max_code()) <= i8::MAX as i32
}

/// The sum over the whole blocks, and their length.
#[target_feature(enable = "avx2")]
pub(super) fn of_codes<A: Minifloat, B: Minifloat>(a: &[A], b: &[B]) -> (f32, usize) {
    let (a, b) = (blocks(a), blocks(b));
    let mut sum = _mm256_setzero_ps();
    for (a, b) in a.iter().zip(b) {
        let (a, b) = (load(a), load(b));
        // The multiplication takes one side unsigned, so the other has both signs.
        let signed = with_sign::<A>(with_sign::<B>(magnitudes::<B>(b), b), a);
        let fours = _mm256_madd_epi16(_mm256_maddubs_epi16(magnitudes::<A>(a), signed), splat16(1));
        sum = _mm256_add_ps(sum, _mm256_cvtepi32_ps(fours));
    }
    (total(sum, step_exponent(A::FORMAT) + step_exponent(B::FORMAT)), a.len() * BLOCK)
}

#[inline]
#[target_feature(enable = "avx2")]
fn magnitudes<T: Minifloat>(codes: __m256i) -> __m256i {
    let [low, difference] = const { &tables(&T::CODEC) };
    let look_up = |table, index| _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(table), index);
    let index = _mm256_and_si256(codes, splat(T::FORMAT.magnitude_mask()));
    let low = look_up(load(low), index);
    if const { (T::FORMAT.max_code() as usize) < TABLE_SIZE } {
        return low;
    }
    // A negative index gives zero.
    _mm256_xor_si256(
        low,
        look_up(load(difference), _mm256_sub_epi8(index, splat(TABLE_SIZE as u32))),
    )
}

/// Negates where the code is negative. Where it is +0, the product is zero whatever this gives.
#[inline]
#[target_feature(enable = "avx2")]
fn with_sign<T: Minifloat>(bytes: __m256i, codes: __m256i) -> __m256i {
    if const { !T::FORMAT.is_signed() } {
        return bytes;
    }
    let to_top = _mm_cvtsi32_si128(8 - T::FORMAT.bits() as i32);
    _mm256_sign_epi8(bytes, _mm256_sll_epi16(codes, to_top))
}

/// The steps of the first magnitudes, and the bits in which those of the others differ from them.
const fn tables(codec: &Codec) -> [[u8; TABLE_SIZE]; 2] {
    let (mut tables, mut code) = ([[0; TABLE_SIZE]; 2], 0);
    while code < TABLE_SIZE {
        let [low, high] = [steps(codec, code as u32), steps(codec, (code + TABLE_SIZE) as u32)];
        (tables[0][code], tables[1][code]) = (low as u8, (low ^ high) as u8);
        code += 1;
    }
    tables
}

/// A code's value in smallest steps. It saturates.
pub(super) const fn steps(codec: &Codec, code: u32) -> i32 {
    (codec.decode(code) as f64 * power_of_two(-step_exponent(codec.format()))) as i32
}
