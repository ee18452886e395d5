//! The dot product of two formats of up to 8 bits, decoded in registers.

use core::arch::aarch64::*;

use super::lookup::{Decoder, Extremes};
use super::{STEP, load};
use crate::Codec;

/// The sum over the whole steps and their length, if both formats suit and every code is finite.
#[target_feature(enable = "neon")]
pub(super) fn of_bytes(codecs: [&Codec; 2], a: &[u8], b: &[u8]) -> Option<(f32, usize)> {
    let (a_decoder, b_decoder) = (Decoder::new(codecs[0])?, Decoder::new(codecs[1])?);
    let (mut a_seen, mut b_seen) = (Extremes::new(), Extremes::new());
    let mut sums = [vdupq_n_f32(0.0); 4];
    for (a, b) in a.as_chunks::<STEP>().0.iter().zip(b.as_chunks::<STEP>().0) {
        let (a, b) = (a_decoder.step(load(a), &mut a_seen), b_decoder.step(load(b), &mut b_seen));
        for (sum, (a, b)) in sums.iter_mut().zip(a.into_iter().zip(b)) {
            *sum = vfmaq_f32(*sum, a, b);
        }
    }
    let [w, x, y, z] = sums;
    let sum = vaddvq_f32(vaddq_f32(vaddq_f32(w, x), vaddq_f32(y, z)));
    let are_finite = a_decoder.are_finite(&a_seen) && b_decoder.are_finite(&b_seen);
    are_finite.then_some((sum, a.len() - a.len() % STEP))
}
