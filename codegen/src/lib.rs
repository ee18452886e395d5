//! Spec in, source text out: codecs for small floating-point formats in Rust, C, CUDA, HIP, WGSL,
//! JavaScript and Python.
//!
//! It works the same in a `build.rs` and at run time:
//!
//! ```
//! use picofloat_codegen::{Generator, Target};
//!
//! let spec = "E4M3 < e:4, m:3, fn_nan >".parse()?;
//! let shader = Generator::new(&spec)?.source(Target::Wgsl);
//! assert!(shader.contains("fn e4m3_encode(bits: u32) -> u32"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![cfg_attr(not(feature = "generator"), allow(dead_code))]

#[cfg(feature = "generator")]
mod array;
mod backend;
#[cfg(feature = "generator")]
mod block_generator;
#[cfg(feature = "generator")]
mod block_spec;
#[cfg(feature = "generator")]
mod data;
#[cfg(feature = "generator")]
mod generator;
#[allow(missing_docs, reason = "only `for_tests` exports it")]
mod ir;
mod kernel;
#[cfg(feature = "generator")]
mod lookup;
mod part;
mod print;
mod program;
#[cfg(feature = "generator")]
mod self_test;
mod spec;
#[cfg(feature = "generator")]
mod target;
mod template;
mod unit;
#[cfg(feature = "generator")]
mod unsupported;
#[cfg(feature = "generator")]
mod variant;

#[cfg(feature = "generator")]
pub use array::Array;
#[cfg(feature = "generator")]
pub use block_generator::BlockGenerator;
#[cfg(feature = "generator")]
pub use block_spec::BlockSpec;
#[cfg(feature = "generator")]
pub use data::DataError;
#[cfg(feature = "generator")]
pub use generator::Generator;
#[cfg(feature = "generator")]
pub use kernel::{Kernel, Parameter, ParameterKind};
#[cfg(feature = "generator")]
pub use lookup::{Entry, Lookup};
pub use minifloat_tables::block::{BlockFormat, BlockFormatError, Element, Scale, ScaleRule, Span};
pub use minifloat_tables::{Format, GoldenTable, Mismatch, Policy, Row};
#[cfg(feature = "generator")]
pub use part::Part;
pub use spec::{Predefined, Spec, SpecError};
#[cfg(feature = "generator")]
pub use target::Target;
#[cfg(feature = "generator")]
pub use unsupported::UnsupportedSource;

/// What the tests of the printers need. Not part of the public API.
#[cfg(feature = "generator")]
#[doc(hidden)]
pub mod for_tests {
    pub use crate::ir::{Builder, Function, Op, Signature, Table, Type, Value};
    pub use crate::program::fixed::leading_zeros;
    use crate::{Generator, Target};

    /// A generator's file with one more function.
    pub fn source_with(generator: &Generator, target: Target, function: Function) -> String {
        let mut unit = generator.unit(target);
        unit.functions.push(function);
        (unit.backend.source)(&unit)
    }
}

/// What `minifloat!` needs. Not part of the public API.
#[doc(hidden)]
pub mod for_macro {
    use crate::backend::rust::Rust;
    use crate::program::{Lowering, Program, shared_functions};
    use crate::spec::MAX_TABLE_BITS;
    pub use crate::spec::parse_declaration;
    use crate::{GoldenTable, Mismatch, Spec, print};

    /// The functions of the `rust` target that are particular to the format. A wide format's golden
    /// table would slow every build, so only narrow ones are checked.
    pub fn rust_source(spec: &Spec) -> Result<String, Mismatch> {
        let program = Program::new(spec, Lowering::Masks);
        let functions = program.own_functions();
        if spec.format().bits() <= MAX_TABLE_BITS {
            program.check(&GoldenTable::new(spec.format(), spec.policy()), &functions)?;
        }
        let rust = Rust { prefix: spec.prefix(), section: spec.table_section() };
        Ok(print::functions(&rust, &functions).concat())
    }

    /// The functions of the `rust` target that are the same for every format.
    pub fn shared_rust_source() -> String {
        let rust = Rust { prefix: "shared".into(), section: None };
        print::functions(&rust, &shared_functions()).concat()
    }
}
