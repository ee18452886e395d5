${banner}
//
// WGSL's f32 may lose infinities, NaNs and subnormals; the functions that take and give bits never
// do. Names with `_impl_` are private.

${functions}

// The kernels' buffers hold f32 bits, or codes in lanes of ${lane_bits} bits, the first lowest.
// `count` is in elements. Any number of workgroups along x covers them all.
@group(0) @binding(0) var<storage, read> ${prefix}_input: array<u32>;
@group(0) @binding(1) var<storage, read_write> ${prefix}_output: array<u32>;
@group(0) @binding(2) var<uniform> ${prefix}_count: u32;

// Encodes values. The last word is padded with zeros.
@compute @workgroup_size(128)
fn ${prefix}_encode_kernel(
    @builtin(global_invocation_id) id: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
) {
    for (var first = id.x * ${lanes}u; first < ${prefix}_count; first += groups.x * 128u * ${lanes}u) {
        var word = 0u;
        for (var lane = 0u; lane < min(${lanes}u, ${prefix}_count - first); lane++) {
            word |= ${prefix}_encode(${prefix}_input[first + lane]) << (lane * ${lane_bits}u);
        }
        ${prefix}_output[first / ${lanes}u] = word;
    }
}

// Decodes codes.
@compute @workgroup_size(128)
fn ${prefix}_decode_kernel(
    @builtin(global_invocation_id) id: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
) {
    for (var i = id.x; i < ${prefix}_count; i += groups.x * 128u) {
        let word = ${prefix}_input[i / ${lanes}u];
        ${prefix}_output[i] = ${prefix}_decode(word >> (i % ${lanes}u * ${lane_bits}u));
    }
}
