//! The constants that encode a format, and the loop that encodes with them.

mod fused;
mod integers;
mod shifted;
mod signs;

use core::hint::black_box;

use self::fused::Directed;
pub use self::fused::Fused;
use self::integers::Integers;
use self::shifted::Shifted;
pub use self::shifted::{CounterRng, Stochastic};
pub use self::signs::{Negation, Signs};
use super::codes::{narrow, write_lanes};
use super::floats::settle_nans;
use super::job::Steps;
use super::vector::{CACHE_LINE, rarely};
use super::{Job, Kernel, Kind, Scaling, Shape, Vector};
use crate::scalar::{ScalarCodec, is_flush_proof};

/// Rounds a step's values.
pub trait Rounder: Copy {
    /// The magnitudes of the step at value `at`, in lanes of `BITS`, as if the codes went on until
    /// those were full. If the flag is set, some may be for [`Signs::with_specials`] to replace.
    fn round<V: Vector, const BITS: u32>(&mut self, at: usize, values: [V; 4]) -> ([V; 4], bool);
}

/// For floats that are all positive, so that only a NaN makes a NaN.
#[inline(always)]
fn any_is_nan<V: Vector>([a, b, c, d]: [V; 4]) -> bool {
    a.mul_add(b, c).either_is_nan(d).any()
}

/// What the encoders need of a format and policy, prepared once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Encoding {
    pub(super) nearest: Option<Fused>,
    pub(super) integers: Option<Integers>,
    pub(super) directed: Option<Directed>,
    pub(super) shifted: Shifted,
    pub(super) signs: Signs,
    pub(super) stochastic_signs: Signs,
    /// Whether the format takes the [short cut](super::short).
    pub(super) takes_short_cut: bool,
}

impl Encoding {
    #[inline]
    pub const fn new(codec: &ScalarCodec) -> Self {
        Self::with_signs(codec, [Signs::new(codec), Signs::new(&codec.for_stochastic())])
    }

    /// For integers of `bits`, whose magnitudes `codec` rounds.
    pub const fn of_integers(codec: &ScalarCodec, bits: u32) -> Self {
        let integers = Some(Integers::new(codec.decode(1)));
        Self { integers, ..Self::with_signs(codec, [Signs::of_integers(bits); 2]) }
    }

    #[inline]
    const fn with_signs(codec: &ScalarCodec, [signs, stochastic_signs]: [Signs; 2]) -> Self {
        Self {
            nearest: Fused::nearest(codec, &signs),
            integers: None,
            directed: Directed::new(codec, &signs),
            shifted: Shifted::new(codec, &signs),
            signs,
            stochastic_signs,
            takes_short_cut: is_flush_proof(codec.format())
                && matches!(signs.negation, Negation::TopBit),
        }
    }
}

/// Signs are settled in lanes of `BITS`.
pub struct Encode<'a, R, K, const BITS: u32> {
    pub rounder: &'a R,
    pub signs: &'a Signs,
    /// Gives the job's shape and the signs' negation, if they are constants.
    pub known: K,
    pub job: &'a Job<'a>,
    pub steps: Steps<'a>,
}

impl<R: Rounder, K: Fn() -> Option<(Shape, Negation)>, const BITS: u32> Kernel
    for Encode<'_, R, K, BITS>
{
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let known = (self.known)();
        let (Shape { kind, width, scaling }, negation) =
            known.unwrap_or((self.job.shape, self.signs.negation));
        let constants = (self.rounder, self.signs);
        encode::<V, R, BITS>(
            constants,
            self.job,
            self.steps,
            (kind, width),
            (scaling, negation),
            known.is_some(),
        );
    }
}

/// It is not generic over what is known, and takes that by value, so that the compiler simplifies it
/// once and then copies only the branches that each case takes.
#[inline(always)]
fn encode<V: Vector, R: Rounder, const BITS: u32>(
    (rounder, shared_signs): (&R, &Signs),
    job: &Job,
    steps: Steps,
    (kind, width): (Kind, u32),
    (scaling, negation): (Scaling, Negation),
    has_shared_factors: bool,
) {
    // Copies, which the compiler can keep in registers.
    let (mut rounder, mut signs) = (*rounder, *shared_signs);
    signs.negation = negation;
    let job = Job {
        shape: Shape { kind, width, scaling },
        factors: job.factors.known_shared(has_shared_factors),
        ..*job
    };
    steps.for_each::<V>(
        job.shape,
        true,
        #[inline(always)]
        |at, input, output| {
            if job.lookahead > 0 {
                for line in 0..(V::BYTES * kind.bytes()).div_ceil(CACHE_LINE).min(4) {
                    V::prefetch(input.as_ptr().wrapping_add(job.lookahead + line * CACHE_LINE));
                }
            }
            let values = scaling.apply::<V>(kind.read(input), job.factors, at);
            let (magnitudes, has_specials) = rounder.round::<V, BITS>(at, values);
            let mut codes = signs.codes::<V, BITS>(magnitudes, values);
            if has_specials {
                rarely();
                codes = with_specials::<V, BITS>(shared_signs, &job, at, input, codes);
            }
            write_lanes::<V, BITS>(codes, width, output);
        },
    );
}

/// Mends the codes of a step that holds a NaN, or an infinity that has a code of its own.
#[inline(always)]
fn with_specials<V: Vector, const BITS: u32>(
    signs: &Signs,
    job: &Job,
    at: usize,
    input: &[u8],
    codes: [V; 4],
) -> [V; 4] {
    // Read again, so that the loop need not keep them in registers.
    let (mut values, scaling) = (job.shape.kind.read(black_box(input)), job.shape.scaling);
    if scaling != Scaling::None {
        values = settle_nans(values, scaling.apply(values, job.factors, at));
    }
    let codes = signs.with_specials::<V, BITS>(codes, values);
    if scaling == Scaling::None || !job.has_blocks {
        return codes;
    }
    let factors = job.factors.of_step::<V>(at);
    let has_nan_scale = narrow::<V, BITS>(each!(4, |i| factors[i].is_nan()), true);
    each!(4, |i| codes[i].without(has_nan_scale[i]))
}
