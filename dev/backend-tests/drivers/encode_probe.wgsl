// Calls one function from VALUES values to WORDS words. The harness fills in the words in capitals.
@compute @workgroup_size(128)
fn FUNCTION_probe(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let args = PREFIX_impl_arguments;
    for (var call = id.x; call < args.count / VALUES; call += groups.x * 128u) {
        var values: array<f32, VALUES>;
        for (var i = 0u; i < VALUES; i++) {
            values[i] = bitcast<f32>(PREFIX_impl_values_in[args.values_offset + call * VALUES + i]);
        }
        let words = AS_ARRAY(FUNCTION(values));
        for (var i = 0u; i < WORDS; i++) {
            PREFIX_impl_codes_out[args.codes_offset + call * WORDS + i] = words[i];
        }
    }
}
