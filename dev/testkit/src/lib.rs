//! Seeded specs and inputs that the tests, sweeps and benchmarks share.

mod blocks;
mod float_mode;
mod inputs;
mod specs;

pub use blocks::{ReferenceBlocks, custom_block_formats, edge_values, preset_block_formats};
pub use float_mode::{FloatMode, widen};
pub use inputs::{codes_with_noise, fixed_point_input, quick_inputs};
pub use minifloat_tables::{GoldenTable, Row, with_predefined};
pub use specs::{CustomSpec, PREDEFINED_NAMES, custom_specs, vendor_specs};
