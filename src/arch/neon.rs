//! The steps on AArch64's NEON.

#![expect(
    clippy::undocumented_unsafe_blocks,
    reason = "each block calls intrinsics, which the build enables"
)]

use core::arch::aarch64::*;
use core::arch::asm;

use super::vector::{bytes_of_lanes, read};
use super::{Kernel, PlainData, Vector};

#[inline(never)]
pub fn run<K: Kernel>(kernel: K) -> K::Output {
    kernel.run::<Neon>()
}

#[derive(Clone, Copy)]
#[repr(transparent)]
struct Neon(uint8x16_t);

plain_data!(Neon, uint8x16_t, uint16x8_t, uint32x4_t, int8x16_t, int16x8_t, int32x4_t);
plain_data!(float32x4_t, float64x2_t);
bit_operators!([] Neon: vandq_u8, vorrq_u8, veorq_u8);

impl Neon {
    #[inline]
    fn of(vector: impl PlainData) -> Self {
        read(&[vector])
    }

    #[inline]
    fn lanes<T: PlainData>(self) -> T {
        read(&[self])
    }
}

/// Implements shifts by a count that is the same for every lane. A negative count shifts right.
macro_rules! shifts {
    ($($step:ident: $sign:literal, $by_16:ident, $by_32:ident;)*) => {$(
        #[inline]
        fn $step<const BITS: u32>(self, count: u32) -> Self {
            let counts = Self::splat::<BITS>(count.wrapping_mul($sign as u32));
            unsafe {
                match BITS {
                    16 => Self::of($by_16(self.lanes(), counts.lanes())),
                    _ => Self::of($by_32(self.lanes(), counts.lanes())),
                }
            }
        }
    )*};
}

impl Vector for Neon {
    binary_steps! {
        add: 8 => vaddq_u8, 16 => vaddq_u16, 32 => vaddq_u32;
        sub: 8 => vsubq_u8, 16 => vsubq_u16, 32 => vsubq_u32;
        min: 8 => vminq_u8, 16 => vminq_u16, 32 => vminq_u32;
        max: 8 => vmaxq_u8, 16 => vmaxq_u16, 32 => vmaxq_u32;
        saturating_add: 8 => vqaddq_u8, 16 => vqaddq_u16;
        saturating_sub: 8 => vqsubq_u8, 16 => vqsubq_u16;
        mul: 16 => vmulq_u16, 32 => vmulq_u32;
        eq: 8 => vceqq_u8, 16 => vceqq_u16, 32 => vceqq_u32;
        gt: 8 => vcgtq_s8, 16 => vcgtq_s16, 32 => vcgtq_s32;
    }

    binary_steps! {
        shuffle = vqtbl1q_u8;
        float_add = vaddq_f32;
        float_mul = vmulq_f32;
        float_div = vdivq_f32;
    }

    shifts! {
        shl: 1_i32, vshlq_u16, vshlq_u32;
        shr: -1_i32, vshlq_u16, vshlq_u32;
        shr_signed: -1_i32, vshlq_s16, vshlq_s32;
    }

    #[inline]
    fn splat<const BITS: u32>(value: u32) -> Self {
        unsafe {
            match BITS {
                8 => Self(vdupq_n_u8(value as u8)),
                16 => Self::of(vdupq_n_u16(value as u16)),
                _ => Self::of(vdupq_n_u32(value)),
            }
        }
    }

    /// The instruction reads only the low byte of a count.
    #[inline]
    fn shl_each(self, counts: Self) -> Self {
        let counts = counts.min::<32>(Self::splat::<32>(32));
        Self::of(unsafe { vshlq_u32(self.lanes(), counts.lanes()) })
    }

    #[inline]
    fn shr_each(self, counts: Self) -> Self {
        let counts = counts.min::<32>(Self::splat::<32>(32));
        Self::of(unsafe { vshlq_u32(self.lanes(), vnegq_s32(counts.lanes())) })
    }

