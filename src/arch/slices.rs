//! The slice driver: walks memory, and gives whole steps to the kernel that suits a format.
//!
//! Codes are always a stream of bytes here: a slice of `u16` is a stream of 16-bit fields.
//!
//! Each kernel has one loop for any job, which branches on the job's [`Shape`] and on the format's
//! *form*. The common cases, which are listed here, get a copy of it in which those are constants.

use super::codes::overrun;
use super::decode::{Decode, Form};
use super::encode::{Encode, Negation, Stochastic};
use super::job::{Job, Shape, Steps};
use super::vector::MAX_BYTES;
use super::{CounterRng, Cpu, Decoding, Encoding, Kind, Scaling};

/// From this many values on, it pays to start the whole steps on a vector's boundary.
pub(super) const WORTH_ALIGNING: usize = 1024;
/// Room for a step of the widest values, or for one of codes and its overrun.
const PADDED_STEP: usize = MAX_BYTES * size_of::<f64>();

/// Encodes all of `values`. The bits of the last byte that no code fills are left arbitrary.
pub fn encode(
    cpu: Cpu,
    encoding: &Encoding,
    job: &Job,
    rng: Option<CounterRng>,
    values: &[u8],
    stream: &mut [u8],
) {
    let walk = Walk::new(cpu, job, values);
    let (input, output) =
        ((values, 8 * job.shape.kind.bytes()), (stream, job.shape.width as usize));
    walk.run(input, output, |steps| encode_steps(walk.cpu, encoding, job, rng, steps));
}

/// Fills `values`.
pub fn decode(cpu: Cpu, decoding: &Decoding, job: &Job, stream: &[u8], values: &mut [u8]) {
    let walk = Walk::new(cpu, job, values);
    let (input, output) =
        ((stream, job.shape.width as usize), (values, 8 * job.shape.kind.bytes()));
    walk.run(input, output, |steps| decode_steps(walk.cpu, decoding, job, steps));
}

/// Runs `$kernel`, with `$known` a function that gives the first listed case that the job is in.
macro_rules! specialised {
    ($cpu:ident, $job:ident, $form:expr, |$known:ident| $kernel:expr, $($kind:ident $width:literal $scaling:ident $case:path),*) => {
        match ($job.shape, $form) {
            $((Shape { kind: Kind::$kind, width: $width, scaling: Scaling::$scaling }, $case)
                if const { Kind::$kind.is_enabled() } && $job.factors.width_log2.is_some() =>
            {
                let shape = || Shape { kind: Kind::$kind, width: $width, scaling: Scaling::$scaling };
                let $known = move || Some((shape(), $case));
                $cpu.run($kernel)
            })*
            _ => {
                let $known = || None;
                $cpu.run($kernel)
            }
        }
    };
}

fn encode_steps(cpu: Cpu, encoding: &Encoding, job: &Job, rng: Option<CounterRng>, steps: Steps) {
    use Negation::{Lopsided, Mirrored, NoZero, TopBit, TwosComplement};
    macro_rules! run {
        ($rounder:ident, $signs:ident, $bits:literal: $($cases:tt)*) => {
            specialised!(cpu, job, $signs.negation, |known| {
                Encode::<_, _, $bits> { rounder: $rounder, signs: $signs, known, job, steps }
            }, $($cases)*)
        };
    }
    let Encoding { nearest, integers, directed, shifted, signs, stochastic_signs, .. } = encoding;
    if let Some(rng) = rng {
        let stochastic = &Stochastic::new(*shifted, stochastic_signs, rng);
        return match job.shape.width {
            ..=8 => run!(stochastic, stochastic_signs, 8: F32 8 None TopBit, F32 4 None Mirrored),
            16 => run!(stochastic, stochastic_signs, 16:),
            _ => run!(stochastic, stochastic_signs, 32:),
        };
    }
    if let (..=8, Some(integers)) = (job.shape.width, integers) {
        return run!(integers, signs, 8: F32 8 Multiply TwosComplement);
    }
    match (job.shape.width, nearest, directed) {
        (..=8, Some(nearest), _) => run!(nearest, signs, 8:
            F32 8 None TopBit, F32 8 Multiply TopBit, F32 8 Divide TopBit,
            F32 8 None Lopsided, F32 8 None Mirrored,
            F32 6 None Mirrored, F32 6 Multiply Mirrored,
            F32 4 None Mirrored, F32 4 Multiply Mirrored,
            Bf16 8 None TopBit, Bf16 8 Multiply TopBit, Bf16 8 Divide TopBit, Bf16 4 Multiply Mirrored,
            F16 8 None TopBit, F16 8 Multiply TopBit, F16 8 Divide TopBit, F16 4 Multiply Mirrored
        ),
        (..=8, _, Some(directed)) => {
            run!(directed, signs, 8: F32 8 None TopBit, F32 8 None Lopsided)
        }
        (..=8, ..) => run!(shifted, signs, 8: F32 8 None NoZero),
        (16, ..) => run!(shifted, signs, 16: F32 16 None Mirrored, F32 16 None Lopsided),
        _ => run!(shifted, signs, 32:),
    }
}

