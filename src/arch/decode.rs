//! The constants that decode a format, and the loop that decodes with them.

mod nibbles;
mod shifted;
mod table;

pub use self::nibbles::Nibbles;
use self::shifted::Shifted;
pub use self::table::Table;
use super::floats::settle_nans;
use super::job::Steps;
use super::vector::rarely;
use super::{Cpu, Job, Kernel, Kind, Level, Scaling, Shape, Vector};
use crate::scalar::ScalarCodec;

/// What a decoder branches on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// The low nibble is the whole code.
    OneNibble,
    /// The high nibble never reaches a bf16's low byte.
    NarrowMantissa,
    /// That, with NaN in the place of -0.
    UnsignedNan,
    /// The low nibble is all mantissa, so it never reaches the high byte.
    WideMantissa,
    /// That, with more than 16 subnormals or with NaN in the place of -0.
    AnyWideMantissa,
    /// Any floats.
    Floats,
    Integers,
    /// A table of every byte.
    FullTable,
    /// One of which only the first half is needed, with any sign in the top bit.
    HalfTable,
}

impl Form {
    #[inline(always)]
    const fn is_wide(self) -> bool {
        matches!(self, Self::WideMantissa | Self::AnyWideMantissa)
    }
}

pub trait Decoder: Copy {
    /// Whether every value that it gives is a bf16.
    const GIVES_BF16S: bool;
    /// As in [`Kernel`].
    const BEST_AVX512: Level = Level::Avx512;

    fn form(&self) -> Form;

    /// The same decoder, from which the compiler sees its form.
    fn with_form(self, form: Form) -> Self;

    /// The values of the step at the start of `stream`, in order.
    fn values<V: Vector>(&self, stream: &[u8], width: u32) -> [V; 4];
}

/// What the decoders need of a format, prepared once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Decoding {
    pub(super) nibbles: Option<Nibbles>,
    pub(super) shifted: Shifted,
}

impl Decoding {
    #[inline]
    pub const fn new(codec: &ScalarCodec) -> Self {
        Self { nibbles: Nibbles::new(codec), shifted: Shifted::new(codec) }
    }

    /// A table, if it would be faster for `len` codes of `width` bits.
    #[inline(always)]
    pub(super) fn table(&self, cpu: Cpu, width: u32, len: usize) -> Option<Table> {
        let nibbles =
            self.nibbles.as_ref().filter(|by| width <= 8 && by.form != Form::OneNibble)?;
        Table::new(cpu, nibbles, len)
    }

    /// For integers of `bits`, whose magnitudes `codec` decodes.
    pub const fn of_integers(codec: &ScalarCodec, bits: u32) -> Self {
        Self { nibbles: None, shifted: Shifted::new(codec).of_integers(bits, codec.decode(1)) }
    }
}

pub struct Decode<'a, D, K> {
    pub decoder: &'a D,
    /// Gives the job's shape and the decoder's form, if they are constants.
    pub known: K,
    pub job: &'a Job<'a>,
    pub steps: Steps<'a>,
}

impl<D: Decoder, K: Fn() -> Option<(Shape, Form)>> Kernel for Decode<'_, D, K> {
    type Output = ();

    const BEST_AVX512: Level = D::BEST_AVX512;

    #[inline(always)]
    fn run<V: Vector>(self) {
        let known = (self.known)();
        let (Shape { kind, width, scaling }, form) =
            known.unwrap_or((self.job.shape, self.decoder.form()));
        decode::<V, D>(
            self.decoder,
            self.job,
            self.steps,
            (kind, width),
            (scaling, form),
            known.is_some(),
        );
    }
}

/// Its parameters are as those of the encoder's loop, and for the same reason.
#[inline(always)]
fn decode<V: Vector, D: Decoder>(
    decoder: &D,
    job: &Job,
    steps: Steps,
    (kind, width): (Kind, u32),
    (scaling, form): (Scaling, Form),
    has_shared_factors: bool,
) {
    // Copies, which the compiler can keep in registers.
    let (decoder, factors) =
        (decoder.with_form(form), job.factors.known_shared(has_shared_factors));
    let is_scaled = scaling != Scaling::None;
    let checks_nans = is_scaled && (job.makes_nans || !V::KEEPS_NANS);
    steps.for_each::<V>(
        Shape { kind, width, scaling },
        false,
        #[inline(always)]
        |at, input, output| {
            let exact = decoder.values::<V>(input, width);
            let mut values @ [a, b, c, d] = scaling.apply(exact, factors, at);
            if checks_nans && (a.either_is_nan(b) | c.either_is_nan(d)).any() {
                rarely();
                values = settle_nans(exact, values);
            }
            kind.write(values, D::GIVES_BF16S && !is_scaled, output);
        },
    );
}
