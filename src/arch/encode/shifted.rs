//! Rounding to any format, under any policy or stochastically: the scalar codec's add and shift.

use minifloat_tables::binary32::{BIAS, MANTISSA, MANTISSA_BITS, SIGN};
use minifloat_tables::random::{GOLDEN_RATIO, MULTIPLIERS};

use super::{Rounder, Signs};
use crate::arch::Vector;
use crate::arch::codes::narrow;
use crate::arch::vector::{LANE_INDICES, MAX_BYTES, read};
use crate::random_bits;
use crate::scalar::{ScalarCodec, VANISHING_SHIFT};
use crate::shared::random_keys;

const BINADE: u32 = 1 << MANTISSA_BITS;
/// What normalising adds to an exponent field, so that a subnormal's is that of its bits as a float.
const RAISED_BY: u32 = BIAS as u32 + MANTISSA_BITS - 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Shifted {
    /// Whether the format has normal values among `f32`'s subnormals.
    normalises: bool,
    has_zero: bool,
    min_normal: u32,
    /// The bits that a value drops; with a zero, before the binades taken from it are subtracted.
    shift_base: u32,
    dropped_bits: u32,
    /// For a positive and for a negative value.
    increments: [u32; 2],
    parity_counts: u32,
    /// The largest magnitude that is not special.
    last_ordinary: u32,
}

impl Shifted {
    #[inline]
    pub const fn new(codec: &ScalarCodec, signs: &Signs) -> Self {
        let (has_zero, outcomes) = (codec.format().has_zero(), &codec.outcomes);
        let min_field = codec.min_field + if codec.lift > 0 { RAISED_BY - codec.lift } else { 0 };
        Self {
            normalises: codec.lift > 0,
            has_zero,
            min_normal: min_field * BINADE,
            shift_base: codec.dropped_bits() + if has_zero { min_field - 1 } else { 0 },
            dropped_bits: codec.dropped_bits(),
            increments: [outcomes.positive.increment, outcomes.negative.increment],
            parity_counts: outcomes.parity_counts as u32,
            last_ordinary: signs.last_ordinary(),
        }
    }

    /// Each magnitude as a code in fixed point and its fraction bits, and whether any is special.
    #[inline(always)]
    fn positions<V: Vector>(&self, values: [V; 4]) -> ([(V, V); 4], bool) {
        let mut magnitudes @ [a, b, c, d] = each!(4, |i| values[i] & V::splat::<32>(!SIGN));
        let largest = a.max::<32>(b).max::<32>(c.max::<32>(d));
        let has_specials = largest.gt::<32>(V::splat::<32>(self.last_ordinary)).any();
        if self.normalises {
            magnitudes = each!(4, |i| normalise(magnitudes[i]));
        }
        let [min_normal, shift_base] =
            each!(2, |i| V::splat::<32>([self.min_normal, self.shift_base][i]));
        let positions = if self.has_zero {
            each!(4, |i| {
                let binades = (magnitudes[i] & V::splat::<32>(!MANTISSA)).min::<32>(min_normal);
                let taken = binades.saturating_sub::<16>(V::splat::<32>(BINADE));
                (
                    magnitudes[i].sub::<32>(taken),
                    shift_base.sub::<32>(taken.shr::<32>(MANTISSA_BITS)),
                )
            })
        } else {
            each!(4, |i| (magnitudes[i].max::<32>(min_normal).sub::<32>(min_normal), shift_base))
        };
        (positions, has_specials)
    }
}

impl Rounder for Shifted {
    #[inline(always)]
    fn round<V: Vector, const BITS: u32>(&mut self, _: usize, values: [V; 4]) -> ([V; 4], bool) {
        let (positions, has_specials) = self.positions(values);
        let [positive, negative] = each!(2, |i| V::splat::<32>(self.increments[i]));
        let rounded = each!(4, |i| {
            let (position, shift) = positions[i];
            let shift = shift.min::<32>(V::splat::<32>(VANISHING_SHIFT));
            let parity = position.shr_each(shift) & V::splat::<32>(self.parity_counts);
            let increment = values[i].is_negative::<32>().select::<32>(negative, positive);
            let increment =
                increment.add::<32>(parity).shr_each(V::splat::<32>(32).sub::<32>(shift));
            position.add::<32>(increment).shr_each(shift)
        });
        (narrow::<V, BITS>(rounded, false), has_specials)
    }
}

