//! Small floating-point formats from a one-line spec.

#![no_std]

#[cfg(feature = "std")]
extern crate std;

mod codec;
mod error;
mod traits;

pub use codec::Codec;
pub use error::EncodeError;
pub use minifloat_tables::{
    Format, FormatBuilder, FormatError, NanTo, Overflow, Policy, Rounding, Specials,
};
pub use traits::{Bits, Minifloat};
