//! Runs the bulk kernels in the CPU's default floating-point mode, whatever the thread's is.
//!
//! Any library in the process can set flush-to-zero, denormals-are-zero or another rounding
//! direction, and one built with `-ffast-math` does so just by being loaded. picofloat-files uses
//! this too, but it is not part of the public API.

#![allow(unsafe_code, reason = "the vector kernels' control register")]

pub(crate) use control::is_seen_to_round_to_nearest;

/// Whether this target's mode is out of the program's hands. Firmware sets its own.
pub(crate) const MAY_FLUSH: bool = cfg!(any(target_arch = "x86_64", target_arch = "aarch64"));

/// Does `work` in the default mode, and puts the thread's mode back.
///
/// The compiler takes float arithmetic for pure, and would move it across a change of mode. So each
/// change is given a pointer, to the work's inputs or to its result, that it is assumed to use.
#[inline(always)]
pub fn in_default_mode<R>(work: impl FnOnce() -> R) -> R {
    as_in_default_mode(false, work)
}

/// [`in_default_mode`], sooner for work that gives the same results if subnormals are flushed.
#[inline(always)]
pub(crate) fn as_in_default_mode<R>(is_flush_proof: bool, mut work: impl FnOnce() -> R) -> R {
    let is_safe = is_flush_proof && control::is_seen_to_round_to_nearest();
    let mut foreign = RestoreOnPanic(if is_safe { None } else { control::foreign_mode() });
    if foreign.0.is_some() {
        control::set(control::DEFAULT, &mut work);
    }
    let mut result = work();
    if let Some(mode) = foreign.0.take() {
        control::set(mode, &mut result);
    }
    result
}

/// Some work calls the user's code.
struct RestoreOnPanic(Option<u32>);

impl Drop for RestoreOnPanic {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(mode) = self.0 {
            control::set(mode, self);
        }
    }
}

#[cfg(all(target_arch = "x86_64", target_feature = "sse2", not(miri)))]
mod control {
    use core::arch::asm;

    /// MXCSR with every exception masked.
    pub const DEFAULT: u32 = 0x1F80;
    const EXCEPTION_FLAGS: u32 = 0x3F;

    /// Reading MXCSR takes AMD's cores longer than converting a hundred values, so this tries the
    /// rounding instead: only to nearest do 1.5 and 2.5 give the same integer.
    #[inline(always)]
    pub fn is_seen_to_round_to_nearest() -> bool {
        let (low, high): (u32, u32);
        // SAFETY: this only writes its outputs.
        unsafe {
            asm!(
                "cvtss2si {:e}, {}", "cvtss2si {:e}, {}",
                out(reg) low, in(xmm_reg) 1.5_f32, out(reg) high, in(xmm_reg) 2.5_f32,
                options(nomem, nostack, preserves_flags),
            );
        }
        low == high
    }

    #[inline(always)]
    pub fn foreign_mode() -> Option<u32> {
        let mut mode = 0;
        // SAFETY: this only writes `mode`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut mode, options(nostack, preserves_flags)) };
        (mode & !EXCEPTION_FLAGS != DEFAULT).then_some(mode)
    }

    #[inline(always)]
    pub fn set<T>(mode: u32, data: *mut T) {
        // SAFETY: the mode is the one that Rust assumes, or the one that the caller was in already.
        unsafe { asm!("ldmxcsr [{}] /* {} */", in(reg) &mode, in(reg) data, options(nostack)) };
    }
}

#[cfg(all(target_arch = "aarch64", target_feature = "neon", not(miri)))]
mod control {
    use core::arch::asm;

    /// FPCR with no bit set. Its high word is reserved.
    pub const DEFAULT: u32 = 0;

    /// FPCR is quick to read, and has bits that change NaNs too.
    #[inline(always)]
    pub fn is_seen_to_round_to_nearest() -> bool {
        foreign_mode().is_none()
    }

    #[inline(always)]
    pub fn foreign_mode() -> Option<u32> {
        let mode: u32;
        // SAFETY: this only writes `mode`.
        unsafe { asm!("mrs {:x}, fpcr", out(reg) mode, options(nomem, nostack, preserves_flags)) };
        (mode != DEFAULT).then_some(mode)
    }

    #[inline(always)]
    pub fn set<T>(mode: u32, data: *mut T) {
        // SAFETY: the mode is the one that Rust assumes, or the one that the caller was in already.
        unsafe {
            asm!("msr fpcr, {} /* {} */", in(reg) u64::from(mode), in(reg) data, options(nostack))
        };
    }
}

#[cfg(any(
    not(any(
        all(target_arch = "x86_64", target_feature = "sse2"),
        all(target_arch = "aarch64", target_feature = "neon")
    )),
    miri
))]
mod control {
    pub const DEFAULT: u32 = 0;

    #[inline(always)]
    pub fn is_seen_to_round_to_nearest() -> bool {
        true
    }

    #[inline(always)]
    pub fn foreign_mode() -> Option<u32> {
        None
    }

    #[inline(always)]
    pub fn set<T>(_: u32, _: *mut T) {}
}
