${banner}

${function}

// A code's entry. WGSL's f32 may lose infinities, NaNs and subnormals; the bits never do.
fn ${prefix}_lookup(code: u32) -> ${entry} {
    return bitcast<${entry}>(${prefix}_bits(code));
}
