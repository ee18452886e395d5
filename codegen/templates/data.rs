//--- lookup
${banner}

${function}

/// A code's entry.
#[inline]
${allow}
pub const fn ${prefix}_lookup(code: u8) -> ${entry} {
    ${entry}::from_ne_bytes(${prefix}_bits(code).to_ne_bytes())
}
//--- array
${banner}

/// How many values there are.
${allow}
pub const ${PREFIX}_COUNT: usize = ${count};

/// ${layout}
${allow}
pub static ${PREFIX}_DATA: [u${width}; ${length}] = [
${elements}];${scales}
//--- scales

/// A scale for each block, row by row: a byte, or a little-endian `f32`.
${allow}
pub static ${PREFIX}_SCALES: [u8; ${scales_length}] = [
${scale_bytes}];
//--- tensor_scale

/// Every decoded value is multiplied by this.
${allow}
pub const ${PREFIX}_TENSOR_SCALE: f32 = ${scale};
