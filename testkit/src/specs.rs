//! A seeded sample of custom specs that leans toward the corners.

use fastrand::Rng;
use minifloat_tables::{
    Format, FormatError, GoldenTable, NanTo, Overflow, Policy, Rounding, Specials,
};

macro_rules! names {
    ($($(#[$doc:meta])* $name:ident $options:tt $aliases:tt;)*) => { &[$(stringify!($name)),*] };
}

/// The name of each predefined format; each is also a spec.
pub const PREDEFINED_NAMES: &[&str] = minifloat_tables::with_predefined!(names);

/// A spec as text, beside what it means. The meaning does not come from the parser.
#[derive(Clone, Debug)]
pub struct CustomSpec {
    /// The whole spec, with a name that is unique in the sample.
    pub text: String,
    /// Its format.
    pub format: Format,
    /// Its policy.
    pub policy: Policy,
}

impl CustomSpec {
    /// Builds its golden table.
    pub fn table(&self) -> GoldenTable {
        GoldenTable::new(self.format, self.policy)
    }
}

/// The first `count` specs of one fixed, endless sample.
pub fn custom_specs(count: usize) -> Vec<CustomSpec> {
    let mut rng = Rng::with_seed(0x5BEC);
    (0..count).map(|index| random_spec(&mut rng, index)).collect()
}

fn random_spec(rng: &mut Rng, index: usize) -> CustomSpec {
    let format = loop {
        if let Some(format) = random_format(rng) {
            break format;
        }
    };
    // The default has a vector kernel of its own, so it gets more than its share.
    let rounding = if rng.u8(..4) == 0 { Rounding::NearestEven } else { pick(rng, Rounding::ALL) };
    let overflow = pick(rng, Overflow::ALL);
    let mut policy = Policy::default_for(format).with_rounding(rounding).with_overflow(overflow);
    let mut text = format!("Custom{index} < {format}, {overflow}, round: {rounding}");
    if format.specials() == Specials::Finite && format.has_zero() {
        policy = policy.with_nan_to(pick(rng, NanTo::ALL));
        text += &format!(", nan_to: {}", policy.nan_to());
    }
    if format.bits() <= 8 {
        text += pick(rng, &["", ", encoder: table"]);
        text += pick(rng, &["", ", decoder: compact"]);
    }
    CustomSpec { text: text + " >", format, policy }
}

fn random_format(rng: &mut Rng) -> Option<Format> {
    let widest = match rng.u8(..32) {
        0 => 19,
        1..8 => 13,
        _ => 8,
    };
    let bits = if rng.bool() { widest } else { rng.u32(2..=widest) };
    let (signed, e) = (rng.u8(..3) > 0, rng.u32(1..=8));
    let m = bits.checked_sub(e + u32::from(signed))?;
    let mut builder = Format::builder(e, m).specials(pick(rng, Specials::ALL));
    if !signed {
        builder = builder.unsigned();
        if rng.u8(..3) == 0 {
            builder = builder.no_zero();
        }
    }

    let Err(FormatError::Bias { min, max, .. }) = builder.bias(i32::MAX).build() else {
        return None;
    };
    let bias = match rng.u8(..10) {
        0 => min,
        1 => max,
        2 => rng.i32(max - 24..=max),
        3 => rng.i32(min..=max),
        4 => rng.i32(-8..0),
        _ => return builder.build().ok(),
    };
    builder.bias(bias).build().ok()
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}
