//! The counter-based generator of stochastic rounding.

use picofloat::random_bits;

type Generator = fn(u64, u64) -> u32;

const SAMPLES: u64 = 1 << 15;

/// Whether bytes are spread as chance would spread them: chi-squared with 255 degrees of freedom,
/// between the bounds that chance passes once in ten million tries.
fn is_uniform(bytes: impl Iterator<Item = u8>) -> bool {
    let mut counts = [0_u32; 256];
    bytes.for_each(|byte| counts[usize::from(byte)] += 1);
    let mean = f64::from(counts.iter().sum::<u32>()) / 256.0;
    let statistic: f64 = counts.iter().map(|&n| (f64::from(n) - mean).powi(2) / mean).sum();
    (150.0..390.0).contains(&statistic)
}

/// Seeds and first indices: those that users pick, the edges of a word, and seeded noise.
fn starts() -> Vec<(u64, u64)> {
    let mut rng = fastrand::Rng::with_seed(0x5EED);
    let plain = [(0, 0), (1, 0), (42, 0), (1 << 32, 0), (u64::MAX, (1 << 32) - SAMPLES / 2)];
    plain.into_iter().chain((0..3).map(|_| (rng.u64(..), rng.u64(..1 << 63)))).collect()
}

/// Each byte of the word, along the indices and along the seeds.
fn words_are_uniform(random: Generator) -> bool {
    starts().into_iter().all(|(seed, index)| {
        [0, 8, 16, 24].into_iter().all(|shift| {
            let byte = |seed, index| (random(seed, index) >> shift) as u8;
            is_uniform((0..SAMPLES).map(|n| byte(seed, index + n)))
                && is_uniform((0..SAMPLES).map(|n| byte(seed.wrapping_add(n), index)))
        })
    })
}

/// A word's top four bits, which decide most roundings, jointly with those of a neighbour.
fn neighbours_are_independent(random: Generator) -> bool {
    let along_indices = [1, 2, 3, 8, 32, 4096, 1 << 31, 1 << 32].map(|step| (0, step));
    let along_seeds = [(1, 0), (2, 0), (1 << 31, 0), (1 << 32, 0), (1, 1), (u64::MAX, 1)];
    starts().into_iter().all(|(seed, first)| {
        along_indices.into_iter().chain(along_seeds).all(|(seed_step, index_step)| {
            is_uniform((first..first + SAMPLES).map(|index| {
                let neighbour = random(seed.wrapping_add(seed_step), index + index_step);
                (random(seed, index) >> 28 << 4 | neighbour >> 28) as u8
            }))
        })
    })
}

#[test]
fn every_byte_is_uniform() {
    assert!(words_are_uniform(random_bits));
}

#[test]
fn neighbouring_indices_and_seeds_are_independent() {
    assert!(neighbours_are_independent(random_bits));
}

#[test]
fn weak_generators_are_caught() {
    assert!(!words_are_uniform(|seed, index| random_bits(seed, index) | 1));
    assert!(!neighbours_are_independent(|seed, index| random_bits(0, seed.wrapping_add(index))));
    assert!(!neighbours_are_independent(|seed, index| random_bits(seed, index & 0xFFFF_FFFF)));
}

/// Stored results depend on these, so they must never change.
#[test]
fn the_words_are_pinned() {
    for (seed, index, word) in [
        (0, 0, 0x49B7_BBEA),
        (0, 1, 0xC52A_AF97),
        (1, 0, 0xBE2D_0C2B),
        (42, 1000, 0x98AD_6AE3),
        (1 << 32, 7, 0x851C_1399),
        (7, 1 << 32, 0x9628_74AA),
        (u64::MAX, u64::MAX, 0x2E68_D8C0),
    ] {
        assert_eq!(random_bits(seed, index), word, "seed {seed}, index {index}");
    }
}
