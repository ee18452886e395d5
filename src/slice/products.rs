//! The fast dot product: a kernel that decodes both sides in registers, or else two in a row.

use minifloat_tables::stream::bits_of;

use super::kernels::Kernels;
use super::{Options, as_bits};
use crate::arch::as_bytes;
use crate::arch::dot::{self, Operand};
use crate::scalar::ScalarCodec;
use crate::{Bits, Minifloat};

/// The elements of each side that pass through the stack at a time.
const STAGE: usize = 1024;

impl<T: Minifloat> Operand for T {
    const CODEC: ScalarCodec = <T as Minifloat>::CODEC.scalar;
}

/// The slices have the same length.
pub(crate) fn dot<A: Minifloat, B: Minifloat>(a: &[A], b: &[B]) -> f32 {
    let kernels =
        Kernels::new(|| &<A as Minifloat>::CODEC).zip(Kernels::new(|| &<B as Minifloat>::CODEC));
    let Some((for_a, for_b)) = kernels else {
        return a.iter().zip(b).fold(0.0, |sum, (a, b)| sum + a.to_f32() * b.to_f32());
    };
    let (a, b) = (as_bits(a), as_bits(b));
    let (sum, done) = dot::of_codes::<A, B>(for_a.cpu, as_bytes(a), as_bytes(b));
    if done == a.len() { sum } else { sum + through_f32((for_a, &a[done..]), (for_b, &b[done..])) }
}

fn through_f32<A: Bits, B: Bits>((for_a, a): (Kernels, &[A]), (for_b, b): (Kernels, &[B])) -> f32 {
    let ([mut a_values, mut b_values], mut sum) = ([[0.0_f32; STAGE]; 2], 0.0_f32);
    for (a, b) in a.chunks(STAGE).zip(b.chunks(STAGE)) {
        let (a_values, b_values) = (&mut a_values[..a.len()], &mut b_values[..b.len()]);
        for_a.decode(a, bits_of::<A>(), a_values, Options::new());
        for_b.decode(b, bits_of::<B>(), b_values, Options::new());
        sum += dot::of_floats(for_a.cpu, a_values, b_values);
        if sum.is_nan() {
            break;
        }
    }
    sum
}
