//! The steps on AVX-512 F, BW, DQ and VL, and on its extensions.
//!
//! A mask is a whole vector here too. The compiler keeps it in a mask register.

#![expect(
    clippy::undocumented_unsafe_blocks,
    reason = "each block calls intrinsics, and only the `run` functions name the type that has them"
)]

use core::arch::x86_64::*;

use super::avx2::{prefetch, shifts, shifts_by_lane};
use super::vector::{NibbleValues, add_split_products, look_up_by_quads, read, write};
use super::{Kernel, PlainData, Vector};

#[target_feature(enable = "avx512bw,avx512dq,avx512vl")]
pub fn run<K: Kernel>(kernel: K) -> K::Output {
    kernel.run::<Zmm<false, false>>()
}

#[target_feature(enable = "avx512bw,avx512dq,avx512vl,avx512vbmi,avx512vnni")]
pub fn run_vbmi<K: Kernel>(kernel: K) -> K::Output {
    kernel.run::<Zmm<true, false>>()
}

#[target_feature(enable = "avx512bw,avx512dq,avx512vl,avx512vbmi,avx512vnni,avx512bf16")]
pub fn run_bf16<K: Kernel>(kernel: K) -> K::Output {
    kernel.run::<Zmm<true, true>>()
}

/// `VBMI` stands for VNNI too.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Zmm<const VBMI: bool, const BF16: bool>(__m512i);

// SAFETY: it is a vector of numbers.
unsafe impl<const VBMI: bool, const BF16: bool> PlainData for Zmm<VBMI, BF16> {}
plain_data!(__m256i, __m512i, __m512bh);
bit_operators!(
    [const VBMI: bool, const BF16: bool] Zmm<VBMI, BF16>:
    _mm512_and_si512, _mm512_or_si512, _mm512_xor_si512
);
shifts_by_lane!("avx512f", __m512i, zmm_reg);

impl<const VBMI: bool, const BF16: bool> Zmm<VBMI, BF16> {
    #[inline]
    fn of_floats(floats: __m512) -> Self {
        Self(unsafe { _mm512_castps_si512(floats) })
    }

    #[inline]
    fn floats(self) -> __m512 {
        unsafe { _mm512_castsi512_ps(self.0) }
    }

    #[inline(always)]
    fn of_halves([low, high]: [__m256i; 2]) -> Self {
        Self(unsafe { _mm512_inserti64x4::<1>(_mm512_castsi256_si512(low), high) })
    }

    #[inline(always)]
    fn halves(self) -> [__m256i; 2] {
        unsafe { [_mm512_castsi512_si256(self.0), _mm512_extracti64x4_epi64::<1>(self.0)] }
    }
}

impl<const VBMI: bool, const BF16: bool> Vector for Zmm<VBMI, BF16> {
    const BYTE_TABLE: usize = if VBMI { 256 } else { 16 };
    const HAS_WORD_TABLES: bool = true;

    binary_steps! {
        add: 8 => _mm512_add_epi8, 16 => _mm512_add_epi16, 32 => _mm512_add_epi32;
        sub: 8 => _mm512_sub_epi8, 16 => _mm512_sub_epi16, 32 => _mm512_sub_epi32;
        min: 8 => _mm512_min_epu8, 16 => _mm512_min_epu16, 32 => _mm512_min_epu32;
        max: 8 => _mm512_max_epu8, 16 => _mm512_max_epu16, 32 => _mm512_max_epu32;
        saturating_add: 8 => _mm512_adds_epu8, 16 => _mm512_adds_epu16;
        saturating_sub: 8 => _mm512_subs_epu8, 16 => _mm512_subs_epu16;
        mul: 16 => _mm512_mullo_epi16, 32 => _mm512_mullo_epi32;
        eq: 8 => _mm512_cmpeq_epi8_mask then _mm512_movm_epi8,
            16 => _mm512_cmpeq_epi16_mask then _mm512_movm_epi16,
            32 => _mm512_cmpeq_epi32_mask then _mm512_movm_epi32;
        gt: 8 => _mm512_cmpgt_epi8_mask then _mm512_movm_epi8,
            16 => _mm512_cmpgt_epi16_mask then _mm512_movm_epi16,
            32 => _mm512_cmpgt_epi32_mask then _mm512_movm_epi32;
        narrow_signed: 16 => _mm512_packs_epi16, 32 => _mm512_packs_epi32;
        narrow_unsigned: 16 => _mm512_packus_epi16, 32 => _mm512_packus_epi32;
    }

