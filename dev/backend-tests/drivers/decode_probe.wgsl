// Calls one function from WORDS words to VALUES values. The harness fills in the words in capitals.
@compute @workgroup_size(128)
fn FUNCTION_probe(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let args = PREFIX_impl_arguments;
    for (var call = id.x; call < args.count / VALUES; call += groups.x * 128u) {
        var words: array<u32, WORDS>;
        for (var i = 0u; i < WORDS; i++) {
            words[i] = PREFIX_impl_codes_in[args.codes_offset + call * WORDS + i];
        }
        let values = FUNCTION(wordsUNWRAP);
        for (var i = 0u; i < VALUES; i++) {
            PREFIX_impl_values_out[args.values_offset + call * VALUES + i] = bitcast<u32>(values[i]);
        }
    }
}
