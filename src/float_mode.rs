//! Runs the bulk kernels in the CPU's default floating-point mode, whatever the thread's is.
//!
//! Any library in the process can set flush-to-zero, denormals-are-zero or another rounding
//! direction, and one built with `-ffast-math` does so just by being loaded. picofloat-files uses
//! this too, but it is not part of the public API.

#![allow(unsafe_code, reason = "the vector kernels' control register")]

/// Whether this target's mode is out of the program's hands. Firmware sets its own.
pub(crate) const MAY_FLUSH: bool = cfg!(any(target_arch = "x86_64", target_arch = "aarch64"));

/// Does `work` in the default mode, and puts the thread's mode back.
///
/// The compiler takes float arithmetic for pure, and would move it across a change of mode. So each
/// change is given a pointer, to the work's inputs or to its result, that it is assumed to use.
#[inline(always)]
pub fn in_default_mode<R>(mut work: impl FnOnce() -> R) -> R {
    let mut foreign = RestoreOnPanic(control::foreign_mode());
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
    pub fn foreign_mode() -> Option<u32> {
        None
    }

    #[inline(always)]
    pub fn set<T>(_: u32, _: *mut T) {}
}
