//! Which instruction set runs.

use super::{Kernel, Vector};

const IS_X86_64: bool = cfg!(all(target_arch = "x86_64", target_feature = "sse2"));
const HAS_NEON: bool =
    cfg!(all(target_arch = "aarch64", target_endian = "little", target_feature = "neon"));
const HAS_SIMD128: bool = cfg!(all(target_arch = "wasm32", target_feature = "simd128"));

/// Whether the target has kernels. Where it has none, they cost no code and no memory.
pub const HAS_VECTORS: bool = IS_X86_64 || HAS_NEON || HAS_SIMD128;

/// Whether an x86-64 CPU has these features: at run time, or without `std` by the build's flags.
macro_rules! has {
    ($($feature:tt),*) => {{
        #[cfg(all(feature = "std", target_arch = "x86_64"))]
        let present = $(std::is_x86_feature_detected!($feature))&&*;
        #[cfg(not(all(feature = "std", target_arch = "x86_64")))]
        let present = cfg!(all($(target_feature = $feature),*));
        present
    }};
}

/// An instruction set. Tests and benchmarks reach this, but it is not part of the public API.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// One value at a time.
    Portable,
    /// With FMA and F16C.
    Avx2,
    /// F, BW, DQ and VL.
    Avx512,
    /// With VBMI and VNNI.
    Avx512Vbmi,
    /// With those and BF16.
    Avx512Bf16,
    /// AArch64's.
    Neon,
    /// WebAssembly's.
    Simd128,
}

#[cfg(feature = "std")]
std::thread_local! {
    /// Detected on first use, unless a test has forced it.
    static LEVEL: core::cell::Cell<Option<Level>> = const { core::cell::Cell::new(None) };
}

impl Level {
    /// The levels that are compiled for this target, slowest first.
    pub const ALL: &[Self] = if IS_X86_64 {
        &[Self::Portable, Self::Avx2, Self::Avx512, Self::Avx512Vbmi, Self::Avx512Bf16]
    } else if HAS_NEON {
        &[Self::Portable, Self::Neon]
    } else if HAS_SIMD128 {
        &[Self::Portable, Self::Simd128]
    } else {
        &[Self::Portable]
    };

    /// Whether this machine can run it.
    pub fn is_available(self) -> bool {
        match self {
            Self::Portable => true,
            Self::Avx2 => IS_X86_64 && has!("avx2", "fma", "f16c"),
            Self::Avx512 => {
                Self::Avx2.is_available() && has!("avx512f", "avx512bw", "avx512dq", "avx512vl")
            }
            Self::Avx512Vbmi => Self::Avx512.is_available() && has!("avx512vbmi", "avx512vnni"),
            Self::Avx512Bf16 => Self::Avx512Vbmi.is_available() && has!("avx512bf16"),
            Self::Neon => HAS_NEON,
            Self::Simd128 => HAS_SIMD128,
        }
    }

    /// Does `work` with the calling thread held to this level.
    ///
    /// # Panics
    ///
    /// If the level is not available.
    #[cfg(feature = "std")]
    pub fn force<R>(self, work: impl FnOnce() -> R) -> R {
        assert!(self.is_available(), "this machine lacks {self:?}");
        let before = LEVEL.replace(Some(self));
        let result = work();
        LEVEL.set(before);
        result
    }

    /// Does `work` at each level that this machine has.
    #[cfg(feature = "std")]
    pub fn force_each(mut work: impl FnMut()) {
        Self::available().for_each(|level| level.force(&mut work));
    }

    /// The levels that this machine has, slowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|level| level.is_available())
    }

    /// The level that the calling thread uses.
    #[inline]
    pub fn current() -> Self {
        #[cfg(feature = "std")]
        return LEVEL.get().unwrap_or_else(|| {
            let best = Self::best();
            LEVEL.set(Some(best));
            best
        });
        #[cfg(not(feature = "std"))]
        Self::best()
    }

    #[cfg_attr(feature = "std", cold)]
    fn best() -> Self {
        Self::available().last().unwrap_or(Self::Portable)
    }
}

/// A level that has vectors, and proof that it is available.
#[derive(Clone, Copy)]
pub struct Cpu(Level);

impl Cpu {
    #[inline(always)]
    pub fn current() -> Option<Self> {
        let level = if HAS_VECTORS { Level::current() } else { Level::Portable };
        (level != Level::Portable).then_some(Self(level))
    }

    /// Whether one step looks a byte up in a table of 256.
    #[inline(always)]
    pub(super) fn has_long_tables(self) -> bool {
        IS_X86_64 && matches!(self.0, Level::Avx512Vbmi | Level::Avx512Bf16)
    }

    /// A narrower level, if `len` values would not fill a step.
    #[inline(always)]
    pub(super) fn for_len(self, len: usize) -> Self {
        if IS_X86_64 && len < self.step() { Self(Level::Avx2) } else { self }
    }

    /// The values that a kernel converts at a time: a power of two.
    #[inline(always)]
    pub(super) fn step(self) -> usize {
        match self.0 {
            _ if !IS_X86_64 => 16,
            Level::Avx2 => 32,
            _ => 64,
        }
    }

    #[inline(always)]
    pub(super) fn run<K: Kernel>(self, kernel: K) -> K::Output {
        match self.0 {
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            // SAFETY: `self` proves that the CPU has its level, which includes those before it.
            level => unsafe {
                match level {
                    Level::Avx2 => super::avx2::run(kernel),
                    Level::Avx512Bf16 if const { matches!(K::BEST_AVX512, Level::Avx512Bf16) } => {
                        super::avx512::run_bf16(kernel)
                    }
                    Level::Avx512Bf16 | Level::Avx512Vbmi
                        if const { !matches!(K::BEST_AVX512, Level::Avx512) } =>
                    {
                        super::avx512::run_vbmi(kernel)
                    }
                    _ => super::avx512::run(kernel),
                }
            },
            #[cfg(all(target_arch = "aarch64", target_endian = "little", target_feature = "neon"))]
            Level::Neon => super::neon::run(kernel),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            Level::Simd128 => super::simd128::run(kernel),
            #[allow(unreachable_patterns, reason = "only on some targets")]
            _ => {
                drop(kernel);
                unreachable!("a `Cpu` has a level of its own target")
            }
        }
    }

    /// Runs a plain loop that the compiler vectorises. The closure must be `#[inline(always)]`.
    #[inline(always)]
    pub fn vectorize<R>(self, work: impl FnOnce() -> R) -> R {
        struct Loop<W>(W);

        impl<R, W: FnOnce() -> R> Kernel for Loop<W> {
            type Output = R;

            #[inline(always)]
            fn run<V: Vector>(self) -> R {
                self.0()
            }
        }

        self.run(Loop(work))
    }
}
