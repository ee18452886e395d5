//! Whole slices at once, with vector instructions where the CPU has them.
//!
//! The results are those of the scalar conversions, at any length and alignment. Nothing allocates
//! or panics. On x86-64 the `std` feature detects AVX2 and AVX-512 at run time; without it, they are
//! used only if the build enables them. AArch64 uses NEON, and WebAssembly simd128 if the build
//! enables it. With the `rayon` feature, large slices go to its threads, and rayon allocates. For a
//! format or policy that is chosen at run time, see [`Codec::encode_slice`](crate::Codec::encode_slice).
//!
//! ```
//! use picofloat::{E4M3, slice};
//!
//! let mut values = [1.8_f32, -0.3, 1000.0];
//! let mut codes = [E4M3::default(); 3];
//! slice::encode(&values, &mut codes)?;
//! slice::decode(&codes, &mut values)?;
//! assert_eq!(values, [1.75, -0.3125, 448.0]);
//! # Ok::<(), picofloat::SliceError>(())
//! ```

mod codec;
mod dispatch;
mod fixed;
mod float;
mod kernels;
mod options;
mod products;
#[cfg(feature = "rayon")]
pub(crate) mod threads;

use core::marker::PhantomData;

pub use fixed::{decode_fixed, encode_fixed};
pub use float::Float;
pub use options::Options;
pub(crate) use products::dot;

use crate::arch::Cpu;
use crate::packed::PackError;
use crate::{Bits, Minifloat, SliceError};

/// Rounds each value to a `T`, once, as [`Minifloat::from_f32`] does.
///
/// # Errors
///
/// If the slices differ in length.
pub fn encode<T: Minifloat>(values: &[impl Float], codes: &mut [T]) -> Result<(), SliceError> {
    dispatch::encode(PhantomData::<T>, values, as_bits_mut(codes), Options::new())
}

/// Writes the value of each code: exactly, or else the nearest `f16` or `bf16` with ties to even.
///
/// # Errors
///
/// If the slices differ in length.
pub fn decode<T: Minifloat>(codes: &[T], values: &mut [impl Float]) -> Result<(), SliceError> {
    dispatch::decode(PhantomData::<T>, as_bits(codes), values, Options::new())
}

/// [`encode`] with a scale, stochastic rounding, or both.
///
/// # Errors
///
/// If the slices differ in length.
#[inline]
pub fn encode_with<T: Minifloat>(
    values: &[impl Float],
    codes: &mut [T],
    options: Options,
) -> Result<(), SliceError> {
    dispatch::encode(PhantomData::<T>, values, as_bits_mut(codes), options)
}

/// [`decode`] with a scale.
///
/// # Errors
///
/// If the slices differ in length.
#[inline]
pub fn decode_with<T: Minifloat>(
    codes: &[T],
    values: &mut [impl Float],
    options: Options,
) -> Result<(), SliceError> {
    dispatch::decode(PhantomData::<T>, as_bits(codes), values, options)
}

/// [`encode_with`], straight into the [bit stream](crate::packed), which is padded with zeros.
///
/// # Errors
///
/// [`PackError::Length`], unless `stream` is the shortest that holds the codes.
#[inline]
pub fn encode_packed<T: Minifloat>(
    values: &[impl Float],
    stream: &mut [impl Bits],
    options: Options,
) -> Result<(), PackError> {
    dispatch::encode_packed(PhantomData::<T>, values, stream, options)
}

/// [`decode_with`], straight from the [bit stream](crate::packed). The padding is ignored.
///
/// # Errors
///
/// [`PackError::Length`], unless `stream` is the shortest that holds a code for each value.
#[inline]
pub fn decode_packed<T: Minifloat>(
    stream: &[impl Bits],
    values: &mut [impl Float],
    options: Options,
) -> Result<(), PackError> {
    dispatch::decode_packed(PhantomData::<T>, stream, values, options)
}

/// Replaces each value with what it would be after a trip through `T`.
pub fn round<T: Minifloat>(values: &mut [impl Float]) {
    dispatch::round(PhantomData::<T>, values);
}

/// Rounds each element to another format, once, as [`Minifloat::cast`] does.
///
/// # Errors
///
/// If the slices differ in length.
pub fn cast<S: Minifloat, T: Minifloat>(input: &[S], output: &mut [T]) -> Result<(), SliceError> {
    dispatch::cast((PhantomData::<S>, as_bits(input)), (PhantomData::<T>, as_bits_mut(output)))
}

/// The largest absolute value, for choosing a scale: NaN if any value is, and 0 if there are none.
///
/// ```
/// use picofloat::slice::max_magnitude;
///
/// assert_eq!(max_magnitude(&[1.0_f32, -3.0]), 3.0);
/// assert!(max_magnitude(&[f32::NAN, f32::INFINITY]).is_nan());
/// ```
#[must_use]
pub fn max_magnitude<F: Float>(values: &[F]) -> F {
    #[cfg(feature = "rayon")]
    if threads::worth_splitting(values.len()) {
        use rayon::prelude::*;
        let pieces = values.par_chunks(threads::PIECE).map(max_magnitude);
        return pieces.reduce(|| F::max_magnitude(&[]), |a, b| F::max_magnitude(&[a, b]));
    }
    vectorized(
        #[inline(always)]
        || F::max_magnitude(values),
    )
}

/// The largest absolute value that is finite, or 0.
pub(crate) fn max_finite_magnitude<F: Float>(values: &[F]) -> F {
    vectorized(
        #[inline(always)]
        || F::max_finite_magnitude(values),
    )
}

#[inline(always)]
fn vectorized<R>(work: impl FnOnce() -> R) -> R {
    match Cpu::current() {
        Some(cpu) => cpu.vectorize(work),
        None => work(),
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
