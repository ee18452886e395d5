//! Four values, to and from a vector of `f32`.

use core::arch::aarch64::*;
use core::arch::asm;

use super::{load, store};
use crate::slice::Float;
use crate::slice::float::Kind;

/// The first four values: exactly, or rounded to odd.
#[inline]
#[target_feature(enable = "neon")]
pub(super) fn read<F: Float>(values: &[F]) -> float32x4_t {
    match F::KIND {
        Kind::F64 => vcvtx_high_f32_f64(vcvtx_f32_f64(load(values)), load(&values[2..])),
        Kind::F32 => load(values),
        Kind::F16 => from_f16(load(values)),
        Kind::Bf16 => vreinterpretq_f32_u32(vshll_n_u16::<16>(load(values))),
    }
}

/// Writes four values, none of them NaN: exactly, or the nearest with ties to even.
#[inline]
#[target_feature(enable = "neon")]
pub(super) fn write<F: Float>(singles: float32x4_t, values: &mut [F]) {
    match F::KIND {
        Kind::F64 => {
            store([vcvt_f64_f32(vget_low_f32(singles)), vcvt_high_f64_f32(singles)], values)
        }
        Kind::F32 => store(singles, values),
        Kind::F16 => store(to_f16(singles), values),
        Kind::Bf16 => {
            let bits = vreinterpretq_u32_f32(singles);
            let parity = vandq_u32(vshrq_n_u32::<16>(bits), vdupq_n_u32(1));
            store(vaddhn_u32(bits, vaddq_u32(parity, vdupq_n_u32(0x7FFF))), values);
        }
    }
}

// The intrinsics for these two instructions need a newer Rust than this crate does.

#[inline]
#[target_feature(enable = "neon")]
fn from_f16(halves: uint16x4_t) -> float32x4_t {
    let singles;
    // SAFETY: the instruction is part of NEON, and only changes its output.
    unsafe {
        asm!("fcvtl {:v}.4s, {:v}.4h", lateout(vreg) singles, in(vreg) halves, options(pure, nomem, nostack));
    }
    singles
}

#[inline]
#[target_feature(enable = "neon")]
fn to_f16(singles: float32x4_t) -> uint16x4_t {
    let halves;
    // SAFETY: the instruction is part of NEON, and only changes its output.
    unsafe {
        asm!("fcvtn {:v}.4h, {:v}.4s", lateout(vreg) halves, in(vreg) singles, options(pure, nomem, nostack));
    }
    halves
}
