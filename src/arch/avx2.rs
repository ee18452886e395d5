//! The steps on AVX2, with FMA and F16C.

#![expect(
    clippy::undocumented_unsafe_blocks,
    reason = "each block calls intrinsics, and only `run` names the type that has them"
)]

use core::arch::asm;
use core::arch::x86_64::*;

use super::vector::{read, write};
use super::{Kernel, Vector};

#[target_feature(enable = "avx2,fma,f16c")]
pub fn run<K: Kernel>(kernel: K) -> K::Output {
    kernel.run::<Ymm>()
}

#[derive(Clone, Copy)]
#[repr(transparent)]
struct Ymm(__m256i);

plain_data!(Ymm, __m128i);
bit_operators!([] Ymm: _mm256_and_si256, _mm256_or_si256, _mm256_xor_si256);

/// Swaps the two middle quarters of a vector.
const MIDDLE_SWAPPED: i32 = 0b11_01_10_00;

impl Ymm {
    #[inline]
    fn of_floats(floats: __m256) -> Self {
        Self(unsafe { _mm256_castps_si256(floats) })
    }

    #[inline]
    fn floats(self) -> __m256 {
        unsafe { _mm256_castsi256_ps(self.0) }
    }

    #[inline(always)]
    fn of_quads([low, high]: [__m128i; 2]) -> Self {
        Self(unsafe { _mm256_setr_m128i(low, high) })
    }

    #[inline(always)]
    fn quads(self) -> [__m128i; 2] {
        unsafe { [_mm256_castsi256_si128(self.0), _mm256_extracti128_si256::<1>(self.0)] }
    }
}

/// Implements shifts by a count that is the same for every lane.
macro_rules! shifts {
    ($($step:ident: $by_16:ident, $by_32:ident;)*) => {$(
        #[inline]
        fn $step<const BITS: u32>(self, count: u32) -> Self {
            unsafe {
                let count = _mm_cvtsi32_si128(count as i32);
                Self(if BITS == 16 { $by_16(self.0, count) } else { $by_32(self.0, count) })
            }
        }
    )*};
}
pub(super) use shifts;

/// Defines shifts by a count for each lane. The intrinsics often leave a needless test of the counts.
macro_rules! shifts_by_lane {
    ($feature:literal, $vector:ty, $register:ident) => {
        shifts_by_lane!($feature, $vector, $register, shl_each, "vpsllvd {}, {}, {}");
        shifts_by_lane!($feature, $vector, $register, shr_each, "vpsrlvd {}, {}, {}");
    };
    ($feature:literal, $vector:ty, $register:ident, $name:ident, $assembly:literal) => {
        #[inline]
        #[target_feature(enable = $feature)]
        fn $name(values: $vector, counts: $vector) -> $vector {
            let shifted;
            // SAFETY: the instruction is part of the feature, and only sets its output.
            unsafe {
                core::arch::asm!(
                    $assembly, lateout($register) shifted, in($register) values, in($register) counts,
                    options(pure, nomem, nostack, preserves_flags),
                );
            }
            shifted
        }
    };
}
pub(super) use shifts_by_lane;
shifts_by_lane!("avx2", __m256i, ymm_reg);

