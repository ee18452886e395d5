//! What the benchmarks share: their data, their timing and their reports.

#![allow(missing_docs, reason = "only this package's programs use it")]

pub mod race;
pub mod report;

use std::f32::consts::TAU;

/// Values that fit the second-level cache.
pub const SMALL: usize = 16 << 10;
/// Values that fit no cache.
pub const LARGE: usize = 64 << 20;
pub const SPEED: &str = "billions of values a second";

/// Seeded standard normal values, by the Box-Muller transform. No peer's NaN defect shows on them.
pub fn normal_values(len: usize) -> Vec<f32> {
    let mut rng = fastrand::Rng::with_seed(0xBE7C);
    let value = |_| (-2.0 * (1.0 - rng.f32()).ln()).sqrt() * (TAU * rng.f32()).cos();
    (0..len).map(value).collect()
}

/// `clean`, with `special` at a seeded place in each 1,000.
pub fn one_in_a_thousand<T: Copy>(clean: &[T], special: T) -> Vec<T> {
    let (mut rng, mut data) = (fastrand::Rng::with_seed(0x1000), clean.to_vec());
    data.chunks_mut(1000).for_each(|chunk| chunk[rng.usize(..chunk.len())] = special);
    data
}

/// Values that are not clean, each kind with its name.
pub fn unusual_values(clean: &[f32]) -> [(&'static str, Vec<f32>); 3] {
    [
        ("one NaN in 1,000", one_in_a_thousand(clean, f32::NAN)),
        ("one -inf in 1,000", one_in_a_thousand(clean, f32::NEG_INFINITY)),
        ("all subnormal", clean.iter().map(|value| value * 1e-39).collect()),
    ]
}
