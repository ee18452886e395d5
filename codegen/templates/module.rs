${banner}

${functions}

/// The code of a value.
#[inline]
${allow}
pub const fn ${prefix}_from_f32(value: f32) -> ${code} {
    ${prefix}_encode(value.to_bits())
}

/// The value of a code.
#[inline]
${allow}
pub const fn ${prefix}_to_f32(code: ${code}) -> f32 {
    f32::from_bits(${prefix}_decode(code))
}
