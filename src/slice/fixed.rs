//! Slices of fixed-point values, with no floating-point arithmetic.

use super::{check_lengths, map};
use crate::{Minifloat, SliceError};

/// Rounds each integer, divided by 2^`fraction_bits`, as [`Minifloat::from_fixed`] does.
///
/// ```
/// use picofloat::{E4M3, slice};
///
/// let counts: [u16; 3] = [0, 1800, 4095];
/// let mut codes = [E4M3::ZERO; 3];
/// slice::encode_fixed(&counts, 10, &mut codes)?;
/// assert_eq!(codes.map(E4M3::to_f32), [0.0, 1.75, 4.0]);
/// # Ok::<(), picofloat::SliceError>(())
/// ```
///
/// # Errors
///
/// If the slices differ in length.
pub fn encode_fixed<I: Copy + Into<i32>, T: Minifloat>(
    values: &[I],
    fraction_bits: u32,
    codes: &mut [T],
) -> Result<(), SliceError> {
    check_lengths(values, codes)?;
    map(values, codes, |value| T::from_fixed(value.into(), fraction_bits));
    Ok(())
}

/// Writes each value times 2^`fraction_bits`, as [`Minifloat::to_fixed`] gives it.
///
/// # Errors
///
/// If the slices differ in length.
pub fn decode_fixed<T: Minifloat>(
    codes: &[T],
    fraction_bits: u32,
    values: &mut [i32],
) -> Result<(), SliceError> {
    check_lengths(codes, values)?;
    map(codes, values, |code| code.to_fixed(fraction_bits));
    Ok(())
}