#[inline(always)]
pub fn prefetch(address: *const u8) {
    #[allow(unused_unsafe, reason = "Rust 1.89 asks for it")]
    unsafe {
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
}

/// Keeps a constant from the compiler, which would turn the instruction that uses it into shuffles.
#[inline]
#[target_feature(enable = "avx")]
fn hide(mut vector: __m256i) -> __m256i {
    // SAFETY: the assembly is empty.
    unsafe {
        asm!("/* {} */", inout(ymm_reg) vector, options(pure, nomem, nostack, preserves_flags))
    };
    vector
}

impl Vector for Ymm {
    binary_steps! {
        add: 8 => _mm256_add_epi8, 16 => _mm256_add_epi16, 32 => _mm256_add_epi32;
        sub: 8 => _mm256_sub_epi8, 16 => _mm256_sub_epi16, 32 => _mm256_sub_epi32;
        min: 8 => _mm256_min_epu8, 16 => _mm256_min_epu16, 32 => _mm256_min_epu32;
        max: 8 => _mm256_max_epu8, 16 => _mm256_max_epu16, 32 => _mm256_max_epu32;
        saturating_add: 8 => _mm256_adds_epu8, 16 => _mm256_adds_epu16;
        saturating_sub: 8 => _mm256_subs_epu8, 16 => _mm256_subs_epu16;
        mul: 16 => _mm256_mullo_epi16, 32 => _mm256_mullo_epi32;
        eq: 8 => _mm256_cmpeq_epi8, 16 => _mm256_cmpeq_epi16, 32 => _mm256_cmpeq_epi32;
        gt: 8 => _mm256_cmpgt_epi8, 16 => _mm256_cmpgt_epi16, 32 => _mm256_cmpgt_epi32;
        narrow_signed: 16 => _mm256_packs_epi16, 32 => _mm256_packs_epi32;
        narrow_unsigned: 16 => _mm256_packus_epi16, 32 => _mm256_packus_epi32;
    }

    binary_steps! {
        shl_each = shl_each;
        shr_each = shr_each;
        dot_words = _mm256_madd_epi16;
        shuffle = _mm256_shuffle_epi8;
        float_add = _mm256_add_ps;
        float_mul = _mm256_mul_ps;
        float_div = _mm256_div_ps;
    }

    shifts! {
        shl: _mm256_sll_epi16, _mm256_sll_epi32;
        shr: _mm256_srl_epi16, _mm256_srl_epi32;
        shr_signed: _mm256_sra_epi16, _mm256_sra_epi32;
    }

    #[inline]
    fn splat<const BITS: u32>(value: u32) -> Self {
        Self(unsafe {
            match BITS {
                8 => _mm256_set1_epi8(value as i8),
                16 => _mm256_set1_epi16(value as i16),
                _ => _mm256_set1_epi32(value as i32),
            }
        })
    }

    /// There are too few registers, and loading them again beats spilling others.
    #[inline(always)]
    fn load_for_row(floats: &[f32]) -> [Self; 8] {
        let mut offset = 0_usize;
        // SAFETY: the assembly is empty, so the offset stays 0.
        let floats = unsafe {
            asm!("/* {} */", inout(reg) offset, options(nomem, nostack, preserves_flags));
            core::slice::from_raw_parts(floats.as_ptr().add(offset), floats.len())
        };
        read(floats)
    }

    #[inline(always)]
    fn split_bf16s(self) -> [Self; 2] {
        [self.shl::<32>(16), self & Self(unsafe { hide(Self::splat::<32>(0xFFFF_0000).0) })]
    }

    #[inline(always)]
    fn load_quads(bytes: &[u8], stride: usize) -> Self {
        Self::of_quads([read(bytes), read(&bytes[stride..])])
    }

    #[inline(always)]
    fn store_quads(self, bytes: &mut [u8], stride: usize) {
        let [low, high] = self.quads();
        write(low, bytes);
        write(high, &mut bytes[stride..]);
    }

    #[inline(always)]
    fn prefetch(address: *const u8) {
        prefetch(address);
    }

    #[inline(always)]
    fn add_byte_products(self, magnitudes: Self, signed: Self) -> Self {
        let pairs = Self(unsafe { _mm256_maddubs_epi16(magnitudes.0, signed.0) });
        self.add::<32>(pairs.dot_words(Self::splat::<16>(1)))
    }

    #[inline(always)]
    fn select<const BITS: u32>(self, if_set: Self, if_clear: Self) -> Self {
        unsafe {
            if BITS == 32 {
                Self::of_floats(_mm256_blendv_ps(if_clear.floats(), if_set.floats(), self.floats()))
            } else {
                Self(_mm256_blendv_epi8(if_clear.0, if_set.0, self.0))
            }
        }
    }

    #[inline(always)]
    fn any(self) -> bool {
        let mut bits = unsafe { _mm256_movemask_epi8(self.0) };
        // SAFETY: the assembly is empty. It keeps the compiler from a slower instruction.
        unsafe {
            asm!("/* {:e} */", inout(reg) bits, options(pure, nomem, nostack, preserves_flags))
        };
        bits != 0
    }

    #[inline]
    fn is_nonzero(self) -> bool {
        unsafe { _mm256_testz_si256(self.0, self.0) == 0 }
    }

    #[inline(always)]
    fn zip<const BITS: u32>(self, Self(other): Self) -> [Self; 2] {
        let [low, high] = unsafe {
            if BITS == 8 {
                [_mm256_unpacklo_epi8(self.0, other), _mm256_unpackhi_epi8(self.0, other)]
            } else {
                [_mm256_unpacklo_epi16(self.0, other), _mm256_unpackhi_epi16(self.0, other)]
            }
        };
        [Self(low), Self(high)]
    }

    #[inline(always)]
    fn unzip(self, other: Self) -> [Self; 2] {
        let (a, b) = (self.floats(), other.floats());
        unsafe {
            let by_quads = [
                _mm256_shuffle_ps::<0b10_00_10_00>(a, b),
                _mm256_shuffle_ps::<0b11_01_11_01>(a, b),
            ];
            each!(2, |i| Self(_mm256_permute4x64_epi64::<MIDDLE_SWAPPED>(
                Self::of_floats(by_quads[i]).0
            )))
        }
    }

    #[inline(always)]
    fn permute(self, indices: Self) -> Self {
        Self(unsafe { _mm256_permutevar8x32_epi32(self.0, hide(indices.0)) })
    }

    #[inline(always)]
    fn store_nibbles(self, bytes: &mut [u8]) {
        let order = read(&[0_u8, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15]);
        unsafe {
            let [even, odd] = Self(_mm256_maddubs_epi16(self.0, _mm256_set1_epi16(0x1001))).quads();
            write(_mm_shuffle_epi8(_mm_packus_epi16(even, odd), order), bytes);
        }
    }

    #[inline(always)]
    fn mul_add(self, by: Self, addend: Self) -> Self {
        Self::of_floats(unsafe { _mm256_fmadd_ps(self.floats(), by.floats(), addend.floats()) })
    }

    #[inline(always)]
    fn either_is_nan(self, other: Self) -> Self {
        Self::of_floats(unsafe { _mm256_cmp_ps::<_CMP_UNORD_Q>(self.floats(), other.floats()) })
    }

    #[inline(always)]
    fn to_floats(self) -> Self {
        Self::of_floats(unsafe { _mm256_cvtepi32_ps(self.0) })
    }

    #[inline(always)]
    fn widen_f16(self) -> [Self; 2] {
        each!(2, |i| Self::of_floats(unsafe { _mm256_cvtph_ps(self.quads()[i]) }))
    }

    #[inline(always)]
    fn narrow_to_f16(floats: [Self; 2]) -> Self {
        const NEAREST: i32 = _MM_FROUND_TO_NEAREST_INT;
        Self::of_quads(each!(2, |i| unsafe { _mm256_cvtps_ph::<NEAREST>(floats[i].floats()) }))
    }

    #[inline(always)]
    fn widen_to_f64(self) -> [Self; 2] {
        each!(2, |i| Self(unsafe {
            _mm256_castpd_si256(_mm256_cvtps_pd(_mm_castsi128_ps(self.quads()[i])))
        }))
    }

    #[inline(always)]
    fn narrow_f64(doubles: [Self; 2]) -> Self {
        unsafe {
            let exact = each!(2, |i| _mm256_castsi256_pd(doubles[i].0));
            let nearest = Self::of_quads(each!(2, |i| _mm_castps_si128(_mm256_cvtpd_ps(exact[i]))));
            let rounded = nearest.widen_to_f64();
            let [[went_up, went_down], [next_up, next_down]] = each!(2, |i| {
                let from = _mm256_andnot_pd(_mm256_set1_pd(-0.0), exact[i]);
                let to = _mm256_andnot_pd(_mm256_set1_pd(-0.0), _mm256_castsi256_pd(rounded[i].0));
                let masks =
                    [_mm256_cmp_pd::<_CMP_GT_OQ>(to, from), _mm256_cmp_pd::<_CMP_LT_OQ>(to, from)];
                each!(2, |j| Self(_mm256_castpd_si256(masks[j])))
            });
            let (went_up, went_down) = (went_up.unzip(next_up)[0], went_down.unzip(next_down)[0]);
            // A mask is -1, so adding it truncates.
            nearest.add::<32>(went_up) | (went_up | went_down).shr::<32>(31)
        }
    }
}
