//! Stands in for the vector kernels on a target that has none, so that they cost it no code.

use crate::{Bits, Codec};

#[derive(Clone, Copy)]
pub(super) enum Kernels {}

impl Kernels {
    #[inline(always)]
    pub(super) fn for_len(_: usize) -> Option<Self> {
        None
    }

    pub(super) fn encode<B: Bits>(self, _: &Codec, _: &[f32], _: &mut [B]) {
        match self {}
    }

    pub(super) fn decode<B: Bits>(self, _: &Codec, _: &[B], _: &mut [f32]) {
        match self {}
    }

    pub(super) fn round(self, _: &Codec, _: &mut [f32]) {
        match self {}
    }
}
