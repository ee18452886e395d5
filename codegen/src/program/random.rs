//! The counter-based generator of stochastic rounding: a keyed hash of the element's index.

use minifloat_tables::random::{GOLDEN_RATIO, MULTIPLIERS};

use crate::ir::{Builder, Function, Helper, Signature, Type};

pub fn function() -> Function {
    let doc = "The random bits of one element, from a 64-bit seed and its 64-bit index.";
    let params = ["seed_low", "seed_high", "index_low", "index_high"].map(|name| (name, Type::U32));
    Builder::function(Signature::new("random", &params, Type::U32, doc), |_, params| {
        let [seed_low, seed_high, index_low, index_high] = [0, 1, 2, 3].map(|index| params[index]);
        let golden_ratio = ("golden_ratio", GOLDEN_RATIO);
        let first = MIX.call([seed_low + golden_ratio, seed_high]);
        let first = first.named(
            "first_key: Only the last line reads `index_low`, so a loop makes the keys once.",
        );
        let second = MIX.call([first + index_high * golden_ratio, seed_low]).named("second_key");
        let offset = (first ^ MIX.call([seed_high + golden_ratio, second])).named("offset");
        MIX.call([index_low * golden_ratio + offset, second])
    })
}

const MIX: Helper<2> = Helper {
    name: "impl_mix",
    params: ["value", "key"],
    doc: "A hash: a bijection of `value` for each `key`, and of `key` for each `value`.",
    body: |[value, key]| {
        let hash = ((value ^ value >> 16) * MULTIPLIERS[0] + key).named("hash");
        let hash = ((hash ^ hash >> 15) * MULTIPLIERS[1]).named("hash");
        hash ^ hash >> 15
    },
};