/// Adds `RAISED_BY` to each exponent field, which grows to nine bits. Zero stays zero.
#[inline(always)]
fn normalise<V: Vector>(magnitudes: V) -> V {
    let normal = magnitudes.add::<32>(V::splat::<32>(RAISED_BY * BINADE));
    V::splat::<32>(BINADE).gt::<32>(magnitudes).select::<32>(magnitudes.to_floats(), normal)
}

/// The seed of stochastic rounding, and the index of the next element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CounterRng {
    pub seed: u64,
    pub index: u64,
}

impl CounterRng {
    #[inline(always)]
    pub fn bits(self) -> u32 {
        random_bits(self.seed, self.index)
    }

    #[inline(always)]
    pub fn skip(self, count: usize) -> Self {
        Self { index: self.index.wrapping_add(count as u64), ..self }
    }
}

#[derive(Clone, Copy)]
pub struct Stochastic {
    shifted: Shifted,
    rng: CounterRng,
    /// The high word of an index, and the generator's keys for it.
    keys: (u32, [u32; 2]),
    /// A magnitude above this has fewer than 32 fraction bits.
    tiny: u32,
}

impl Stochastic {
    #[inline]
    pub fn new(shifted: Shifted, signs: &Signs, rng: CounterRng) -> Self {
        let high = (rng.index >> 32) as u32;
        let binade = if shifted.normalises { 0 } else { shifted.min_normal / BINADE };
        let last_ordinary = signs.last_ordinary();
        Self {
            shifted: Shifted { last_ordinary, ..shifted },
            rng,
            tiny: binade.saturating_sub(31 - shifted.dropped_bits).max(1) * BINADE,
            keys: (high, random_keys(rng.seed, high)),
        }
    }

    #[inline(always)]
    fn random<V: Vector>(&mut self, at: usize) -> [V; 4] {
        let (rng, (high, [offset, key])) = (self.rng.skip(at), self.keys);
        if (rng.skip(V::BYTES).index >> 32) as u32 != high {
            let bits;
            (bits, self.keys) = across_high_words(rng, V::BYTES);
            return read(&bits);
        }
        let first =
            V::splat::<32>((rng.index as u32).wrapping_mul(GOLDEN_RATIO).wrapping_add(offset));
        let multipliers = each!(2, |i| V::splat::<32>(MULTIPLIERS[i]));
        each!(4, |i| {
            let indices = V::load(&LANE_INDICES[i * V::LANES..]);
            let hash = first.add::<32>(indices.mul::<32>(V::splat::<32>(GOLDEN_RATIO)));
            let hash = (hash ^ hash.shr::<32>(16)).mul::<32>(multipliers[0]);
            let hash = hash.add::<32>(V::splat::<32>(key));
            let hash = (hash ^ hash.shr::<32>(15)).mul::<32>(multipliers[1]);
            hash ^ hash.shr::<32>(15)
        })
    }
}

/// The random bits of a step after which the index has another high word, and the keys for that.
#[cold]
fn across_high_words(rng: CounterRng, step: usize) -> ([u32; MAX_BYTES], (u32, [u32; 2])) {
    let high = (rng.skip(step).index >> 32) as u32;
    (core::array::from_fn(|lane| rng.skip(lane).bits()), (high, random_keys(rng.seed, high)))
}

impl Rounder for Stochastic {
    #[inline(always)]
    fn round<V: Vector, const BITS: u32>(&mut self, at: usize, values: [V; 4]) -> ([V; 4], bool) {
        let random = self.random::<V>(at);
        let (positions, has_specials) = self.shifted.positions(values);
        let word = V::splat::<32>(32);
        let mut rounded = each!(4, |i| {
            let (position, shift) = positions[i];
            position.add::<32>(random[i].shr_each(word.sub::<32>(shift))).shr_each(shift)
        });
        // Less 1, a zero is the largest of all.
        let [a, b, c, d] =
            each!(4, |i| (values[i] & V::splat::<32>(!SIGN)).sub::<32>(V::splat::<32>(1)));
        let (least, limit) = (a.min::<32>(b).min::<32>(c.min::<32>(d)), V::splat::<32>(self.tiny));
        if least.min::<32>(limit).eq::<32>(least).any() {
            // That gave 0 where the fraction has 32 bits or more. Its top 32 can still carry.
            rounded = each!(4, |i| {
                let (position, shift) = positions[i];
                let fraction = position.shr_each(shift.sub::<32>(word));
                let carries =
                    (fraction ^ V::splat::<32>(SIGN)).gt::<32>(random[i] ^ V::splat::<32>(!SIGN));
                rounded[i].sub::<32>(carries)
            });
        }
        (narrow::<V, BITS>(rounded, false), has_specials)
    }
}
