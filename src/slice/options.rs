//! What a slice conversion does beyond its format and policy.

use crate::arch::CounterRng;
use crate::shared;

/// A scale, stochastic rounding, or both. The same options serve encoding and decoding.
///
/// ```
/// use picofloat::slice::{self, Options};
/// use picofloat::{E2M1, UE8M0};
///
/// let options = Options::new().with_scale(UE8M0::from_f32(4.0).to_f32());
/// let mut codes = [E2M1::ZERO; 2];
/// slice::encode_with(&[24.0_f32, -2.0], &mut codes, options)?;
/// assert_eq!(codes.map(E2M1::to_f32), [6.0, -0.5]);
/// # Ok::<(), picofloat::SliceError>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct Options {
    pub(super) scale: Option<f32>,
    pub(super) rng: Option<CounterRng>,
}

impl Options {
    /// No scale, and the policy's rounding mode.
    #[inline]
    pub const fn new() -> Self {
        Self { scale: None, rng: None }
    }

    /// Encodes the `f32` quotient `value / scale`, and decodes to the `f32` product.
    #[inline]
    pub const fn with_scale(self, scale: f32) -> Self {
        Self { scale: Some(scale), ..self }
    }

    /// Rounds element `i` by [`random_bits`](crate::random_bits)`(seed, first_index + i)`; the sum
    /// wraps.
    ///
    /// Give each chunk of a tensor its offset as `first_index`, and the codes do not depend on the
    /// chunks. Decoding is not affected.
    #[inline]
    pub const fn with_stochastic(self, seed: u64, first_index: u64) -> Self {
        Self { rng: Some(CounterRng { seed, index: first_index }), ..self }
    }

    #[inline(always)]
    pub(super) fn is_plain(self) -> bool {
        self.scale.is_none() && self.rng.is_none()
    }

    /// The options of the elements from `count` on.
    #[inline(always)]
    pub(super) fn skip(self, count: usize) -> Self {
        Self { rng: self.rng.map(|rng| rng.skip(count)), ..self }
    }

    /// The random bits of the first element, if rounding is stochastic.
    #[inline(always)]
    pub(super) fn random(self) -> Option<u32> {
        self.rng.map(CounterRng::bits)
    }

    #[inline(always)]
    pub(super) fn divide(self, value: f32) -> f32 {
        if let Some(scale) = self.scale { shared::unscale(value, scale) } else { value }
    }

    #[inline(always)]
    pub(super) fn multiply(self, value: f32) -> f32 {
        if let Some(scale) = self.scale { shared::scale(value, scale) } else { value }
    }
}