fn decode_steps(cpu: Cpu, decoding: &Decoding, job: &Job, steps: Steps) {
    use Form::{
        AnyWideMantissa, FullTable, HalfTable, Integers, NarrowMantissa, OneNibble, UnsignedNan,
        WideMantissa,
    };
    macro_rules! run {
        ($decoder:expr, $form:expr; $($cases:tt)*) => {
            specialised!(cpu, job, $form, |known| Decode { decoder: $decoder, known, job, steps }, $($cases)*)
        };
    }
    if let Some(table) = &decoding.table(cpu, job.shape.width, steps.len) {
        return run!(table, table.form;
            F32 8 None FullTable,
            F32 8 None HalfTable, F32 8 Multiply HalfTable, F32 6 None HalfTable, F32 6 Multiply HalfTable,
            Bf16 8 None HalfTable, Bf16 8 Multiply HalfTable, F16 8 None HalfTable, F16 8 Multiply HalfTable
        );
    }
    match &decoding.nibbles {
        Some(nibbles) if job.shape.width <= 8 => run!(nibbles, nibbles.form;
            F32 8 None NarrowMantissa, F32 8 Multiply NarrowMantissa,
            F32 8 None UnsignedNan, F32 8 None WideMantissa, F32 8 None AnyWideMantissa, F32 8 None OneNibble,
            F32 6 None NarrowMantissa, F32 6 Multiply NarrowMantissa,
            F32 4 None OneNibble, F32 4 Multiply OneNibble,
            Bf16 8 None NarrowMantissa, Bf16 8 Multiply NarrowMantissa, Bf16 4 Multiply OneNibble,
            F16 8 None NarrowMantissa, F16 8 Multiply NarrowMantissa, F16 4 Multiply OneNibble
        ),
        _ => run!(&decoding.shifted, decoding.shifted.form; F32 8 Multiply Integers),
    }
}

/// How `len` values are cut into whole steps.
#[derive(Clone, Copy)]
struct Walk {
    cpu: Cpu,
    len: usize,
    /// The values before a vector's boundary, where the steps start again.
    head: usize,
    /// The last values, whose codes would overrun the stream.
    reserve: usize,
    /// Whether a last step can end where the values do.
    tail_overlaps: bool,
}

impl Walk {
    #[inline(always)]
    fn new(cpu: Cpu, job: &Job, values: &[u8]) -> Self {
        let (width, size_log2) = (job.shape.width, job.shape.kind.bytes().trailing_zeros());
        let (len, mut head) = (values.len() >> size_log2, 0);
        let (cpu, reserve) = (cpu.for_len(len), (8 * overrun(width)) >> (width | 1).ilog2());
        // A step can start at the start of any byte, unless it must keep to its blocks.
        let can_start = |at: usize| !job.has_blocks && (at % 8 * width as usize).is_multiple_of(8);
        if len >= WORTH_ALIGNING {
            let unaligned = (values.as_ptr().addr().wrapping_neg() & (cpu.step() - 1)) >> size_log2;
            head = if can_start(unaligned) { unaligned } else { 0 };
        }
        Self {
            cpu,
            len,
            head,
            reserve,
            tail_overlaps: reserve == 0 && len >= cpu.step() && can_start(len),
        }
    }

    /// Each side comes with the bits that a value takes.
    #[inline(always)]
    fn run(self, input: (&[u8], usize), output: (&mut [u8], usize), convert: impl Fn(Steps)) {
        if self.head | self.reserve | self.len & (self.cpu.step() - 1) == 0 {
            convert(Steps { at: 0, len: self.len, input: input.0, output: output.0 });
        } else {
            self.run_in_parts(input, output, &convert);
        }
    }

    fn run_in_parts(
        self,
        (input, input_bits): (&[u8], usize),
        (output, output_bits): (&mut [u8], usize),
        convert: &dyn Fn(Steps),
    ) {
        let (Self { len, head, reserve, tail_overlaps, .. }, step) = (self, self.cpu.step());
        let offset = |at: usize, bits: usize| at / 8 * bits + (at % 8 * bits).div_ceil(8);
        let whole = (len - head).saturating_sub(reserve) & !(step - 1);
        let (tail, has_tail) = (head + whole, head + whole < len);
        for (is_needed, at, len) in [
            (head > 0, 0, step),
            (whole > 0, head, whole),
            (has_tail && tail_overlaps, len.wrapping_sub(step), step),
        ] {
            if is_needed {
                let (input, output) =
                    (&input[offset(at, input_bits)..], &mut output[offset(at, output_bits)..]);
                convert(Steps { at, len, input, output });
            }
        }
        // What is left goes through padded copies.
        for at in (tail..if tail_overlaps { tail } else { len }).step_by(step) {
            let span = |bits| offset(at, bits)..offset(len.min(at + step), bits);
            let (input, output) = (&input[span(input_bits)], &mut output[span(output_bits)]);
            let [from, to] = &mut [[0; PADDED_STEP]; 2];
            from[..input.len()].copy_from_slice(input);
            convert(Steps { at, len: step, input: from, output: to });
            output.copy_from_slice(&to[..output.len()]);
        }
    }
}
