//! ggml's row functions, in a library that xtask builds from its source.

#![expect(unsafe_code, reason = "ggml is a dynamic library")]

use std::ffi::c_int;
use std::path::Path;

use anyhow::{Context, Result};
use libloading::Library;
use picofloat::block::{Layout, ggml};

/// Takes an input, an output and the number of values.
type ConvertRow<I, O> = unsafe extern "C" fn(*const I, *mut O, i64);
/// Takes the number of values; the result and two rows, each with a stride; and the number of rows.
type Dot = unsafe extern "C" fn(c_int, &mut f32, usize, *const u8, usize, *const u8, usize, c_int);

/// A Q8_0 block is an f16 scale and a byte for each value.
const Q8_VALUES: usize = 32;
const Q8_BYTES: usize = 2 + Q8_VALUES;

pub struct Ggml(Library);

impl Ggml {
    pub fn load(path: &Path) -> Result<Self> {
        // SAFETY: its initialisers ask nothing of us.
        let library = unsafe { Library::new(path) };
        let library = library.with_context(|| format!("cannot load {}", path.display()))?;
        // SAFETY: the signature is that in `ggml-cpu.h`. It fills the tables that products read.
        unsafe { library.get::<unsafe extern "C" fn()>(b"ggml_cpu_init")?() };
        Ok(Self(library))
    }

    /// `name` is ggml's for the layout's format.
    pub fn quantizer(
        &self,
        name: &str,
        layout: Layout,
    ) -> Result<impl Fn(&[f32], &mut [u8]) + use<'_>> {
        self.conversion(format!("quantize_row_{name}_ref"), layout)
    }

    pub fn dequantizer(
        &self,
        name: &str,
        layout: Layout,
    ) -> Result<impl Fn(&[u8], &mut [f32]) + use<'_>> {
        self.conversion(format!("dequantize_row_{name}"), layout)
    }

    /// A matrix times a vector, which is first quantised to Q8_0, as in ggml's own products.
    pub fn matvec(
        &self,
        name: &str,
        layout: Layout,
        matrix: Vec<u8>,
    ) -> Result<impl Fn(&[f32], &mut [f32]) + use<'_>> {
        let (rows, columns) = layout.shape();
        assert_eq!(matrix.len(), ggml::bytes(layout)?);
        // SAFETY: the signatures are those in ggml's `quants.h`.
        let (quantize, dot) = unsafe {
            let quantize = self.0.get::<ConvertRow<f32, u8>>(b"quantize_row_q8_0")?;
            (quantize, self.0.get::<Dot>(format!("ggml_vec_dot_{name}_q8_0").as_bytes())?)
        };
        Ok(move |vector: &[f32], product: &mut [f32]| {
            assert_eq!(vector.len(), columns);
            let mut q8 = vec![0; columns / Q8_VALUES * Q8_BYTES];
            // SAFETY: the vector, its blocks and each row of the matrix hold `columns` values.
            unsafe {
                quantize(vector.as_ptr(), q8.as_mut_ptr(), columns as i64);
                for (row, sum) in matrix.chunks(matrix.len() / rows).zip(product) {
                    dot(columns as c_int, sum, 0, row.as_ptr(), 0, q8.as_ptr(), 0, 1);
                }
            }
        })
    }

    /// Between the layout's values, as `f32`, and its blocks, as bytes.
    fn conversion<I: 'static, O: 'static>(
        &self,
        symbol: String,
        layout: Layout,
    ) -> Result<impl Fn(&[I], &mut [O]) + use<'_, I, O>> {
        let (values, bytes) = (layout.shape().0 * layout.shape().1, ggml::bytes(layout)?);
        let len = move |size| if size == 1 { bytes } else { values };
        // SAFETY: the signature is that in `ggml-quants.h`.
        let convert = unsafe { self.0.get::<ConvertRow<I, O>>(symbol.to_lowercase().as_bytes()) }?;
        Ok(move |input: &[I], output: &mut [O]| {
            assert_eq!((input.len(), output.len()), (len(size_of::<I>()), len(size_of::<O>())));
            // SAFETY: the slices are distinct, and each holds this many values.
            unsafe { convert(input.as_ptr(), output.as_mut_ptr(), values as i64) }
        })
    }
}
