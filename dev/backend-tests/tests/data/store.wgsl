// Stores each table's entry for every byte. Bits above the byte must not matter either.
@group(0) @binding(0) var<storage, read_write> words: array<array<u32, 6>>;

@compute @workgroup_size(256)
fn store(@builtin(local_invocation_index) index: u32) {
    let code = index | 0x5A00u;
    words[index] = array(
        silu_lookup(code),
        square_lookup(code),
        bitcast<u32>(doubled_lookup(code)),
        bitcast<u32>(small_lookup(code)),
        zeros_lookup(code),
        value_bits(code),
    );
}
