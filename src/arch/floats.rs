//! A step's values, between memory and four vectors of `f32`.

use minifloat_tables::binary32::QUIET_NAN;

use super::Vector;
use super::vector::{read, write};

/// The type of the values in memory.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    F64,
    F32,
    F16,
    Bf16,
}

impl Kind {
    /// Whether this build has a type of this kind.
    pub const fn is_enabled(self) -> bool {
        cfg!(feature = "half") || self.bytes() > 2
    }

    #[inline(always)]
    pub const fn bytes(self) -> usize {
        match self {
            Self::F64 => 8,
            Self::F32 => 4,
            Self::F16 | Self::Bf16 => 2,
        }
    }

    /// Exact, or rounded to odd.
    #[inline(always)]
    pub(super) fn read<V: Vector>(self, bytes: &[u8]) -> [V; 4] {
        let [[a, b], [c, d]] = match self {
            Self::F32 => return read(bytes),
            Self::F64 => {
                let doubles: [[V; 2]; 4] = read(bytes);
                return each!(4, |i| V::narrow_f64(doubles[i]));
            }
            Self::F16 => {
                let halves: [V; 2] = read(bytes);
                each!(2, |i| halves[i].widen_f16())
            }
            Self::Bf16 => {
                let halves: [V; 2] = read(bytes);
                each!(2, |i| V::zero().zip::<16>(halves[i].spread::<16>()))
            }
        };
        [a, b, c, d]
    }

    /// Exact, or the nearest with ties to even. `are_bf16s` says that a bf16 needs no rounding.
    #[inline(always)]
    pub(super) fn write<V: Vector>(self, values: [V; 4], are_bf16s: bool, bytes: &mut [u8]) {
        match self {
            Self::F32 => write(values, bytes),
            Self::F64 => write(each!(4, |i| values[i].widen_to_f64()), bytes),
            Self::F16 => {
                write(each!(2, |i| V::narrow_to_f16([values[2 * i], values[2 * i + 1]])), bytes);
            }
            Self::Bf16 => {
                let values = if are_bf16s { values } else { each!(4, |i| round_bf16(values[i])) };
                let [a, b, c, d] = each!(4, |i| values[i].shr::<32>(16));
                let halves = [a.narrow_unsigned::<32>(b), c.narrow_unsigned::<32>(d)];
                write(each!(2, |i| halves[i].in_order::<16>()), bytes);
            }
        }
    }
}

/// Adds what makes truncation round to nearest, with ties to even. A NaN is quiet, so it stays one.
#[inline(always)]
fn round_bf16<V: Vector>(values: V) -> V {
    let parity = values.shr::<32>(16) & V::splat::<32>(1);
    let rounded = values.add::<32>(V::splat::<32>(0x7FFF)).add::<32>(parity);
    values.is_nan().select::<32>(values, rounded)
}

/// Makes the NaNs of scaled values the same on every CPU: the value's own, or else the positive one.
#[inline(always)]
pub fn settle_nans<V: Vector>(values: [V; 4], scaled: [V; 4]) -> [V; 4] {
    each!(4, |i| {
        let made = scaled[i].is_nan().select::<32>(V::splat::<32>(QUIET_NAN), scaled[i]);
        values[i].is_nan().select::<32>(values[i], made)
    })
}
