//! The library built from `peers/`.

#![expect(
    unsafe_code,
    reason = "the peers are a dynamic library, so that they can have their own flags"
)]

use std::path::Path;

use anyhow::{Context, Result};
use libloading::Library;

pub struct Peers(Library);

impl Peers {
    pub fn load(path: &Path) -> Result<Self> {
        // SAFETY: the library is this project's own, and its initialisers ask nothing of us.
        let library = unsafe { Library::new(path) };
        library.map(Self).with_context(|| format!("cannot load {}", path.display()))
    }

    pub fn encoder(
        &self,
        peer: &str,
        format: &str,
    ) -> Result<impl Fn(&[f32], &mut [u8]) + use<'_>> {
        self.conversion(format!("{peer}_{format}_encode"))
    }

    pub fn decoder(
        &self,
        peer: &str,
        format: &str,
    ) -> Result<impl Fn(&[u8], &mut [f32]) + use<'_>> {
        self.conversion(format!("{peer}_{format}_decode"))
    }

    /// The export of this name, which must convert from `I` to `O`.
    pub fn conversion<I: 'static, O: 'static>(
        &self,
        name: String,
    ) -> Result<impl Fn(&[I], &mut [O]) + use<'_, I, O>> {
        type Conversion<I, O> = unsafe extern "C" fn(*const I, *mut O, usize);
        // SAFETY: every export has this signature, with the types that its name implies.
        let convert = unsafe { self.0.get::<Conversion<I, O>>(name.to_lowercase().as_bytes()) }?;
        Ok(move |input: &[I], output: &mut [O]| {
            assert_eq!(input.len(), output.len());
            // SAFETY: the slices are distinct, and both have this length.
            unsafe { convert(input.as_ptr(), output.as_mut_ptr(), input.len()) }
        })
    }

    /// The export of this name, which must give a code for each pair of codes.
    #[expect(clippy::type_complexity, reason = "an `impl Fn` can have no alias")]
    pub fn binary(&self, name: &str) -> Result<impl Fn(&[u8], &[u8], &mut [u8]) + use<'_>> {
        type Binary = unsafe extern "C" fn(*const u8, *const u8, *mut u8, usize);
        // SAFETY: every export of an operator has this signature.
        let operate = unsafe { self.0.get::<Binary>(name.as_bytes()) }?;
        Ok(move |a: &[u8], b: &[u8], results: &mut [u8]| {
            assert_eq!([a.len(), b.len()], [results.len(); 2]);
            // SAFETY: the results are distinct from the operands, and all have this length.
            unsafe { operate(a.as_ptr(), b.as_ptr(), results.as_mut_ptr(), a.len()) }
        })
    }

    /// The export of this name, which must be a dot product of codes.
    pub fn dot(&self, name: &str) -> Result<impl Fn(&[u8], &[u8]) -> f32 + use<'_>> {
        type Dot = unsafe extern "C" fn(*const u8, *const u8, usize) -> f32;
        // SAFETY: every export of a dot product has this signature.
        let dot = unsafe { self.0.get::<Dot>(name.to_lowercase().as_bytes()) }?;
        Ok(move |a: &[u8], b: &[u8]| {
            assert_eq!(a.len(), b.len());
            // SAFETY: both slices have this length.
            unsafe { dot(a.as_ptr(), b.as_ptr(), a.len()) }
        })
    }
}