    #[inline]
    fn dot_words(self, other: Self) -> Self {
        let (a, b) = (self.lanes(), other.lanes());
        Self::of(unsafe {
            vpaddq_s32(vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b))
        })
    }

    #[inline]
    fn add_byte_products(self, magnitudes: Self, signed: Self) -> Self {
        let (a, b) = (magnitudes.lanes(), signed.lanes());
        Self::of(unsafe {
            let pairs = vmlal_high_s8(vmull_s8(vget_low_s8(a), vget_low_s8(b)), a, b);
            vpadalq_s16(self.lanes(), pairs)
        })
    }

    #[inline]
    fn join_halves([a, b]: [Self; 2], shift: u32) -> Self {
        let (low, high) =
            unsafe { (vuzp1q_u16(a.lanes(), b.lanes()), vuzp2q_u16(a.lanes(), b.lanes())) };
        Self::of(low).add::<16>(Self::of(high).shr::<16>(shift))
    }

    #[inline]
    fn select<const BITS: u32>(self, if_set: Self, if_clear: Self) -> Self {
        Self(unsafe { vbslq_u8(self.0, if_set.0, if_clear.0) })
    }

    #[inline]
    fn any(self) -> bool {
        unsafe { vmaxvq_u32(self.lanes()) != 0 }
    }

    #[inline]
    fn narrow_signed<const BITS: u32>(self, other: Self) -> Self {
        unsafe {
            match BITS {
                16 => Self::of(vqmovn_high_s16(vqmovn_s16(self.lanes()), other.lanes())),
                _ => Self::of(vqmovn_high_s32(vqmovn_s32(self.lanes()), other.lanes())),
            }
        }
    }

    #[inline]
    fn narrow_unsigned<const BITS: u32>(self, other: Self) -> Self {
        unsafe {
            match BITS {
                16 => Self::of(vqmovun_high_s16(vqmovun_s16(self.lanes()), other.lanes())),
                _ => Self::of(vqmovun_high_s32(vqmovun_s32(self.lanes()), other.lanes())),
            }
        }
    }

    #[inline]
    fn is_nonzero(self) -> bool {
        self.any()
    }

    #[inline]
    fn zip<const BITS: u32>(self, other: Self) -> [Self; 2] {
        let (a, b) = (self.lanes(), other.lanes());
        unsafe {
            match BITS {
                8 => [Self(vzip1q_u8(self.0, other.0)), Self(vzip2q_u8(self.0, other.0))],
                _ => [Self::of(vzip1q_u16(a, b)), Self::of(vzip2q_u16(a, b))],
            }
        }
    }

    #[inline]
    fn unzip(self, other: Self) -> [Self; 2] {
        let (a, b) = (self.lanes(), other.lanes());
        unsafe { [Self::of(vuzp1q_u32(a, b)), Self::of(vuzp2q_u32(a, b))] }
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
        Self::of(unsafe { vfmaq_f32(addend.lanes(), self.lanes(), by.lanes()) })
    }

    #[inline]
    fn either_is_nan(self, other: Self) -> Self {
        Self::of(unsafe {
            // This maximum is NaN if either is.
            let larger = vmaxq_f32(self.lanes(), other.lanes());
            vmvnq_u32(vceqq_f32(larger, larger))
        })
    }

    #[inline]
    fn to_floats(self) -> Self {
        Self::of(unsafe { vcvtq_f32_s32(self.lanes()) })
    }

    // The intrinsics for f16 need a newer Rust than this crate does. The assembly only sets its outputs.

    #[inline]
    fn widen_f16(self) -> [Self; 2] {
        let (low, high);
        unsafe {
            asm!(
                "fcvtl {low:v}.4s, {halves:v}.4h",
                "fcvtl2 {high:v}.4s, {halves:v}.8h",
                low = out(vreg) low, high = lateout(vreg) high, halves = in(vreg) self.0,
                options(pure, nomem, nostack),
            );
        }
        [Self(low), Self(high)]
    }

    #[inline]
    fn narrow_to_f16([low, high]: [Self; 2]) -> Self {
        let halves;
        unsafe {
            asm!(
                "fcvtn {halves:v}.4h, {low:v}.4s",
                "fcvtn2 {halves:v}.8h, {high:v}.4s",
                halves = out(vreg) halves, low = in(vreg) low.0, high = in(vreg) high.0,
                options(pure, nomem, nostack),
            );
        }
        Self(halves)
    }

    #[inline]
    fn widen_to_f64(self) -> [Self; 2] {
        let floats = self.lanes();
        unsafe {
            [Self::of(vcvt_f64_f32(vget_low_f32(floats))), Self::of(vcvt_high_f64_f32(floats))]
        }
    }

    #[inline]
    fn narrow_f64([low, high]: [Self; 2]) -> Self {
        Self::of(unsafe { vcvtx_high_f32_f64(vcvtx_f32_f64(low.lanes()), high.lanes()) })
    }
}
