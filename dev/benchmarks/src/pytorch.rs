//! PyTorch's `Tensor.copy_`, through its stable C interface, so that no time goes to Python.

#![expect(unsafe_code, reason = "PyTorch is a dynamic library")]

use std::ffi::c_void;
use std::path::Path;
use std::ptr::null_mut;

use anyhow::{Context, Result};
use libloading::Library;

type Tensor = *mut c_void;
type Constant = unsafe extern "C" fn() -> i32;
/// Takes the data, the rank, the sizes and strides, an offset, the dtype, and the device and its index.
type FromBlob =
    unsafe extern "C" fn(*mut c_void, i64, &i64, &i64, i64, i32, i32, i32, &mut Tensor) -> i32;
type CopyInto = unsafe extern "C" fn(Tensor, Tensor, i32) -> i32;
type Delete = unsafe extern "C" fn(Tensor) -> i32;

pub struct PyTorch(Library);

impl PyTorch {
    pub fn load(path: &Path) -> Result<Self> {
        // SAFETY: its initialisers ask nothing of us.
        let library = unsafe { Library::new(path) };
        library.map(Self).with_context(|| format!("cannot load {}", path.display()))
    }

    /// The conversion between two dtypes, which must be as wide as `I` and `O`.
    pub fn conversion<I, O>(
        &self,
        from: &str,
        to: &str,
    ) -> Result<impl Fn(&[I], &mut [O]) + use<'_, I, O>> {
        let symbol = |name: &str| format!("aoti_torch_{name}").into_bytes();
        // SAFETY: the signatures are those in PyTorch's `shim.h`, and its constants have no effect.
        let (from, to, cpu, from_blob, copy, delete) = unsafe {
            let constant = |name: &str| self.0.get::<Constant>(&symbol(name)).map(|get| get());
            (
                constant(&format!("dtype_{from}"))?,
                constant(&format!("dtype_{to}"))?,
                constant("device_type_cpu")?,
                self.0.get::<FromBlob>(&symbol("create_tensor_from_blob"))?,
                self.0.get::<CopyInto>(&symbol("copy_"))?,
                self.0.get::<Delete>(&symbol("delete_tensor_object"))?,
            )
        };
        Ok(move |input: &[I], output: &mut [O]| {
            assert_eq!(input.len(), output.len());
            let (len, mut source, mut target) = (input.len() as i64, null_mut(), null_mut());
            let (input, output) = (input.as_ptr().cast_mut().cast(), output.as_mut_ptr().cast());
            // SAFETY: each tensor borrows a slice for these lines alone, and the input is only read.
            unsafe {
                assert_eq!(from_blob(input, 1, &len, &1, 0, from, cpu, 0, &mut source), 0);
                assert_eq!(from_blob(output, 1, &len, &1, 0, to, cpu, 0, &mut target), 0);
                assert_eq!([copy(target, source, 0), delete(source), delete(target)], [0; 3]);
            }
        })
    }
}