    binary_steps! {
        shl_each = shl_each;
        shr_each = shr_each;
        dot_words = _mm512_madd_epi16;
        shuffle = _mm512_shuffle_epi8;
        float_add = _mm512_add_ps;
        float_mul = _mm512_mul_ps;
        float_div = _mm512_div_ps;
    }

    shifts! {
        shl: _mm512_sll_epi16, _mm512_sll_epi32;
        shr: _mm512_srl_epi16, _mm512_srl_epi32;
        shr_signed: _mm512_sra_epi16, _mm512_sra_epi32;
    }

    #[inline]
    fn splat<const BITS: u32>(value: u32) -> Self {
        Self(unsafe {
            match BITS {
                8 => _mm512_set1_epi8(value as i8),
                16 => _mm512_set1_epi16(value as i16),
                _ => _mm512_set1_epi32(value as i32),
            }
        })
    }

    #[inline(always)]
    fn load_partial(bytes: &[u8]) -> Self {
        let present = !u64::MAX.unbounded_shl(bytes.len().min(64) as u32);
        // SAFETY: the mask selects only bytes of the slice, and no others are touched.
        Self(unsafe { _mm512_maskz_loadu_epi8(present, bytes.as_ptr().cast()) })
    }

    #[inline(always)]
    fn load_quads(bytes: &[u8], stride: usize) -> Self {
        let [a, b, c, d] = each!(4, |quad| read(&bytes[quad * stride..]));
        Self::of_halves(unsafe { [_mm256_setr_m128i(a, b), _mm256_setr_m128i(c, d)] })
    }

    #[inline(always)]
    fn store_quads(self, bytes: &mut [u8], stride: usize) {
        let quads: [__m128i; 4] = read(&[self]);
        each!(4, |quad| write(quads[quad], &mut bytes[quad * stride..]));
    }

    #[inline(always)]
    fn prefetch(address: *const u8) {
        prefetch(address);
    }

    #[inline(always)]
    fn add_byte_products(self, magnitudes: Self, signed: Self) -> Self {
        if VBMI {
            return Self(unsafe { _mm512_dpbusd_epi32(self.0, magnitudes.0, signed.0) });
        }
        let pairs = Self(unsafe { _mm512_maddubs_epi16(magnitudes.0, signed.0) });
        self.add::<32>(pairs.dot_words(Self::splat::<16>(1)))
    }

    #[inline(always)]
    fn select<const BITS: u32>(self, Self(if_set): Self, Self(if_clear): Self) -> Self {
        Self(unsafe {
            match BITS {
                8 => _mm512_mask_blend_epi8(_mm512_movepi8_mask(self.0), if_clear, if_set),
                16 => _mm512_mask_blend_epi16(_mm512_movepi16_mask(self.0), if_clear, if_set),
                _ => _mm512_mask_blend_epi32(_mm512_movepi32_mask(self.0), if_clear, if_set),
            }
        })
    }

    #[inline(always)]
    fn any(self) -> bool {
        unsafe { _mm512_movepi32_mask(self.0) != 0 }
    }

    #[inline]
    fn is_nonzero(self) -> bool {
        unsafe { _mm512_test_epi8_mask(self.0, self.0) != 0 }
    }

    #[inline(always)]
    fn zip<const BITS: u32>(self, Self(other): Self) -> [Self; 2] {
        let [low, high] = unsafe {
            if BITS == 8 {
                [_mm512_unpacklo_epi8(self.0, other), _mm512_unpackhi_epi8(self.0, other)]
            } else {
                [_mm512_unpacklo_epi16(self.0, other), _mm512_unpackhi_epi16(self.0, other)]
            }
        };
        [Self(low), Self(high)]
    }

    #[inline(always)]
    fn unzip(self, other: Self) -> [Self; 2] {
        let even = Self::load(&[0_u32, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30]);
        let indices = [even, even | Self::splat::<32>(1)];
        each!(2, |i| Self(unsafe { _mm512_permutex2var_epi32(self.0, indices[i].0, other.0) }))
    }

