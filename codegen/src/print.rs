//! Printing a function of the IR in any language.

mod code;
mod language;
mod printer;
mod text;

pub use code::Code;
pub use language::{Language, Statement};
pub use printer::functions;
pub use text::*;
