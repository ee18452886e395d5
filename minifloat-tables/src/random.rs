//! The constants of the random generator, for picofloat's own crates. Not part of the public API.

/// 2^32 divided by the golden ratio: its multiples spread evenly.
pub const GOLDEN_RATIO: u32 = 0x9E37_79B9;

/// The multipliers of a low-bias 32-bit hash that Christopher Wellons's hash-prospector lists.
pub const MULTIPLIERS: [u32; 2] = [0x21F0_AAAD, 0x735A_2D97];
