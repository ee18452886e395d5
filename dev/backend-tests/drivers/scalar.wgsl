// Applies one scalar function to the arguments of each call. The runner fills in the words in capitals.
@compute @workgroup_size(128)
fn drive_FUNCTION(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    for (var i = id.x; i < arrayLength(&driver_input) / WORDS; i += groups.x * 128u) {
        driver_output[i] = AS_WORD(FUNCTION(ARGUMENTS));
    }
}
