//! The straight-line program: `u32` operations with no branch, which every target prints.

mod builder;
mod fold;
mod function;
mod masks;
mod op;

pub use builder::{Builder, Condition, Helper, Named, Value};
pub use function::{Expr, Function, Id, Intrinsic, Signature, Table, Type};
pub use masks::to_masks;
pub use op::{Bounds, Op};
