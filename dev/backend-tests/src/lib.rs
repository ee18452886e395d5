//! Runs every back end through one interface, [`Backend`], and holds it to the golden table.
//!
//! A new generated function is a row in `function.rs` and its cases in `cases.rs`. A new language
//! is a [`Kind`] and a driver in `drivers/`.

mod backend;
mod cases;
mod check;
mod function;
pub mod kernels;
mod operations;
mod runner;
mod subject;
pub mod webgpu;

pub use backend::{Backend, Build, Kind, Output};
pub use check::{check_decoders, quick_check, sweep};
pub use function::Function;
pub use operations::check_operations;
pub use subject::Subject;
