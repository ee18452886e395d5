//! The parts of `tests/numbers` that depend on the CPU.

#[path = "../../tests/numbers/dot.rs"]
mod dot;
#[path = "../../tests/numbers/float_modes.rs"]
mod float_modes;
#[path = "../../tests/numbers/types.rs"]
mod types;
