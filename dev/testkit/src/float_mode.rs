//! Sets the CPU's floating-point mode, as another library in a user's process might.
//!
//! With `PICOFLOAT_TEST_FLUSH` set, a test program starts with subnormals flushed, and every thread
//! inherits that. A test's own float arithmetic then belongs in [`FloatMode::DEFAULT`].

#![allow(unsafe_code, reason = "the control register, and a constructor")]

use std::hint::black_box;

/// A value of MXCSR or FPCR. On other CPUs there is only the default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatMode(u32);

impl FloatMode {
    /// What Rust assumes.
    pub const DEFAULT: Self = Self::of(0, 0);
    /// What `-ffast-math` sets: subnormal operands and results are zero.
    pub const FLUSH: Self = Self::of(0x8040, 1 << 24);
    /// Both halves of flushing, and on x86-64 each alone.
    pub const FLUSHING: [Self; 3] =
        [Self::FLUSH, Self::of(0x8000, 1 << 24), Self::of(0x40, 1 << 24)];
    /// Rounding down, up and toward zero.
    pub const DIRECTED: [Self; 3] =
        [Self::of(0x2000, 2 << 22), Self::of(0x4000, 1 << 22), Self::of(0x6000, 3 << 22)];

    const fn of(mxcsr: u32, fpcr: u32) -> Self {
        Self(if cfg!(target_arch = "x86_64") { 0x1F80 | mxcsr } else { fpcr })
    }

    /// Does `work` in this mode, and checks that it leaves the mode alone.
    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        let before = self.enter();
        let result = black_box(black_box(work)());
        let after = before.enter();
        assert_eq!(after, self, "the floating-point mode has changed");
        result
    }

    /// Sets this mode, and returns the one before.
    pub fn enter(self) -> Self {
        #[cfg(target_arch = "x86_64")]
        {
            let mut before = 0_u32;
            // SAFETY: not by Rust's rules, which is the point: this is the fault under test.
            unsafe {
                std::arch::asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &mut before, in(reg) &self.0);
            }
            const EXCEPTION_FLAGS: u32 = 0x3F;
            Self(before & !EXCEPTION_FLAGS)
        }
        #[cfg(target_arch = "aarch64")]
        {
            let before: u64;
            // SAFETY: not by Rust's rules, which is the point: this is the fault under test.
            unsafe {
                std::arch::asm!("mrs {}, fpcr", "msr fpcr, {}", out(reg) before, in(reg) u64::from(self.0));
            }
            Self(before as u32)
        }
        #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
        self
    }
}

/// The CPU's own `value as f64`, which keeps a subnormal even in a test that flushes them.
pub fn widen(value: f32) -> f64 {
    if value.is_subnormal() { FloatMode::DEFAULT.run(|| value.into()) } else { value.into() }
}

/// Runs before `main`, as the constructor of a library built with `-ffast-math` does.
#[cfg(target_os = "linux")]
#[used]
#[unsafe(link_section = ".init_array")]
static FLUSH_AT_START: extern "C" fn() = {
    extern "C" fn flush_if_asked() {
        if std::env::var_os("PICOFLOAT_TEST_FLUSH").is_some() {
            FloatMode::FLUSH.enter();
            assert_eq!((black_box(f32::MIN_POSITIVE) / 2.0).to_bits(), 0);
            println!("subnormals are flushed");
        }
    }
    flush_if_asked
};
