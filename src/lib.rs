//! Small floating-point formats from a one-line spec.

#![no_std]

#[cfg(feature = "std")]
extern crate std;

mod codec;
mod declare;
mod error;
mod logging;
mod lut;
mod order;
pub mod packed;
mod predefined;
pub mod slice;
mod traits;

pub use codec::Codec;
pub use error::{EncodeError, SliceError};
pub use lut::{Lut, Narrow};
pub use minifloat_tables::{
    Format, FormatBuilder, FormatError, NanTo, Overflow, Policy, Rounding, Specials,
};
pub use predefined::*;
pub use traits::{Bits, Minifloat};

/// What `minifloat!` expands to. Not part of the public API.
#[doc(hidden)]
pub mod __private {
    #[cfg(feature = "defmt")]
    pub use defmt;
    pub use picofloat_macros::declare;

    pub use crate::declare::legal;
    pub use crate::order::{compare, is_sign_negative, min_code};
    pub use crate::traits::Transparent;
}
