//! The dot products' part of `tests/numbers`.

#[path = "../../tests/numbers/dot.rs"]
mod dot;
#[path = "../../tests/numbers/types.rs"]
mod types;
