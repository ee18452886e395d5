//! Every vector kernel, written once for all instruction sets.
//!
//! An instruction set is one file that implements [`Vector`]. A [`Kernel`] is generic over that
//! trait, and [`Cpu::run`] compiles it for each set and calls the one that suits the machine.

#![expect(unsafe_code, reason = "vector instructions, loads and stores")]
#![allow(dead_code, unused_macros, reason = "each target uses only some of the steps")]

#[macro_use]
mod vector;

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod avx2;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod avx512;
#[cfg(all(target_arch = "aarch64", target_endian = "little", target_feature = "neon"))]
mod neon;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod simd128;

mod codes;
mod cpu;
mod decode;
pub mod dot;
mod encode;
mod floats;
mod job;
pub mod maxima;
pub mod products;
mod scaling;
pub mod short;
pub mod slices;

pub use cpu::{Cpu, HAS_VECTORS, Level};
pub use decode::Decoding;
pub use encode::{CounterRng, Encoding};
pub use floats::Kind;
pub use job::{Job, Shape};
pub use scaling::{Factors, Scaling};
use vector::{Kernel, Vector};
pub use vector::{PlainData, as_bytes, as_bytes_mut};
