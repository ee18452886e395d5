// What scalar.wgsl reads and writes: the same layout as the generated kernels'.
@group(0) @binding(0) var<storage, read> driver_input: array<u32>;
@group(0) @binding(1) var<storage, read_write> driver_output: array<u32>;
@group(0) @binding(2) var<uniform> driver_count: u32;
