//! Small floating-point formats from a one-line spec.

#![no_std]

#[cfg(feature = "std")]
extern crate std;

mod codec;
mod convert;
mod declare;
mod error;
mod halves;
mod logging;
mod lut;
mod narrow;
mod order;
pub mod packed;
mod predefined;
mod shared;
pub mod slice;
mod traits;

pub use codec::Codec;
pub use error::{EncodeError, SliceError};
pub use lut::{Lut, Narrow};
pub use minifloat_tables::{
    Format, FormatBuilder, FormatError, NanTo, Overflow, Policy, Rounding, Specials,
    UnsupportedFormat, Vendor,
};
pub use predefined::*;
pub use shared::random_bits;
pub use traits::{Bits, Minifloat};

/// What `minifloat!` expands to. Not part of the public API.
#[doc(hidden)]
pub mod __private {
    #[cfg(feature = "defmt")]
    pub use defmt;
    #[cfg(feature = "half")]
    pub use half;
    pub use picofloat_macros::declare;

    pub use crate::declare::{legal, like};
    pub use crate::order::{compare, is_sign_negative, min_code};
    pub use crate::traits::Transparent;

    pub mod narrow {
        pub use crate::narrow::*;
    }

    pub mod shared {
        pub use crate::shared::*;
    }
}

#[cfg(doctest)]
#[doc = include_str!("../docs/frames.md")]
#[doc = include_str!("../docs/tables.md")]
struct Manual;
