//! What multiplies or divides each value: a slice's one scale, or a factor for each block.

use minifloat_tables::binary32::{INFINITY, SIGN};

use super::Vector;
use super::vector::{MAX_LANES, read};

#[derive(Clone, Copy, PartialEq)]
pub enum Scaling {
    None,
    Multiply,
    Divide,
}

impl Scaling {
    /// The bits of a NaN result are not yet settled.
    #[inline(always)]
    pub(super) fn apply<V: Vector>(self, values: [V; 4], factors: Factors, at: usize) -> [V; 4] {
        if self == Self::None {
            return values;
        }
        let factors = factors.of_step::<V>(at);
        if self == Self::Divide {
            each!(4, |i| values[i].float_div(factors[i]))
        } else {
            each!(4, |i| values[i].float_mul(factors[i]))
        }
    }
}

/// The factors of consecutive values.
#[derive(Clone, Copy)]
pub struct Factors<'a> {
    /// They go on to the end of a step, and to at least [`PER_STEP`](Self::PER_STEP) from its first.
    pub values: &'a [f32],
    /// Each serves 2 to this power values, which is at least [`MIN_SHARED`](Self::MIN_SHARED).
    /// With none, each value has its own.
    pub width_log2: Option<u32>,
}

impl<'a> Factors<'a> {
    /// The fewest values that can share a factor, so that a vector never needs two.
    pub const MIN_SHARED: usize = MAX_LANES;
    /// The most shared factors in a step.
    pub const PER_STEP: usize = 4;

    #[inline(always)]
    pub const fn uniform(values: &'a [f32; Factors::PER_STEP]) -> Self {
        Self { values, width_log2: Some(usize::BITS - 1) }
    }

    /// Whether this is zero, infinite or NaN. Only then is a product NaN where the value is not.
    #[inline(always)]
    pub const fn can_make_nan(factor: f32) -> bool {
        (factor.to_bits() & !SIGN).wrapping_sub(1) >= INFINITY - 1
    }

    /// The same, in a form from which the compiler sees it if they are known to be shared.
    #[inline(always)]
    pub(super) fn known_shared(self, is_known: bool) -> Self {
        if is_known {
            Self { width_log2: Some(self.width_log2.unwrap_or_default()), ..self }
        } else {
            self
        }
    }

    /// Those of the step at value `at`.
    #[inline(always)]
    pub(super) fn of_step<V: Vector>(self, at: usize) -> [V; 4] {
        let Some(shift) = self.width_log2 else { return read(&self.values[at..]) };
        let factors = &self.values[at >> shift..][..Self::PER_STEP];
        each!(4, |i| {
            let group = i * V::LANES / Self::MIN_SHARED * Self::MIN_SHARED;
            V::splat::<32>(factors[(group >> shift) % Self::PER_STEP].to_bits())
        })
    }
}