    #[inline(always)]
    fn permute(self, indices: Self) -> Self {
        Self(unsafe { _mm512_permutexvar_epi32(indices.0, self.0) })
    }

    #[inline(always)]
    fn store_nibbles(self, bytes: &mut [u8]) {
        let pairs = Self(unsafe { _mm512_maddubs_epi16(self.0, _mm512_set1_epi16(0x1001)) });
        write(unsafe { _mm512_cvtepi16_epi8(pairs.in_order::<8>().0) }, bytes);
    }

    #[inline(always)]
    fn look_up(self, table: &[u8]) -> Self {
        assert!(table.len() <= Self::BYTE_TABLE);
        match table.len() {
            16 if !VBMI => look_up_by_quads(self, table),
            16 => Self(unsafe { _mm512_permutexvar_epi8(self.0, Self::load_quads(table, 0).0) }),
            64 => Self(unsafe { _mm512_permutexvar_epi8(self.0, read(table)) }),
            len => {
                let [first, last] = each!(2, |i| {
                    let half = &table[i * (len - 128)..];
                    Self(unsafe { _mm512_permutex2var_epi8(read(half), self.0, read(&half[64..])) })
                });
                if len == 128 { first } else { self.is_negative::<8>().select::<8>(last, first) }
            }
        }
    }

    #[inline(always)]
    fn look_up_words(self, table: &[u16; 64]) -> Self {
        Self(unsafe { _mm512_permutex2var_epi16(read(table), self.0, read(&table[32..])) })
    }

    #[inline(always)]
    fn look_up_nibbles(self, table: &NibbleValues) -> [Self; 8] {
        let values = Self::load(&table.floats);
        let [[a, b, c, d], [e, f, g, h]] = each!(2, |half| {
            each!(4, |nibble| values.permute(self.shr::<32>(4 * (4 * half + nibble) as u32)))
        });
        [a, b, c, d, e, f, g, h]
    }

    #[inline(always)]
    fn mul_add(self, by: Self, addend: Self) -> Self {
        Self::of_floats(unsafe { _mm512_fmadd_ps(self.floats(), by.floats(), addend.floats()) })
    }

    #[inline(always)]
    fn either_is_nan(self, other: Self) -> Self {
        Self(unsafe { _mm512_movm_epi32(_mm512_cmpunord_ps_mask(self.floats(), other.floats())) })
    }

    #[inline(always)]
    fn to_floats(self) -> Self {
        Self::of_floats(unsafe { _mm512_cvtepi32_ps(self.0) })
    }

    #[inline(always)]
    fn widen_f16(self) -> [Self; 2] {
        each!(2, |i| Self::of_floats(unsafe { _mm512_cvtph_ps(self.halves()[i]) }))
    }

    #[inline(always)]
    fn narrow_to_f16(floats: [Self; 2]) -> Self {
        const NEAREST: i32 = _MM_FROUND_TO_NEAREST_INT;
        Self::of_halves(each!(2, |i| unsafe { _mm512_cvtps_ph::<NEAREST>(floats[i].floats()) }))
    }

    #[inline(always)]
    fn widen_to_f64(self) -> [Self; 2] {
        each!(2, |i| Self(unsafe {
            _mm512_castpd_si512(_mm512_cvtps_pd(_mm256_castsi256_ps(self.halves()[i])))
        }))
    }

    #[inline(always)]
    fn narrow_f64(doubles: [Self; 2]) -> Self {
        const TRUNCATE: i32 = _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC;
        Self::of_halves(each!(2, |i| unsafe {
            let exact = _mm512_castsi512_pd(doubles[i].0);
            let truncated = _mm512_cvt_roundpd_ps::<TRUNCATE>(exact);
            let is_inexact = _mm512_cmp_pd_mask::<_CMP_NEQ_OQ>(_mm512_cvtps_pd(truncated), exact);
            let bits = _mm256_castps_si256(truncated);
            _mm256_mask_or_epi32(bits, is_inexact, bits, _mm256_set1_epi32(1))
        }))
    }

    #[inline(always)]
    fn add_bf16_products(self, a: Self, b: Self) -> Self {
        if !BF16 {
            return add_split_products(self, a, b);
        }
        Self::of_floats(unsafe { _mm512_dpbf16_ps(self.floats(), read(&[a]), read(&[b])) })
    }
}
