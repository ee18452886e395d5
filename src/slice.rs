//! Whole slices at once, with vector instructions where the CPU has them.
//!
//! The results are those of the scalar conversions, at any length and alignment. Nothing allocates
//! or panics. On x86-64 the `std` feature detects AVX2 and FMA at run time; without it, they are
//! used only if the build enables them. For a format or policy that is chosen at run time, see
//! [`Codec::encode_slice`].
//!
//! ```
//! use picofloat::{E4M3, slice};
//!
//! let mut values = [1.8, -0.3, 1000.0];
//! let mut codes = [E4M3::default(); 3];
//! slice::encode(&values, &mut codes)?;
//! slice::decode(&codes, &mut values)?;
//! assert_eq!(values, [1.75, -0.3125, 448.0]);
//! # Ok::<(), picofloat::SliceError>(())
//! ```

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[path = "slice/avx2/mod.rs"]
mod vector;
#[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
#[path = "slice/none.rs"]
mod vector;

mod fixed;

pub use fixed::{decode_fixed, encode_fixed};
use vector::Kernels;

use crate::{Bits, Codec, Minifloat, SliceError};

/// Rounds each value to a `T`, as [`Minifloat::from_f32`] does.
///
/// # Errors
///
/// If the slices differ in length.
pub fn encode<T: Minifloat>(values: &[f32], codes: &mut [T]) -> Result<(), SliceError> {
    check_lengths(values, codes)?;
    match Kernels::for_len(values.len()) {
        Some(kernels) => kernels.encode(&T::CODEC, values, as_bits_mut(codes)),
        None => map(values, codes, T::from_f32),
    }
    Ok(())
}

/// Writes the exact value of each code, as [`Minifloat::to_f32`] gives it.
///
/// # Errors
///
/// If the slices differ in length.
pub fn decode<T: Minifloat>(codes: &[T], values: &mut [f32]) -> Result<(), SliceError> {
    check_lengths(codes, values)?;
    match Kernels::for_len(values.len()) {
        Some(kernels) => kernels.decode(&T::CODEC, as_bits(codes), values),
        None => map(codes, values, T::to_f32),
    }
    Ok(())
}

/// Replaces each value with what it would be after a trip through `T`.
pub fn round<T: Minifloat>(values: &mut [f32]) {
    match Kernels::for_len(values.len()) {
        Some(kernels) => kernels.round(&T::CODEC, values),
        None => values.iter_mut().for_each(|value| *value = T::from_f32(*value).to_f32()),
    }
}

impl Codec {
    /// Writes the code of each value.
    ///
    /// ```
    /// use picofloat::{Codec, E4M3, Rounding};
    ///
    /// let codec = Codec::new(E4M3::FORMAT, E4M3::POLICY.with_rounding(Rounding::Up));
    /// let mut codes = [0_u8; 2];
    /// codec.encode_slice(&[1.0, 1.01], &mut codes)?;
    /// assert_eq!(codes, [0x38, 0x39]);
    /// # Ok::<(), picofloat::SliceError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the slices differ in length, or `B` is narrower than the format.
    pub fn encode_slice<B: Bits>(&self, values: &[f32], codes: &mut [B]) -> Result<(), SliceError> {
        self.check_width::<B>()?;
        check_lengths(values, codes)?;
        match Kernels::for_len(values.len()) {
            Some(kernels) => kernels.encode(self, values, codes),
            None => map(values, codes, |value| B::truncate(self.encode(value))),
        }
        Ok(())
    }

    /// Writes the value of each code. Bits above the format's width are ignored.
    ///
    /// # Errors
    ///
    /// If the slices differ in length, or `B` is narrower than the format.
    pub fn decode_slice<B: Bits>(&self, codes: &[B], values: &mut [f32]) -> Result<(), SliceError> {
        self.check_width::<B>()?;
        check_lengths(codes, values)?;
        match Kernels::for_len(values.len()) {
            Some(kernels) => kernels.decode(self, codes, values),
            None => map(codes, values, |code| self.decode(code.into())),
        }
        Ok(())
    }

    /// Replaces each value with the value of its code.
    pub fn round_slice(&self, values: &mut [f32]) {
        match Kernels::for_len(values.len()) {
            Some(kernels) => kernels.round(self, values),
            None => values.iter_mut().for_each(|value| *value = self.decode(self.encode(*value))),
        }
    }

    fn check_width<B: Bits>(&self) -> Result<(), SliceError> {
        let (format_bits, integer_bits) = (self.format().bits(), 8 * size_of::<B>() as u32);
        if format_bits > integer_bits {
            return Err(SliceError::Width { format_bits, integer_bits });
        }
        Ok(())
    }
}

pub(crate) fn check_lengths<I, O>(input: &[I], output: &[O]) -> Result<(), SliceError> {
    let (input, output) = (input.len(), output.len());
    if input == output { Ok(()) } else { Err(SliceError::Length { input, output }) }
}

/// Always inlined, so that the loop is vectorised with its caller's instructions.
#[inline(always)]
pub(crate) fn map<I: Copy, O>(input: &[I], output: &mut [O], convert: impl Fn(I) -> O) {
    for (output, &input) in output.iter_mut().zip(input) {
        *output = convert(input);
    }
}

#[expect(unsafe_code, reason = "lets all types of one width share the kernels")]
fn as_bits<T: Minifloat>(codes: &[T]) -> &[T::Bits] {
    // SAFETY: `Transparent` promises that `T` has the layout of `T::Bits`.
    unsafe { core::slice::from_raw_parts(codes.as_ptr().cast(), codes.len()) }
}

#[expect(unsafe_code, reason = "lets all types of one width share the kernels")]
fn as_bits_mut<T: Minifloat>(codes: &mut [T]) -> &mut [T::Bits] {
    // SAFETY: `Transparent` promises that layout, and that any bits are a valid `T`.
    unsafe { core::slice::from_raw_parts_mut(codes.as_mut_ptr().cast(), codes.len()) }
}
