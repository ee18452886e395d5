//! The types as numbers: text, dot products, and the traits of other crates.

mod dot;
mod float_modes;
mod generic;
mod interop;
mod text;
mod types;
