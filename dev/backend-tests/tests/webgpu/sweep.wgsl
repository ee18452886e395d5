// Encodes every f32 from one bit pattern to another, a word at a time. Only the ends and the word
// that they should all give are uploaded. The test fills in the words in capitals.
@compute @workgroup_size(128)
fn sweep(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let first = driver_input[0];
    let last = driver_input[1] - first;
    let expected = driver_input[2];
    var wrong_bits = 0u;
    var words = 0u;
    for (var word = id.x; word <= last / LANES; word += groups.x * 128u) {
        let at = word * LANES;
        wrong_bits |= expected ^ PREFIX_encode_word(array(VALUES));
        words++;
    }
    driver_output[2u * id.x] = wrong_bits;
    driver_output[2u * id.x + 1u] = words;
}
