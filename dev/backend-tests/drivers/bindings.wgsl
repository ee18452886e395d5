// What a test's own entry points read and write.
@group(0) @binding(0) var<storage, read> driver_input: array<u32>;
@group(0) @binding(1) var<storage, read_write> driver_output: array<u32>;
