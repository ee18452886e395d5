//! The counter-based generator of stochastic rounding: a keyed hash of the element's index.

use crate::ir::{Builder, Function, Signature, Type, Value};

/// 2^32 divided by the golden ratio: its multiples spread evenly.
pub const GOLDEN_RATIO: u32 = 0x9E37_79B9;

/// The multipliers of a low-bias 32-bit hash that Christopher Wellons's hash-prospector lists.
const MULTIPLIERS: [u32; 2] = [0x21F0_AAAD, 0x735A_2D97];

pub fn function() -> Function {
    let doc = "The random bits of one element, from a 64-bit seed and its 64-bit index.";
    let params = ["seed_low", "seed_high", "index_low", "index_high"].map(|name| (name, Type::U32));
    Builder::function(Signature::new("random", &params, Type::U32, doc), |_, params| {
        let [seed_low, seed_high, index_low, index_high] = [0, 1, 2, 3].map(|index| params[index]);
        // Only the last line depends on `index_low`, so a loop computes the keys once.
        let first = mix(seed_low + GOLDEN_RATIO, seed_high).named("key");
        let second = mix(first + index_high * GOLDEN_RATIO, seed_low).named("key");
        let offset = (first ^ mix(seed_high + GOLDEN_RATIO, second)).named("offset");
        mix(index_low * GOLDEN_RATIO + offset, second)
    })
}

/// A bijection of `value` for each `key`, and of `key` for each `value`.
fn mix<'b>(value: Value<'b>, key: Value<'b>) -> Value<'b> {
    let fold = |value: Value<'b>, shift: u32| value.named("hash") ^ value >> shift;
    let hash = fold(value, 16) * MULTIPLIERS[0] + key;
    fold(fold(hash, 15) * MULTIPLIERS[1], 15)
}
