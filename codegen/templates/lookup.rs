${banner}

${function}

/// A code's entry.
#[inline]
${allow}
pub const fn ${prefix}_lookup(code: u8) -> ${entry} {
    ${entry}::from_ne_bytes(${prefix}_bits(code).to_ne_bytes())
}
