//! The steps on WebAssembly's simd128. What it has no instruction for is done lane by lane.

use core::arch::wasm32::*;

use super::vector::{bytes_of_lanes, read};
use super::{Kernel, PlainData, Vector};
use crate::{narrow, shared};

#[inline(never)]
pub fn run<K: Kernel>(kernel: K) -> K::Output {
    kernel.run::<Simd128>()
}

#[derive(Clone, Copy)]
#[repr(transparent)]
struct Simd128(v128);

plain_data!(Simd128);
bit_operators!([] Simd128: v128_and, v128_or, v128_xor);

impl Simd128 {
    #[inline]
    fn lanes<T: PlainData, const N: usize>(vectors: &[Self]) -> [T; N] {
        read(vectors)
    }

    #[inline]
    fn shift_each(self, counts: Self, shift: impl Fn(u32, u32) -> u32) -> Self {
        let [values, counts]: [[u32; 4]; 2] = Self::lanes(&[self, counts]);
        Self::load(&each!(4, |i| shift(values[i], counts[i])))
    }
}

/// Implements shifts by a count that is the same for every lane.
macro_rules! shifts {
    ($($step:ident: $by_16:ident, $by_32:ident;)*) => {$(
        #[inline]
        fn $step<const BITS: u32>(self, count: u32) -> Self {
            Self(if BITS == 16 { $by_16(self.0, count) } else { $by_32(self.0, count) })
        }
    )*};
}

impl Vector for Simd128 {
    const HAS_F16: bool = false;
    const KEEPS_NANS: bool = false;

    binary_steps! {
        add: 8 => u8x16_add, 16 => u16x8_add, 32 => u32x4_add;
        sub: 8 => u8x16_sub, 16 => u16x8_sub, 32 => u32x4_sub;
        min: 8 => u8x16_min, 16 => u16x8_min, 32 => u32x4_min;
        max: 8 => u8x16_max, 16 => u16x8_max, 32 => u32x4_max;
        saturating_add: 8 => u8x16_add_sat, 16 => u16x8_add_sat;
        saturating_sub: 8 => u8x16_sub_sat, 16 => u16x8_sub_sat;
        mul: 16 => u16x8_mul, 32 => u32x4_mul;
        eq: 8 => u8x16_eq, 16 => u16x8_eq, 32 => u32x4_eq;
        gt: 8 => i8x16_gt, 16 => i16x8_gt, 32 => i32x4_gt;
        narrow_signed: 16 => i8x16_narrow_i16x8, 32 => i16x8_narrow_i32x4;
        narrow_unsigned: 16 => u8x16_narrow_i16x8, 32 => u16x8_narrow_i32x4;
    }

    binary_steps! {
        dot_words = i32x4_dot_i16x8;
        shuffle = u8x16_swizzle;
        float_add = f32x4_add;
        float_mul = f32x4_mul;
        float_div = f32x4_div;
    }

    shifts! {
        shl: u16x8_shl, u32x4_shl;
        shr: u16x8_shr, u32x4_shr;
        shr_signed: i16x8_shr, i32x4_shr;
    }

    #[inline]
    fn splat<const BITS: u32>(value: u32) -> Self {
        Self(match BITS {
            8 => u8x16_splat(value as u8),
            16 => u16x8_splat(value as u16),
            _ => u32x4_splat(value),
        })
    }

    #[inline]
    fn shl_each(self, counts: Self) -> Self {
        self.shift_each(counts, u32::wrapping_shl) & counts.shr::<32>(5).eq::<32>(Self::zero())
    }

    #[inline]
    fn shr_each(self, counts: Self) -> Self {
        self.shift_each(counts, u32::wrapping_shr) & counts.shr::<32>(5).eq::<32>(Self::zero())
    }

    #[inline]
    fn add_byte_products(self, Self(a): Self, Self(b): Self) -> Self {
        let pairs = i16x8_add(i16x8_extmul_low_i8x16(a, b), i16x8_extmul_high_i8x16(a, b));
        self.add::<32>(Self(i32x4_extadd_pairwise_i16x8(pairs)))
    }

    #[inline]
    fn select<const BITS: u32>(self, if_set: Self, if_clear: Self) -> Self {
        Self(v128_bitselect(if_set.0, if_clear.0, self.0))
    }

    #[inline]
    fn any(self) -> bool {
        v128_any_true(self.0)
    }

    #[inline]
    fn is_nonzero(self) -> bool {
        v128_any_true(self.0)
    }

    #[inline]
    fn zip<const BITS: u32>(self, Self(b): Self) -> [Self; 2] {
        let Self(a) = self;
        let [low, high] = match BITS {
            8 => [
                u8x16_shuffle::<0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23>(a, b),
                u8x16_shuffle::<8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31>(a, b),
            ],
            _ => [
                u16x8_shuffle::<0, 8, 1, 9, 2, 10, 3, 11>(a, b),
                u16x8_shuffle::<4, 12, 5, 13, 6, 14, 7, 15>(a, b),
            ],
        };
        [Self(low), Self(high)]
    }

    #[inline]
    fn unzip(self, Self(b): Self) -> [Self; 2] {
        [Self(u32x4_shuffle::<0, 2, 4, 6>(self.0, b)), Self(u32x4_shuffle::<1, 3, 5, 7>(self.0, b))]
    }

    #[inline]
    fn permute(self, indices: Self) -> Self {
        self.shuffle(bytes_of_lanes(indices))
    }

    #[inline]
    fn look_up_window(self, table: &[u8; 16]) -> Self {
        Self::repeat(table).shuffle(self)
    }

    #[inline]
    fn mul_add(self, by: Self, addend: Self) -> Self {
        self.float_mul(by).float_add(addend)
    }

    #[inline]
    fn either_is_nan(self, other: Self) -> Self {
        Self(v128_or(f32x4_ne(self.0, self.0), f32x4_ne(other.0, other.0)))
    }

    #[inline]
    fn to_floats(self) -> Self {
        Self(f32x4_convert_i32x4(self.0))
    }

    #[inline]
    fn widen_f16(self) -> [Self; 2] {
        read(&Self::lanes::<u16, 8>(&[self]).map(shared::shared_impl_from_f16))
    }

    #[inline]
    fn narrow_to_f16(floats: [Self; 2]) -> Self {
        read(&Self::lanes::<u32, 8>(&floats).map(shared::shared_impl_to_f16))
    }

    /// The instruction need not keep a NaN's payload.
    #[inline]
    fn widen_to_f64(self) -> [Self; 2] {
        read(&Self::lanes::<f32, 4>(&[self]).map(narrow::to_f64))
    }

    #[inline]
    fn narrow_f64(doubles: [Self; 2]) -> Self {
        read(&Self::lanes::<f64, 4>(&doubles).map(narrow::from_f64))
    }
}
