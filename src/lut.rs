//! Lookup tables over every code of a narrow format.

use core::fmt;

use crate::float_mode::in_default_mode;
use crate::slice::{check_lengths, map};
use crate::traits::from_code;
use crate::{Minifloat, SliceError};

/// A type of up to 8 bits, which can index a [`Lut`].
#[diagnostic::on_unimplemented(
    message = "a lookup table needs a format of up to 8 bits, which `{Self}` is not"
)]
pub trait Narrow: Minifloat<Bits = u8> {
    /// An array with an entry for each code: `[V; 16]` for a format of 4 bits.
    type Array<V: Copy>: Copy + AsRef<[V]> + Entries<V>;

    /// The value of every code. It takes memory only in a program that calls this.
    fn decode_table() -> &'static Lut<Self, f32>;
}

/// An array whose length is a power of two.
pub trait Entries<V> {
    fn tabulate(entry: impl FnMut(usize) -> V) -> Self;
    fn at(&self, code: u8) -> V;
}

impl<V: Copy, const N: usize> Entries<V> for [V; N] {
    fn tabulate(entry: impl FnMut(usize) -> V) -> Self {
        core::array::from_fn(entry)
    }

    #[inline(always)]
    fn at(&self, code: u8) -> V {
        self[code as usize % N]
    }
}

/// A function of a narrow format, as a table with one `V` for each code.
///
/// Any function then costs one load. Build it at compile time with [`lut!`](crate::lut!), or at run
/// time:
///
/// ```
/// use picofloat::{E2M1, Lut};
///
/// let halves = Lut::from_fn(|x: E2M1| (2.0 * x.to_f32()) as i8);
/// assert_eq!(halves.get(E2M1::MIN), -12);
/// assert_eq!(size_of_val(&halves), 16);
/// ```
///
/// A format of more than 8 bits does not compile:
///
/// ```compile_fail,E0277
/// picofloat::Lut::from_fn(|x: picofloat::UF11| x.to_f32());
/// ```
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Lut<T: Narrow, V: Copy>(T::Array<V>);

impl<T: Narrow, V: Copy> Lut<T, V> {
    /// The table with these entries, in the order of their codes.
    pub const fn new(entries: T::Array<V>) -> Self {
        Self(entries)
    }

    /// Calls `function` once on each code, NaNs and infinities included.
    pub fn from_fn(mut function: impl FnMut(T) -> V) -> Self {
        Self(Entries::tabulate(|code| function(from_code(code as u32))))
    }

    /// The entries, in the order of their codes.
    pub const fn entries(&self) -> &T::Array<V> {
        &self.0
    }

    /// The entry for `value`: one load, with no bounds check.
    #[inline(always)]
    pub fn get(&self, value: T) -> V {
        self.0.at(value.to_bits())
    }

    /// Looks up each of `input`.
    ///
    /// # Errors
    ///
    /// If the lengths differ. Nothing is written then.
    #[inline]
    pub fn apply(&self, input: &[T], output: &mut [V]) -> Result<(), SliceError> {
        check_lengths(input, output)?;
        map(input, output, |value| self.get(value));
        Ok(())
    }
}

impl<T: Narrow, V: Minifloat> Lut<T, V> {
    /// Calls `function` once on each code, and rounds its `f32` or `f64` once, under `V`'s policy.
    pub fn rounded<R: Into<f64>>(mut function: impl FnMut(T) -> R) -> Self {
        Self::from_fn(|value| {
            let result = function(value);
            V::from_f64(in_default_mode(move || result.into()))
        })
    }
}

impl<T: Narrow> Lut<T, T> {
    /// Replaces each value with its entry.
    #[inline]
    pub fn apply_in_place(&self, values: &mut [T]) {
        for value in values {
            *value = self.get(*value);
        }
    }
}

impl<T: Narrow, V: Copy + fmt::Debug> fmt::Debug for Lut<T, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.as_ref().fmt(f)
    }
}

/// Builds a [`Lut`] in a `const` or `static`, from what looks like a closure.
///
/// The body may call any `const fn`. With `=> Type` after it, its `f32` or `f64` is rounded once to
/// that type.
///
/// ```
/// use picofloat::{E4M3, Lut, lut};
///
/// static MILLIVOLTS: Lut<E4M3, i16> = lut!(|x: E4M3| (x.to_f32() * 62.5) as i16);
/// assert_eq!(MILLIVOLTS.get(E4M3::MAX), 28_000);
///
/// static THIRDS: Lut<E4M3, E4M3> = lut!(|x: E4M3| x.to_f64() / 3.0 => E4M3);
/// assert_eq!(THIRDS.get(E4M3::ONE).to_f32(), 0.343_75);
/// ```
#[macro_export]
macro_rules! lut {
    (|$value:ident: $input:ty| $result:expr => $output:ty $(,)?) => {
        $crate::lut!(|$value: $input| <$output>::from_f64($result as f64))
    };
    (|$value:ident: $input:ty| $entry:expr $(,)?) => {{
        let $value = <$input>::from_bits(0);
        let mut entries = [$entry; 1 << <$input>::BITS];
        let mut code = 0;
        while code < const { <$input>::FORMAT.code_mask().to_le_bytes()[0] } {
            code += 1;
            let $value = <$input>::from_bits(code);
            entries[code as usize] = $entry;
        }
        $crate::Lut::<$input, _>::new(entries)
    }};
}

/// Reads a table that the macro wrote as a byte string. Decoding each code in a `static` instead
/// would add a tenth to the time that every `minifloat!` call takes to compile.
#[expect(unsafe_code, reason = "a cast of plain data")]
pub const fn floats<const BYTES: usize, const N: usize>(bytes: &[u8; BYTES]) -> [f32; N] {
    assert!(BYTES == size_of::<[f32; N]>());
    // SAFETY: the sizes are equal, and any bits are a valid `f32`.
    unsafe { bytes.as_ptr().cast::<[f32; N]>().read_unaligned() }
}

/// Pasted into every type of up to 8 bits.
#[doc(hidden)]
#[macro_export]
macro_rules! __implement_narrow {
    ($name:ident, $little_endian:literal, $big_endian:literal) => {
        impl $name {
            /// The value of every code. It takes memory only in a program that calls this.
            #[inline]
            #[must_use]
            pub const fn decode_table() -> &'static $crate::Lut<Self, f32> {
                static TABLE: $crate::Lut<$name, f32> =
                    $crate::Lut::new($crate::__private::floats(
                        if cfg!(target_endian = "little") { $little_endian } else { $big_endian },
                    ));
                &TABLE
            }
        }

        impl $crate::Narrow for $name {
            type Array<__Entry: ::core::marker::Copy> = [__Entry; 1 << $name::BITS];

            #[inline]
            fn decode_table() -> &'static $crate::Lut<Self, f32> {
                Self::decode_table()
            }
        }
    };
}
