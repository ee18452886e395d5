//! Stands in for the vector code on a target that has none: every row is declined.

use super::coder::Coder;
use super::portable::{CounterRng, Row};
use crate::slice::Float;

pub(super) fn choose_scales(_: &Coder, _: usize, _: &[impl Float], _: &mut [u8]) -> Option<usize> {
    None
}

pub(super) fn encode(
    _: &Coder,
    _: usize,
    _: &[impl Float],
    _: &mut Option<CounterRng>,
    _: &[u8],
    _: &mut [u8],
) -> Option<()> {
    None
}

pub(super) fn decode(_: &Coder, _: Row<'_>, _: &mut [impl Float]) -> Option<()> {
    None
}

pub(super) fn dot(_: &Coder, _: Row<'_>, _: &[f32]) -> Option<f32> {
    None
}
