//! A short cut past the slice driver, which takes longer than converting a short row does.
//!
//! It takes a few steps of `f32` and bytes, in a format of the commonest form. Each function
//! says whether it has done the job.

use super::decode::{Decode, Form, Nibbles};
use super::encode::{Encode, Fused, Negation, Signs};
use super::job::Steps;
use super::slices::WORTH_ALIGNING;
use super::vector::MAX_BYTES;
use super::{Cpu, Decoding, Encoding, Job, Kernel, Vector};

/// The CPU must be rounding to nearest, but may flush subnormals.
#[inline(always)]
pub fn encode(cpu: Cpu, encoding: &Encoding, input: &[u8], output: &mut [u8]) -> bool {
    let Encoding { nearest: Some(rounder), signs, takes_short_cut: true, .. } = encoding else {
        return false;
    };
    let suits = is_short(output.len());
    if suits {
        run::<_, 4, 1>(cpu, (rounder, signs), input, output);
    }
    suits
}

/// The CPU may be in any mode.
#[inline(always)]
pub fn decode(cpu: Cpu, decoding: &Decoding, input: &[u8], output: &mut [u8]) -> bool {
    let Some(decoder) = &decoding.nibbles else { return false };
    let suits = is_short(input.len()) && decoder.form == Form::NarrowMantissa;
    if suits {
        run::<_, 1, 4>(cpu, decoder, input, output);
    }
    suits
}

#[inline(always)]
fn is_short(len: usize) -> bool {
    (MAX_BYTES..WORTH_ALIGNING).contains(&len)
}

/// A value takes `READ` bytes of the input and `WRITTEN` of the output.
#[inline(always)]
fn run<C: Copy, const READ: usize, const WRITTEN: usize>(
    cpu: Cpu,
    constants: C,
    input: &[u8],
    output: &mut [u8],
) where
    for<'a> Short<'a, C>: Kernel<Output = ()>,
{
    let len = input.len() / READ;
    if !len.is_multiple_of(MAX_BYTES) {
        let last = len - MAX_BYTES;
        cpu.run(Short {
            constants,
            input: &input[READ * last..],
            output: &mut output[WRITTEN * last..],
        });
    }
    cpu.run(Short { constants, input, output });
}

/// Converts the whole steps.
struct Short<'a, C> {
    constants: C,
    input: &'a [u8],
    output: &'a mut [u8],
}

impl Kernel for Short<'_, (&Fused, &Signs)> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { constants: (rounder, signs), input, output } = self;
        let (job, steps) = (&Job::PLAIN, Steps { at: 0, len: output.len(), input, output });
        let known = || Some((job.shape, Negation::TopBit));
        Encode::<_, _, 8> { rounder, signs, known, job, steps }.run::<V>();
    }
}

impl Kernel for Short<'_, &Nibbles> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { constants: decoder, input, output } = self;
        let (job, steps) = (&Job::PLAIN, Steps { at: 0, len: input.len(), input, output });
        Decode { decoder, known: || Some((job.shape, Form::NarrowMantissa)), job, steps }
            .run::<V>();
    }
}
