//! ggml's MXFP4 and NVFP4 blocks, as GGUF files hold them.
//!
//! An MXFP4 block is a scale and 16 bytes. An NVFP4 block is four scales and four runs of 8 bytes.
//! Under one scale, the low nibbles are the first half of the elements, and the high nibbles the
//! second. NVFP4's tensor scale is in no block: keep it beside them.

use core::num::FpCategory;

use super::{BlockError, BlockFormat, Blocks, Buffer, Layout, ScaleRule};
use crate::{Format, UE4M3, UE8M0};

/// One of ggml's two kinds of block.
#[derive(Clone, Copy)]
struct Kind {
    scale: Format,
    scales: usize,
    /// The bytes of elements under one scale.
    run: usize,
}

impl Kind {
    fn of(layout: Layout) -> Result<Self, BlockError> {
        let format = layout.format();
        let kind = if BlockFormat::new(format.element(), format.scale(), format.span())
            == Ok(BlockFormat::NVFP4)
        {
            Self { scale: UE4M3::FORMAT, scales: 4, run: 8 }
        } else if format.with_rule(ScaleRule::Floor) == Ok(BlockFormat::MXFP4) {
            Self { scale: UE8M0::FORMAT, scales: 1, run: 16 }
        } else {
            return Err(BlockError::GgmlFormat);
        };
        let (columns, multiple) = (layout.shape().1, 2 * kind.scales * kind.run);
        if columns.is_multiple_of(multiple) {
            Ok(kind)
        } else {
            Err(BlockError::GgmlColumns { columns, multiple })
        }
    }

    /// The `max` here and in `bytes` keeps the panic of `chunks(0)` out of firmware.
    #[inline]
    fn run(self) -> usize {
        self.run.max(1)
    }

    #[inline]
    fn bytes(self) -> usize {
        (self.scales * (1 + self.run)).max(1)
    }

    fn is_nan(self, scale: u8) -> bool {
        self.scale.classify(scale.into()) == FpCategory::Nan
    }

    /// Each scale, with the bytes under it.
    fn runs(self, ggml: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
        let blocks = ggml.chunks(self.bytes());
        let parts = blocks.filter_map(move |block| block.split_at_checked(self.scales));
        parts.flat_map(move |(scales, runs)| scales.iter().copied().zip(runs.chunks(self.run())))
    }
}

/// The size of a matrix in ggml's blocks.
///
/// # Errors
///
/// If the format is not MXFP4 or NVFP4, under any rule; or a row is not whole blocks of 32 or 64.
pub fn bytes(layout: Layout) -> Result<usize, BlockError> {
    Kind::of(layout).map(|_| layout.scale_bytes().wrapping_add(layout.element_bytes()))
}

/// Writes `blocks` in ggml's layout.
///
/// # Errors
///
/// As [`bytes`]; if `ggml` is not that long; and [`BlockError::GgmlNan`] if a scale is NaN, which
/// ggml would read as a number.
pub fn write(blocks: &Blocks<impl AsRef<[u8]>>, ggml: &mut [u8]) -> Result<(), BlockError> {
    let kind = Kind::of(blocks.layout())?;
    Buffer::Foreign.check(ggml, bytes(blocks.layout())?)?;
    if let Some(block) = blocks.scales().iter().position(|&scale| kind.is_nan(scale)) {
        return Err(BlockError::GgmlNan { block });
    }
    let mut ours = blocks.scales().iter().zip(blocks.elements().chunks(kind.run()));
    let theirs = ggml.chunks_mut(kind.bytes());
    for (scales, runs) in theirs.filter_map(|block| block.split_at_mut_checked(kind.scales)) {
        let places = scales.iter_mut().zip(runs.chunks_mut(kind.run()));
        for ((their_scale, their_run), (&scale, run)) in places.zip(&mut ours) {
            *their_scale = scale;
            let (first, second) = run.split_at(run.len() / 2);
            for (pair, halves) in
                their_run.as_chunks_mut().0.iter_mut().zip(first.iter().zip(second))
            {
                *pair = transpose([*halves.0, *halves.1]);
            }
        }
    }
    Ok(())
}

/// Fills `scales` and `elements` from ggml's blocks.
///
/// ggml's quantiser gives some tiny blocks the scale that is NaN here, and zeros under it. They
/// come out with scale code 0, so that they are zeros still.
///
/// # Errors
///
/// As [`bytes`]; if a buffer's length is not the layout's; and [`BlockError::GgmlNan`] if any other
/// block has that scale.
pub fn read(
    layout: Layout,
    ggml: &[u8],
    scales: &mut [u8],
    elements: &mut [u8],
) -> Result<(), BlockError> {
    let kind = Kind::of(layout)?;
    Buffer::Foreign.check(ggml, bytes(layout)?)?;
    layout.check(scales, elements)?;
    let has_no_equal = |(scale, run): (u8, &[u8])| {
        kind.is_nan(scale) && run.iter().any(|magnitudes| magnitudes & 0x77 != 0)
    };
    if let Some(block) = kind.runs(ggml).position(has_no_equal) {
        return Err(BlockError::GgmlNan { block });
    }
    let ours = scales.iter_mut().zip(elements.chunks_mut(kind.run()));
    for ((scale, run), (their_scale, their_run)) in ours.zip(kind.runs(ggml)) {
        *scale = if kind.is_nan(their_scale) { 0 } else { their_scale };
        let (first, second) = run.split_at_mut(run.len() / 2);
        for (halves, &pair) in first.iter_mut().zip(second).zip(their_run.as_chunks().0) {
            [*halves.0, *halves.1] = transpose(pair);
        }
    }
    Ok(())
}

/// Two bytes as a 2 by 2 matrix of nibbles.
#[inline]
fn transpose([a, b]: [u8; 2]) -> [u8; 2] {
    [a & 0x0F | b << 4, a >> 4 | b & 0xF0]
}
