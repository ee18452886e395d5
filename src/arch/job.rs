//! What the slice driver asks of a kernel.

use core::slice;

use super::codes::overrun;
use super::{Factors, Kind, Scaling, Vector};

/// A conversion, less its format and its memory.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub shape: Shape,
    pub factors: Factors<'a>,
    /// Whether the factors are blocks'. Then a block whose factor is NaN is encoded as codes of 0.
    pub has_blocks: bool,
    /// Whether a factor [may make a NaN](Factors::can_make_nan) when decoding.
    pub makes_nans: bool,
    /// How many bytes ahead of the values to prefetch when encoding, or 0.
    pub lookahead: usize,
}

impl<'a> Job<'a> {
    /// Fewer bytes than this may well be in the cache, where prefetching only costs time.
    pub const WORTH_PREFETCHING: usize = 256 << 10;
    /// In bytes, the least distance that hides the memory's latency.
    pub const LOOKAHEAD: usize = 4 << 10;

    pub const PLAIN: Self = Self::unscaled(Kind::F32, 8);

    #[inline(always)]
    pub const fn unscaled(kind: Kind, width: u32) -> Self {
        let shape = Shape { kind, width, scaling: Scaling::None };
        Self {
            shape,
            factors: Factors::uniform(&[1.0; _]),
            has_blocks: false,
            makes_nans: true,
            lookahead: 0,
        }
    }

    #[inline(always)]
    pub const fn scaled(self, scaling: Scaling, factors: Factors<'a>) -> Self {
        Self { shape: Shape { scaling, ..self.shape }, factors, ..self }
    }
}

/// What a kernel's loop branches on.
#[derive(Clone, Copy, PartialEq)]
pub struct Shape {
    pub kind: Kind,
    /// The bits that a code takes in the stream.
    pub width: u32,
    pub scaling: Scaling,
}

/// Whole steps: `len` values, from the one at index `at` on. The memory may go on after them.
pub struct Steps<'a> {
    pub at: usize,
    pub len: usize,
    pub input: &'a [u8],
    pub output: &'a mut [u8],
}

impl Steps<'_> {
    /// Calls `step` with the index of each step's first value, its input and its output. The codes
    /// come with their overrun.
    #[inline(always)]
    pub fn for_each<V: Vector>(
        self,
        shape: Shape,
        is_encoding: bool,
        mut step: impl FnMut(usize, &[u8], &mut [u8]),
    ) {
        let values = (V::BYTES * shape.kind.bytes(), 0);
        let codes = (V::BYTES / 8 * shape.width as usize, overrun(shape.width));
        let [(read, overread), (written, overwritten)] =
            if is_encoding { [values, codes] } else { [codes, values] };
        let count = self.len / V::BYTES;
        let input = self.input[..count * read + overread].as_ptr();
        let output = self.output[..count * written + overwritten].as_mut_ptr();
        for index in 0..count {
            // SAFETY: both lie within the slices just above, and last only for this step.
            let (input, output) = unsafe {
                (
                    slice::from_raw_parts(input.add(index * read), read + overread),
                    slice::from_raw_parts_mut(output.add(index * written), written + overwritten),
                )
            };
            step(self.at + index * V::BYTES, input, output);
        }
    }
}
